// Subtracts two mirrored arrays held in dynamic shared memory.

__global__ void difference(int *out) {
  extern __shared__ int first[];
  int *second = first + blockDim.x;
  first[threadIdx.x] = 3 * threadIdx.x;
  second[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const int other = blockDim.x - 1 - threadIdx.x;
  out[threadIdx.x] = first[other] - second[other];
}

int main() {
  int *device = nullptr;
  static int result[64];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  difference<<<1, 64, 2 * 64 * sizeof(int)>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 64; ++i)
    if (result[i] != 2 * (63 - i)) return 1;
  return 0;
}
