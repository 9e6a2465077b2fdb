// Reverses 128 values through an asynchronous copy.
#include <cuda_pipeline.h>

__global__ void reverse(const int *in, int *out) {
  __shared__ int tile[128];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));
  __pipeline_commit();
  __syncthreads();
  out[threadIdx.x] = tile[127 - threadIdx.x]; // expect: async-copy-race
}

int main() {
  int *device = nullptr;
  static int result[128];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  int *in = nullptr;
  for (int i = 0; i < 128; ++i) result[i] = i + 1;
  if (cudaMalloc(&in, sizeof(result)) != cudaSuccess) return 2;
  if (cudaMemcpy(in, result, sizeof(result), cudaMemcpyHostToDevice) != cudaSuccess) return 2;
  reverse<<<1, 128>>>(in, device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 128; ++i)
    if (result[i] != 128 - i) return 1;
  return 0;
}
