// Atomics on another block's shared memory need that block to be alive.
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2) leavesEarly(int *out) {
  __shared__ int bins[64];
  auto cluster = cg::this_cluster();
  bins[threadIdx.x] = 0;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(&bins[threadIdx.x], 0), 1);  // expect: shared-race or pointer-escape
}

__global__ void __cluster_dims__(2) pollsForTheOther(int *out) {
  __shared__ int arrived;
  auto cluster = cg::this_cluster();
  if (threadIdx.x == 0) arrived = 0;
  cluster.sync();
  if (threadIdx.x != 0) return;
  atomicAdd(cluster.map_shared_rank(&arrived, cluster.block_rank() ^ 1), 1);
  while (atomicAdd(&arrived, 0) == 0) {}
}

// The launch gives this one its cluster.
__global__ void rotate(int *data) {
  __shared__ int tile[64];
  auto cluster = cg::this_cluster();
  tile[threadIdx.x] = data[cluster.thread_rank()];
  cluster.sync();
  const int next = (cluster.block_rank() + 1) % cluster.num_blocks();
  const int value = *cluster.map_shared_rank(&tile[threadIdx.x], next);
  tile[threadIdx.x] = value;  // expect: shared-race
  cluster.sync();
}

// Nothing gives this one any.
__global__ void readFirst(int *data) {  // expect-partial
  __shared__ int tile[64];
  auto cluster = cg::this_cluster();
  tile[threadIdx.x] = data[cluster.thread_rank()];
  cluster.sync();
  data[cluster.thread_rank()] = *cluster.map_shared_rank(&tile[threadIdx.x], 0);
  cluster.sync();
}

void launch(int *data) {
  leavesEarly<<<2, 64>>>(data);
  pollsForTheOther<<<2, 64>>>(data);
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t config{};
  config.gridDim = 4;
  config.blockDim = 64;
  config.attrs = &cluster;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, rotate, data);
}
