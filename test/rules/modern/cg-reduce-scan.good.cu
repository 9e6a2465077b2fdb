// cg::exclusive_scan gives each thread a cell of its own, and cg::reduce sums them.
#include "harness.cuh"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

__global__ void sumWarps(const int *in, int *out) {
  __shared__ int cells[2][32], sums[2];
  auto block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  cells[warp.meta_group_rank()][cg::exclusive_scan(warp, 1)] = in[threadIdx.x];
  warp.sync();
  const int sum = cg::reduce(warp, cells[warp.meta_group_rank()][31 - warp.thread_rank()], cg::plus<int>());
  cg::invoke_one(warp, [&] { sums[warp.meta_group_rank()] = sum; });
  block.sync();
  out[threadIdx.x] = sums[0] + sums[1];
}

int main() {
  int *out = deviceOutput();
  sumWarps<<<1, 64>>>(deviceInput(), out);
  int sum = 0;
  for (int i = 0; i < 64; ++i) sum += input(i);
  return verify(out, 64, [=](int) { return sum; });
}
