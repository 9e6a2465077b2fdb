// cg::wait_prior and cg::wait cover the whole group's copies.
#include "harness.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
namespace cg = cooperative_groups;

__global__ void sumMirrored(const int *in, int *out) {
  __shared__ __align__(16) int tile[2][128];
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile[0], in, sizeof(tile[0]));
  cg::memcpy_async(block, tile[1], in + 128, sizeof(tile[1]));
  cg::wait_prior<1>(block);
  const int first = tile[0][127 - threadIdx.x];
  cg::wait(block);
  out[threadIdx.x] = first + tile[1][127 - threadIdx.x];
}

int main() {
  int *out = deviceOutput();
  sumMirrored<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(127 - i) + input(255 - i); });
}
