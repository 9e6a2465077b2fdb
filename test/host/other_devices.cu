// A launch that only other GPUs make is checked against what those GPUs have.
// options: --arch=sm_80

template <int Kibibytes> __global__ void stage(char *x) {
  extern __shared__ char buffer[];
  buffer[threadIdx.x] = x[threadIdx.x];
}

template <int Kibibytes> void optIn() {
  cudaFuncSetAttribute(stage<Kibibytes>, cudaFuncAttributeMaxDynamicSharedMemorySize, Kibibytes << 10);
}

void run(char *x) {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  if (gpu.major == 8 && gpu.minor == 0) {
    optIn<160>();
    stage<160><<<1, 64, 160 << 10>>>(x);
  } else if (gpu.major == 8) {
    optIn<128>();
    stage<128><<<1, 64, 128 << 10>>>(x); // expect: capacity-exceeded (warning)
  } else if (gpu.major == 9) {
    optIn<200>();
    stage<200><<<1, 64, 200 << 10>>>(x);
  }
}
