// Fills a shared array through a helper.

__device__ void fill(int *cells, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) cells[i] = i;
}

__global__ void fillAndReverse(int *out) {
  __shared__ int cells[128];
  fill(cells, sizeof(cells) / sizeof(cells[0]));
  __syncthreads();
  out[threadIdx.x] = cells[127 - threadIdx.x];
}

int main() {
  int *device = nullptr;
  static int result[128];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  fillAndReverse<<<1, 128>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 128; ++i)
    if (result[i] != 127 - i) return 1;
  return 0;
}
