// Sums three rows, one column for each thread.

__global__ void columnSums(int *out, int rows) {
  __shared__ int sums[64];
  sums[threadIdx.x] = 0;
  for (int row = 0; row < rows; ++row) {
    sums[threadIdx.x] += row + threadIdx.x;
  }
  __syncthreads();
  out[threadIdx.x] = sums[63 - threadIdx.x];
}

int main() {
  int *device = nullptr;
  static int result[64];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  columnSums<<<1, 64>>>(device, 3);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 64; ++i)
    if (result[i] != 3 + 3 * (63 - i)) return 1;
  return 0;
}
