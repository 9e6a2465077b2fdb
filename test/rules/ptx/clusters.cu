// options: -- -arch=sm_90
#include "instructions.cuh"

#define PAIR __global__ __cluster_dims__(2, 1, 1)
#define STORE_AT(address) PTX("st.shared::cluster.u32 [%0], 1;", "r"(address))

PAIR void peerMayNotHaveStarted(int *out) {
  __shared__ int value;
  if (threadIdx.x == 0) STORE_AT(inBlock(&value, clusterRank() ^ 1));  // expect: shared-race
  CLUSTER_SYNC();
  out[blockIdx.x] = value;
}

PAIR void relaxedBarrierShowsTheStart(int *out) {
  __shared__ int value;
  RELAXED_CLUSTER_SYNC();
  if (threadIdx.x == 0) STORE_AT(inBlock(&value, clusterRank() ^ 1));
  PTX("fence.acq_rel.cluster;");
  RELAXED_CLUSTER_SYNC();
  out[blockIdx.x] = value;
}

PAIR void initFenceReleasesOnlyTheInit(int *out) {
  __shared__ uint64_t barrier;
  __shared__ int value;
  if (threadIdx.x == 0) {
    value = 1;
    INIT(&barrier, 64);
    PTX("fence.mbarrier_init.release.cluster;");
  }
  RELAXED_CLUSTER_SYNC();
  ARRIVE_AT(inBlock(&barrier, clusterRank() ^ 1));
  out[threadIdx.x] = value;  // expect: shared-race
  WAIT(&barrier, 0);
}

PAIR void initIsNotFenced() {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) INIT(&barrier, 1);
  RELAXED_CLUSTER_SYNC();
  if (threadIdx.x == 0) ARRIVE_AT(inBlock(&barrier, clusterRank() ^ 1));  // expect: shared-race
  if (threadIdx.x == 0) WAIT(&barrier, 0);
}

PAIR void arrivesAtABlockThatMayHaveLeft() {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) INIT(&barrier, 1);
  CLUSTER_SYNC();
  if (threadIdx.x == 0) ARRIVE_AT(inBlock(&barrier, clusterRank() ^ 1));  // expect: shared-race
}

template <bool Waits> __device__ int storeAsync() {
  __shared__ uint64_t barrier;
  __shared__ int index, table[2];
  if (threadIdx.x < 2) table[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 0) { INIT(&barrier, 1); EXPECT(&barrier, 4); }
  CLUSTER_SYNC();
  const uint32_t peer = clusterRank() ^ 1;
  if (threadIdx.x == 0)
    PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];",
        "r"(inBlock(&index, peer)), "r"(peer + Waits), "r"(inBlock(&barrier, peer)));
  CLUSTER_SYNC();
  if (!Waits) return index;  // expect: async-copy-race
  WAIT(&barrier, 0);
  return table[index];  // expect: out-of-bounds
}
PAIR void asyncStoreNeedsItsMBarrier(int *out) { out[threadIdx.x] = storeAsync<false>(); }
PAIR void asyncStoreKeepsItsValue(int *out) { out[threadIdx.x] = storeAsync<true>(); }

__global__ void clusterOfOne(int *out) {
  __shared__ int value;
  if (threadIdx.x == 0) STORE_AT(inBlock(&value, 0));
  out[threadIdx.x] = value;  // expect: shared-race
}

__global__ void namesAMissingBlock() {  // expect-partial
  __shared__ int value;
  if (threadIdx.x == 0) STORE_AT(inBlock(&value, 1));
}

void launch(int *out) {
  peerMayNotHaveStarted<<<2, 64>>>(out);
  relaxedBarrierShowsTheStart<<<2, 64>>>(out);
  initFenceReleasesOnlyTheInit<<<2, 64>>>(out);
  initIsNotFenced<<<2, 64>>>();
  arrivesAtABlockThatMayHaveLeft<<<2, 64>>>();
  asyncStoreNeedsItsMBarrier<<<2, 64>>>(out);
  asyncStoreKeepsItsValue<<<2, 64>>>(out);
  clusterOfOne<<<2, 64>>>(out);
  namesAMissingBlock<<<2, 64>>>();
}
