// Reverses 64 KiB of values in dynamic shared memory.

__global__ void reverse(int *out, int count) {
  extern __shared__ int tile[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = i;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = tile[count - 1 - i];
}

int main() {
  int *device = nullptr;
  static int result[16384];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  const int count = 16384, bytes = count * sizeof(int);
  reverse<<<1, 256, bytes>>>(device, count); // expect: capacity-exceeded
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < count; ++i)
    if (result[i] != count - 1 - i) return 1;
  return 0;
}
