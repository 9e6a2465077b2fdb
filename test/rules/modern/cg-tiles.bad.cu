// A tile of 16 threads syncs, and then reads what the next tile wrote.
#include "harness.cuh"
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void swapWithinTiles(const int *in, int *out) {
  __shared__ int near[128], far[128];
  const int tid = threadIdx.x;
  auto small = cg::tiled_partition<16>(cg::this_thread_block());
  auto large = cg::tiled_partition<64>(cg::this_thread_block());
  near[tid] = in[tid];  // expect: warp-race
  small.sync();
  far[tid] = near[tid ^ 16];  // expect: warp-race
  large.sync();
  out[tid] = far[tid ^ 32];
}

int main() {
  int *out = deviceOutput();
  swapWithinTiles<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(i ^ 48); });
}
