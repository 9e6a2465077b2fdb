// options: -- -arch=sm_90
#include "instructions.cuh"

#define HAND_OVER(writerFence, readerFence) \
  __shared__ int data;                      \
  __shared__ volatile int ready;            \
  if (threadIdx.x == 0) ready = 0;          \
  __syncthreads();                          \
  if (threadIdx.x == 0) {                   \
    data = 1;                               \
    PTX(writerFence);                       \
    ready = 1;                              \
  } else if (threadIdx.x == 32) {           \
    while (!ready) {}                       \
    PTX(readerFence);                       \
    *out = data;                            \
  }

__global__ void releaseThenAcquire(int *out) { HAND_OVER("fence.release.cta;", "fence.acquire.cta;") }
__global__ void readerOnlyReleases(int *out) { HAND_OVER("fence.release.cta;", "fence.release.cta;") }  // expect: shared-race
__global__ void writerOnlyAcquires(int *out) { HAND_OVER("fence.acquire.cta;", "fence.acquire.cta;") }  // expect: shared-race

__global__ void oneFenceForThreeFlags(int *out) {
  __shared__ int data[3];
  __shared__ volatile int ready[3];
  const int warp = threadIdx.x / 32;
  if (threadIdx.x < 3) ready[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x % 32 != 0) return;
  if (warp < 3) {
    data[warp] = warp;
    __threadfence_block();
    ready[warp] = 1;
  } else {
    for (int i = 0; i < 3; ++i) while (!ready[i]) {}
    __threadfence_block();
    *out = data[0] + data[1] + data[2];
  }
}

__global__ void flagGoesBackAndForth(int *out) {
  __shared__ int data;
  __shared__ volatile int turn;
  if (threadIdx.x == 0) data = turn = 0;
  __syncthreads();
  const int me = threadIdx.x / 32;
  for (int round = 0; round < 3 && threadIdx.x % 32 == 0; ++round) {
    while (turn != me) {}
    __threadfence_block();
    out[2 * round + me] = ++data;
    __threadfence_block();
    turn = 1 - me;
  }
}

// Any thread's proxy fence will do, if it comes after the stores and before the copy.
__global__ void thirdThreadFences(int *out) {
  __shared__ __align__(16) int tile[96];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 40) PROXY_FENCE();
  __syncthreads();
  if (threadIdx.x == 0) BULK_STORE(out, tile, sizeof tile);
}

__global__ void fenceRacesWithCopy(int *out) {
  __shared__ __align__(16) int tile[96];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 40) PROXY_FENCE();
  if (threadIdx.x == 0) BULK_STORE(out, tile, sizeof tile);  // expect: async-copy-race
}

void launch(int *out) {
  releaseThenAcquire<<<1, 64>>>(out);
  readerOnlyReleases<<<1, 64>>>(out);
  writerOnlyAcquires<<<1, 64>>>(out);
  oneFenceForThreeFlags<<<1, 128>>>(out);
  flagGoesBackAndForth<<<1, 64>>>(out);
  thirdThreadFences<<<1, 96>>>(out);
  fenceRacesWithCopy<<<1, 96>>>(out);
}
