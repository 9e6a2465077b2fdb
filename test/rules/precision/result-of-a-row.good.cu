// No launch is in sight. Only the first thread of each row touches `best`, which says that there
// are four rows.
__global__ void bestOfRows(const float *in, float *out, int rows) { // expect-proved: a block of 64x4 threads
  __shared__ float best[4];
  if (threadIdx.y == 0 && threadIdx.x < 4) best[threadIdx.x] = 0;
  __syncthreads();
  for (int row = threadIdx.y; row < rows; row += 4) {
    float sum = in[row * 16 + threadIdx.x];
    for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(__activemask(), sum, step);
    if (threadIdx.x == 0 && sum > best[threadIdx.y]) best[threadIdx.y] = sum;
  }
  __syncthreads();
  if (threadIdx.y == 0 && threadIdx.x < 4) out[threadIdx.x] = best[threadIdx.x];
}
