// Stores rows four floats at a time in a padded tile.

__global__ void rowHeads(float *out) {
  __shared__ __align__(16) float tile[32][5];
  const float x = threadIdx.x;
  *reinterpret_cast<float4 *>(tile[threadIdx.x]) = {x, x, x, x}; // expect: misaligned-access
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x][threadIdx.x % 4];
}

int main() {
  float *device = nullptr;
  static float result[32];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  rowHeads<<<1, 32>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 32; ++i)
    if (result[i] != 31 - i) return 1;
  return 0;
}
