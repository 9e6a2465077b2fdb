// A bulk copy reads plain stores with no proxy fence in between.
#include "harness.cuh"
#include <cuda/ptx>
namespace ptx = cuda::ptx;

__global__ void mirror(const int *in, int *out) {
  __shared__ __align__(16) int tile[128];
  tile[127 - threadIdx.x] = in[threadIdx.x];  // expect: async-copy-race
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out, tile, sizeof(tile));  // expect: async-copy-race
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  }
}

int main() {
  int *out = deviceOutput();
  mirror<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(127 - i); });
}
