// The size is held below a capacity that comes from code out of sight. The looser test before it is
// there for another reason, and does not make every size up to it meant.
#include <cassert>

size_t capacityOfDevice();

__global__ void stage(int *x, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = staged[n - 1 - i];
}

void run(int *x, int n) {
  assert(n < (1 << 22));
  const size_t capacity = capacityOfDevice();
  cudaFuncSetAttribute(stage, cudaFuncAttributeMaxDynamicSharedMemorySize, capacity);
  const size_t bytes = n * sizeof(int);
  assert(bytes <= capacity);
  stage<<<1, 128, bytes>>>(x, n);
}
