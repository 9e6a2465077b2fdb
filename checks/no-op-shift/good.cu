// Sums 64 values in six halving rounds.

__global__ void treeSum(int *out) {
  __shared__ int sums[64];
  sums[threadIdx.x] = threadIdx.x;
  unsigned step = 32;
  for (int round = 0; round < 6; ++round) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
    step >>= 1;
  }
  if (threadIdx.x == 0) *out = sums[0];
}

int main() {
  int *device = nullptr;
  static int result[1];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  treeSum<<<1, 64>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  return result[0] == 63 * 32 ? 0 : 1;
}
