// Each faulty kernel or launch is followed by a near miss.
// options: -- -arch=sm_86

template <int STATIC_FLOATS> __device__ void stage(float *data) {
  __shared__ float fixed[STATIC_FLOATS];
  extern __shared__ float extra[];
  fixed[threadIdx.x] = data[threadIdx.x];
  extra[threadIdx.x] = data[32 + threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = fixed[31 - threadIdx.x] + extra[31 - threadIdx.x];
}

__global__ void sumTooLarge(float *data) { stage<4096>(data); }
__global__ void sumFits(float *data) { stage<4096>(data); }
__global__ void optInTooSmall(float *data) { stage<256>(data); }
__global__ void optInEnough(float *data) { stage<256>(data); }
__global__ void beyondArchitecture(float *data) { stage<256>(data); }
__global__ void fillsArchitecture(float *data) { stage<256>(data); }
__global__ void sizeUnknown(float *data) { stage<256>(data); }

__global__ void staticTooLarge(double *data) {
  __shared__ double small[1024];
  __shared__ double large[5121]; // expect: capacity-exceeded (error)
  small[threadIdx.x] = large[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = small[threadIdx.x] * large[threadIdx.x];
}

__global__ void staticFits(double *data) {
  __shared__ double small[1024];
  __shared__ double large[5120];
  small[threadIdx.x] = large[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = small[threadIdx.x] * large[threadIdx.x];
}

void launch(float *f, size_t bytes) {
  constexpr int KiB = 1024;
  sumTooLarge<<<1, 32, 32 * KiB + 4>>>(f); // expect: capacity-exceeded (error)
  sumFits<<<1, 32, 32 * KiB>>>(f);
  cudaFuncSetAttribute(optInTooSmall, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 * KiB);
  optInTooSmall<<<1, 32, 64 * KiB>>>(f); // expect: capacity-exceeded
  cudaFuncSetAttribute(optInEnough, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 * KiB);
  optInEnough<<<1, 32, 64 * KiB>>>(f);
  cudaFuncSetAttribute(beyondArchitecture, cudaFuncAttributeMaxDynamicSharedMemorySize, 99 * KiB);
  beyondArchitecture<<<1, 32, 99 * KiB>>>(f); // expect: capacity-exceeded
  cudaFuncSetAttribute(fillsArchitecture, cudaFuncAttributeMaxDynamicSharedMemorySize, 98 * KiB);
  fillsArchitecture<<<1, 32, 98 * KiB>>>(f);
  sizeUnknown<<<1, 32, bytes>>>(f); // expect: unguarded-size
}
