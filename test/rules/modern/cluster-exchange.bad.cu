// __syncthreads() does not order another block's stores.
#include "harness.cuh"
#include <cooperative_groups.h>

__global__ void __cluster_dims__(2, 1, 1) swapBlocks(const int *in, int *out) {
  __shared__ int inbox[64];
  auto cluster = cooperative_groups::this_cluster();
  const int index = blockIdx.x * 64 + threadIdx.x;
  int *partner = cluster.map_shared_rank(&inbox[0], cluster.block_rank() ^ 1);
  cluster.sync();
  partner[threadIdx.x] = in[index];  // expect: shared-race
  __syncthreads();
  out[index] = inbox[threadIdx.x];  // expect: shared-race
  cluster.sync();
}

int main() {
  int *out = deviceOutput();
  swapBlocks<<<2, 64>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(i ^ 64); });
}
