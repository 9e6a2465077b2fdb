// The kernel takes its input in chunks of a block, so every size is meant.

__global__ void sumChunks(const float *x, float *sums, unsigned n) {
  __shared__ float chunk[64];
  float sum = 0;
  for (unsigned start = 0; start < n; start += blockDim.x) {
    const unsigned size = min(n - start, blockDim.x);
    if (threadIdx.x < size) chunk[threadIdx.x] = x[start + threadIdx.x]; // expect: out-of-bounds (warning)
    __syncthreads();
    sum += chunk[0];
    __syncthreads();
  }
  sums[threadIdx.x] = sum;
}
void run(const float *x, float *sums, unsigned n) { sumChunks<<<1, 128>>>(x, sums, n); }
