// Times 256 reads down a column of a tile.
// options: --checks=*
#include <cstdio>

__global__ void readColumns(int *out) {
  __shared__ volatile int tile[32][33];
  for (int row = 0; row < 32; ++row) tile[row][threadIdx.x] = row;
  __syncthreads();
  int sum = 0;
  const long long start = clock64();
  for (int i = 0; i < 256; ++i) sum += tile[threadIdx.x][i % 32];
  out[threadIdx.x] = sum;
  if (threadIdx.x == 0) out[32] = clock64() - start;
}

int main() {
  int *device = nullptr;
  static int result[33];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  // The first run fills the instruction cache.
  for (int run = 0; run < 2; ++run) readColumns<<<1, 32>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  printf("cycles: %d\n", result[32]);
  for (int i = 0; i < 32; ++i)
    if (result[i] != 256 * i) return 1;
  return 0;
}
