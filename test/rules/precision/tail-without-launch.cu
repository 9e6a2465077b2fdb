// With no launch in sight, a test of the index in the whole grid still shows that tails are expected.

__global__ void sumWithHoles(const float *x, float *sums, int n) {
  __shared__ float cells[1024];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cells[threadIdx.x] = x[i];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) cells[threadIdx.x] += cells[threadIdx.x + half]; // expect: uninitialized-read (warning)
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = cells[0];
}

// Only a block with no work at all reads an unwritten cell, and no launch need have one.
__global__ void sumWithinBounds(const float *x, float *sums, int n) { // expect-proved: a block of 1024 threads
  __shared__ float cells[1024];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cells[threadIdx.x] = x[i];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half && i + half < n) cells[threadIdx.x] += cells[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = cells[0];
}

// Sizes may well be multiples of four.
__global__ void groupsOfFour(const float *x, float *out, int n) {
  __shared__ float cells[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  cells[threadIdx.x] = x[i];
  __syncthreads();
  out[i] = cells[threadIdx.x | 3];
}
