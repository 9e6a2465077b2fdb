// Counts the threads whose index is a multiple of three.

__global__ void countMultiples(int *out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (threadIdx.x % 3 == 0) atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *out = count;
}

int main() {
  int *device = nullptr;
  static int result[1];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  countMultiples<<<1, 96>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  return result[0] == 32 ? 0 : 1;
}
