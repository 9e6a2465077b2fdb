// The grid is too large, so the ragged block is not the last one. Its idle warps store no sum.
__global__ void sumQuads(const float4 *in, float *total, int count) {
  __shared__ float sums[8];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i * 4 >= count) return;
  float sum = in[i].x + in[i].y + in[i].z + in[i].w;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(__activemask(), sum, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < 8; ++warp) sum += sums[warp]; // expect: uninitialized-read
    atomicAdd(total, sum);
  }
}

void launch(const float4 *in, float *total, int count) {
  if (count % 4 == 0) sumQuads<<<(count + 255) / 256, 256>>>(in, total, count);
}
