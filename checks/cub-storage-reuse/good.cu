// Computes two block-wide sums with one CUB storage.
#include <cub/block/block_reduce.cuh>

__global__ void twoSums(int *out) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  const int ones = Reduce(storage).Sum(1);
  __syncthreads();
  const int ranks = Reduce(storage).Sum(int(threadIdx.x));
  if (threadIdx.x == 0) *out = ones + ranks;
}

int main() {
  int *device = nullptr;
  static int result[1];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  twoSums<<<1, 128>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  return result[0] == 128 + 127 * 64 ? 0 : 1;
}
