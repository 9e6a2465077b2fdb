// Two stores that agree in the first block, or for one argument, need not agree in the others.

__global__ void partialSums(const float *x, float *out) { // expect-unproved
  __shared__ float sums[2];
  if (threadIdx.x == 0) sums[1] = 0; // expect-related
  float sum = 0;
  for (unsigned i = threadIdx.x; i <= blockIdx.x; i += 64) sum += x[i];
  if (threadIdx.x == 32) sums[1] = sum; // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = sums[1];
}
void runPartialSums(const float *x, float *out) { partialSums<<<256, 64>>>(x, out); }

__global__ void blockNumber(int *out) { // expect-unproved
  __shared__ int number;
  if (threadIdx.x == 0) number = 0; // expect-related
  if (threadIdx.x == 32) number = blockIdx.x; // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = number;
}
void runBlockNumber(int *out) { blockNumber<<<4, 64>>>(out); }

__global__ void sameNumber(int *out) { // expect-proved
  __shared__ int number;
  number = blockIdx.x;
  __syncthreads();
  out[threadIdx.x] = number;
}
void runSameNumber(int *out) { sameNumber<<<4, 64>>>(out); }

__global__ void firstAndOwn(const int *x, int *out) { // expect-unproved
  __shared__ int number;
  if (threadIdx.x == 0) number = x[0]; // expect-related
  if (threadIdx.x == 32) number = x[blockIdx.x]; // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = number;
}
void runFirstAndOwn(const int *x, int *out) { firstAndOwn<<<4, 64>>>(x, out); }

__global__ void sameLoad(const float *x, float *out) { // expect-proved
  __shared__ float scale;
  scale = 2 * x[blockIdx.x];
  __syncthreads();
  out[threadIdx.x] = scale;
}
void runSameLoad(const float *x, float *out) { sameLoad<<<4, 64>>>(x, out); }
