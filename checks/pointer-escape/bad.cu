// Builds a table in one kernel and looks values up in the next.

__device__ int *table;

__global__ void build() {
  __shared__ int squares[1024];
  squares[threadIdx.x] = threadIdx.x * threadIdx.x;
  if (threadIdx.x == 0) table = squares; // expect: pointer-escape
}

__global__ void lookUp(int *out) { out[threadIdx.x] = table[threadIdx.x]; }

int main() {
  int *device = nullptr;
  static int result[1024];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  build<<<1, 1024>>>();
  lookUp<<<1, 1024>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  for (int i = 0; i < 1024; ++i)
    if (result[i] != i * i) return 1;
  return 0;
}
