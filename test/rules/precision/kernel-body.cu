// A `return` in a function that kernels call last ends the thread, as one in the kernel does.

__device__ void swapPairs(int *x, unsigned count) {
  __shared__ int s[128];
  if (threadIdx.x >= count) return;
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = s[threadIdx.x ^ 1];
}
__global__ void last(int *x) { swapPairs(x, 96); }

__device__ void swapFirst(int *x, unsigned count) {
  __shared__ int s[128];
  if (threadIdx.x >= count) return;
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads(); // expect: divergent-barrier
  x[threadIdx.x] = s[threadIdx.x ^ 1];
}
__global__ void notLast(int *x, int *done) {
  swapFirst(x, 96);
  done[threadIdx.x] = 1;
}

void run(int *x, int *done) {
  last<<<1, 128>>>(x);
  notLast<<<1, 128>>>(x, done);
}
