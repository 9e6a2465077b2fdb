// Bulk copies between the blocks of a cluster.
#include "mbarrier.cuh"
#include <cooperative_groups.h>

__device__ uint32_t inBlock(const void *pointer, uint32_t rank) {
  uint32_t address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(sharedAddress(pointer)), "r"(rank));
  return address;
}

// A multicast fills the tile, and signals the mbarrier, of each block in its mask.
template <bool AllWait> __global__ void __cluster_dims__(2, 1, 1) multicast(const int *in, int *out) {
  __shared__ __align__(16) int tile[64];
  __shared__ uint64_t full;
  auto cluster = cooperative_groups::this_cluster();
  if (threadIdx.x == 0) {
    initBarrier(&full, 1);
    arriveAndExpect(&full, sizeof(tile));
  }
  cluster.sync();
  if (cluster.thread_rank() == 0) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
                 " [%0], [%1], 256, [%2], %3;" ::"r"(sharedAddress(tile)), "l"(in),
                 "r"(sharedAddress(&full)), "h"(uint16_t(3)) : "memory");
  }
  if (AllWait || cluster.block_rank() == 0) WAIT(&full, 0);
  if constexpr (AllWait) {
    out[cluster.thread_rank()] = tile[threadIdx.x];
  } else {
    out[cluster.thread_rank()] = tile[threadIdx.x];  // expect: async-copy-race
  }
  cluster.sync();
}

// Two blocks may reduce into the same cells of a third at once.
__global__ void __cluster_dims__(3, 1, 1) reduce(const int *in, int *out) {
  __shared__ __align__(16) int tile[64];
  __shared__ uint64_t full;
  auto cluster = cooperative_groups::this_cluster();
  tile[threadIdx.x] = in[cluster.thread_rank()];
  if (threadIdx.x == 0) initBarrier(&full, 1);
  asm volatile("fence.proxy.async;" ::: "memory");
  cluster.sync();
  if (cluster.block_rank() == 0) {
    if (threadIdx.x == 0) arriveAndExpect(&full, 2 * sizeof(tile));
    WAIT(&full, 0);
    out[threadIdx.x] = tile[threadIdx.x];
  } else if (threadIdx.x == 0) {
    asm volatile("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.s32"
                 " [%0], [%1], 256, [%2];" ::"r"(inBlock(tile, 0)), "r"(sharedAddress(tile)),
                 "r"(inBlock(&full, 0)) : "memory");
  }
  cluster.sync();
}

void launch(const int *in, int *out) {
  multicast<true><<<2, 64>>>(in, out);
  multicast<false><<<2, 64>>>(in, out);
  reduce<<<3, 64>>>(in, out);
}
