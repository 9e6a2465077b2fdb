// A store before cuda::barrier's arrive() is seen after its wait().
#include "harness.cuh"
#include <cuda/barrier>
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void mirror(const int *in, int *out) {
  __shared__ int tile[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> stored;
  if (threadIdx.x == 0) init(&stored, blockDim.x);
  __syncthreads();
  tile[threadIdx.x] = in[threadIdx.x];
  auto token = stored.arrive();
  stored.wait(cuda::std::move(token));
  out[threadIdx.x] = tile[127 - threadIdx.x];
}

int main() {
  int *out = deviceOutput();
  mirror<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(127 - i); });
}
