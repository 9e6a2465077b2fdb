// Reverses the first `count` values.

__global__ void reverseSome(int *out, int count) {
  __shared__ int tile[64];
  int value = -1;
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < count) {
    value = tile[count - 1 - threadIdx.x];
  }
  out[threadIdx.x] = value;
}

int main() {
  int *device = nullptr;
  static int result[64];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  reverseSome<<<1, 64>>>(device, 40);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 64; ++i)
    if (result[i] != (i < 40 ? 39 - i : -1)) return 1;
  return 0;
}
