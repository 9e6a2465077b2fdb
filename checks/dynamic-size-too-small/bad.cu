// Reverses a block's values in dynamic shared memory.

__global__ void reverse(double *out) {
  extern __shared__ double tile[];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

int main() {
  double *device = nullptr;
  static double result[512];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  const int threads = 512;
  reverse<<<1, threads, threads>>>(device); // expect: dynamic-size-too-small
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 512; ++i)
    if (result[i] != 511 - i) return 1;
  return 0;
}
