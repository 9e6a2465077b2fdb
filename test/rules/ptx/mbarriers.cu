// options: -- -arch=sm_90
#include "instructions.cuh"

__global__ void neverInitialised() {
  __shared__ uint64_t barrier;
  ARRIVE(&barrier);  // expect: uninitialized-read
  WAIT(&barrier, 0);
}

__global__ void initialisedByALaterWarp() {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) ARRIVE(&barrier);  // expect-related
  if (threadIdx.x == 32) INIT(&barrier, 1);  // expect: shared-race
  __syncthreads();
  WAIT(&barrier, 0);
}

__global__ void clearedWhileLive() {
  __shared__ uint64_t words[64];
  if (threadIdx.x == 0) INIT(&words[5], 64);
  __syncthreads();
  words[threadIdx.x] = 0;  // expect: shared-race
  __syncthreads();
  ARRIVE(&words[5]);  // expect-related
}

__global__ void usedAfterItsEnd() {
  __shared__ uint64_t barrier;
  INIT(&barrier, 1);
  PTX("mbarrier.inval.shared.b64 [%0];", "r"(SHARED(&barrier)));  // expect: shared-race
  ARRIVE(&barrier);
}

__global__ void reusedAfterItsEnd(uint64_t *out) {
  __shared__ uint64_t barrier;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x == 0) INIT(&barrier, 64);
    __syncthreads();
    ARRIVE(&barrier);
    WAIT(&barrier, 0);
    __syncthreads();
    if (threadIdx.x == 0) PTX("mbarrier.inval.shared.b64 [%0];", "r"(SHARED(&barrier)));
  }
  if (threadIdx.x == 0) barrier = 7;
  __syncthreads();
  out[threadIdx.x] = barrier;
}

// The second mbarrier tracks the copy too, though the first already does.
__global__ void copyTrackedTwice(const int *in, int *out) {
  __shared__ int tile[64];
  __shared__ uint64_t barriers[2];
  if (threadIdx.x < 2) INIT(&barriers[threadIdx.x], 64);
  __syncthreads();
  PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(SHARED(&tile[threadIdx.x])), "l"(in + threadIdx.x));
  for (int i = 0; i < 2; ++i) PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", "r"(SHARED(&barriers[i])));
  WAIT(&barriers[1], 0);
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void relaxedArrivalReleasesNothing(int *out) {
  __shared__ int tile[64];
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) INIT(&barrier, 64);
  __syncthreads();
  tile[threadIdx.x] = 1;
  PTX("mbarrier.arrive.relaxed.cta.shared.b64 _, [%0];", "r"(SHARED(&barrier)));
  WAIT(&barrier, 0);
  out[threadIdx.x] = tile[63 - threadIdx.x];  // expect: shared-race
}

__global__ void oddBulkSize(int *out, int count) {
  __shared__ __align__(16) int tile[32];
  tile[threadIdx.x] = 1;
  PROXY_FENCE();
  __syncthreads();
  if (threadIdx.x == 0) BULK_STORE(out, tile, count * sizeof(int));  // expect: misaligned-access (error)
}

void launch(int *out, uint64_t *words) {
  neverInitialised<<<1, 32>>>();
  initialisedByALaterWarp<<<1, 64>>>();
  clearedWhileLive<<<1, 64>>>();
  usedAfterItsEnd<<<1, 1>>>();
  reusedAfterItsEnd<<<1, 64>>>(words);
  copyTrackedTwice<<<1, 64>>>(out, out + 64);
  relaxedArrivalReleasesNothing<<<1, 64>>>(out);
  oddBulkSize<<<1, 32>>>(out, 30);
}
