// Each faulty kernel is followed by a near miss.

__global__ void raggedLoop(int *data) {
  for (int i = threadIdx.x; i < 100; i += blockDim.x) {
    data[i] = i;
    __syncthreads(); // expect: divergent-barrier (warning)
  }
}

__global__ void evenLoop(int *data) {
  for (int i = threadIdx.x; i < 128; i += blockDim.x) {
    data[i] = i;
    __syncthreads();
  }
}

__global__ void oneBarrierOnEachSide(int *data) {
  if (threadIdx.z == 0) { // expect-related
    data[0] = 1;
    __syncthreads(); // expect: divergent-barrier
  } else {
    __syncthreads(); // expect-related
    data[1] = 2;
  }
}

__global__ void sidesChosenByBlock(int *data) {
  if (blockIdx.x == 0) {
    data[0] = 1;
    __syncthreads();
  } else {
    __syncthreads();
    data[1] = 2;
  }
}

__device__ void publish(int *data, int count) {
  if (threadIdx.x >= count) return;
  data[threadIdx.x] = 1;
  __syncthreads(); // expect: divergent-barrier
}

__global__ void returnFromHelper(int *data) {
  publish(data, 40);
  data[64 + threadIdx.x] = 2;
}

__global__ void returnFromKernel(int *data) {
  if (threadIdx.x >= 40) return;
  data[threadIdx.x] = 1;
  __syncthreads();
}

__global__ void countTooHigh() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;"); // expect: divergent-barrier (error)
  __syncthreads();
}

__global__ void countRight() {
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 32;");
  __syncthreads();
}

void launch(int *i) {
  raggedLoop<<<1, 64>>>(i);
  evenLoop<<<1, 64>>>(i);
  oneBarrierOnEachSide<<<2, dim3(8, 4, 2)>>>(i);
  sidesChosenByBlock<<<2, dim3(8, 4, 2)>>>(i);
  returnFromHelper<<<1, 64>>>(i);
  returnFromKernel<<<1, 64>>>(i);
  countTooHigh<<<1, 64>>>();
  countRight<<<1, 64>>>();
}
