// Sums the values of the mirrored thread over four tiles.

__global__ void sumMirrored(int *out, int tiles) {
  __shared__ int tile[128];
  int sum = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.x] = t * 128 + threadIdx.x; // expect: shared-race
    __syncthreads();
    sum += tile[127 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}

int main() {
  int *device = nullptr;
  static int result[128];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  sumMirrored<<<1, 128>>>(device, 4);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 128; ++i)
    if (result[i] != 6 * 128 + 4 * (127 - i)) return 1;
  return 0;
}
