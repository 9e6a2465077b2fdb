// A block reads from its partner, which may have exited.
#include "harness.cuh"
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 1, 1) swapBlocks(const int *in, int *out) {
  __shared__ int outbox[64];
  auto cluster = cooperative_groups::this_cluster();
  const int index = blockIdx.x * 64 + threadIdx.x;
  outbox[threadIdx.x] = in[index];
  cluster.sync();
  out[index] = *cluster.map_shared_rank(&outbox[threadIdx.x], cluster.block_rank() ^ 1);  // expect: shared-race or pointer-escape
}

int main() {
  int *out = deviceOutput();
  swapBlocks<<<2, 64>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(i ^ 64); });
}
