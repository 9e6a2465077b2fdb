// A tile's sync() orders the threads of that tile, whether it is part of a warp or two warps.
#include "harness.cuh"
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void swapWithinTiles(const int *in, int *out) {
  __shared__ int near[128], far[128];
  const int tid = threadIdx.x;
  auto small = cg::tiled_partition<16>(cg::this_thread_block());
  auto large = cg::tiled_partition<64>(cg::this_thread_block());
  near[tid] = in[tid];
  small.sync();
  far[tid] = near[tid ^ 8];
  large.sync();
  out[tid] = far[tid ^ 32];
}

int main() {
  int *out = deviceOutput();
  swapWithinTiles<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(i ^ 40); });
}
