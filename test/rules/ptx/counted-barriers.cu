// options: -- -arch=sm_90
#include "instructions.cuh"

// A warp arrives once its live lanes have.
__global__ void lanesLeave(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (threadIdx.x % 32 >= 20) return;
  BAR_SYNC(3, 64);
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

// The warp that waits gets there before the one that only arrives, and on barrier 0.
__global__ void waiterComesFirst(int *out) {
  __shared__ int slot[32];
  if (threadIdx.x < 32) {
    BAR_SYNC(0, 64);
    out[threadIdx.x] = slot[threadIdx.x];
  } else {
    slot[threadIdx.x - 32] = 1;
    BAR_ARRIVE(0, 64);
  }
}

__global__ void arrivalDoesNotWait(int *out) {
  __shared__ int slot[32];
  if (threadIdx.x < 32) {
    slot[threadIdx.x] = 1;
    BAR_SYNC(1, 64);
  } else {
    BAR_ARRIVE(1, 64);
    out[threadIdx.x] = slot[threadIdx.x - 32];  // expect: shared-race
  }
}

__global__ void differentIdsDoNotMeet() {
  PTX("barrier.sync %0;", "r"(threadIdx.x / 32));  // expect: divergent-barrier (error)
}

__global__ void seventeenthBarrier(int first) {
  BAR_SYNC(first + threadIdx.x / 32, 32);  // expect: divergent-barrier (error)
}

__global__ void partOfAWarp(int count) {
  BAR_SYNC(1, count);  // expect: divergent-barrier (error)
}

void launch(int *out) {
  lanesLeave<<<1, 64>>>(out);
  waiterComesFirst<<<1, 64>>>(out);
  arrivalDoesNotWait<<<1, 64>>>(out);
  differentIdsDoNotMeet<<<1, 64>>>();
  seventeenthBarrier<<<1, 64>>>(15);
  partOfAWarp<<<1, 40>>>(40);
}
