// cuda::memcpy_async of 16-byte units, a bulk copy on sm_90, is awaited on its cuda::barrier.
#include "harness.cuh"
#include <cooperative_groups.h>
#include <cuda/barrier>
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void mirror(const int *in, int *out) {
  __shared__ __align__(16) int tile[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> copied;
  auto block = cooperative_groups::this_thread_block();
  if (threadIdx.x == 0) {
    init(&copied, block.size());
    cuda::ptx::fence_proxy_async();
  }
  block.sync();
  cuda::memcpy_async(block, &tile[0], in, cuda::aligned_size_t<16>(sizeof(tile)), copied);
  copied.arrive_and_wait();
  out[threadIdx.x] = tile[127 - threadIdx.x];
}

int main() {
  int *out = deviceOutput();
  mirror<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(127 - i); });
}
