// options: -- -arch=sm_90
// Loops that would spend the whole budget end once their state repeats, and their last trips run.
#include "instructions.cuh"

constexpr int kStages = 3, kTiles = 3000001;

struct Ring {
  alignas(16) int tile[kStages][128];
  uint64_t full[kStages], empty[kStages];
};

#define RUN_RING(ring, in, sum)                                          \
  if (threadIdx.x < kStages) {                                           \
    INIT(&ring.full[threadIdx.x], 1);                                    \
    INIT(&ring.empty[threadIdx.x], 128);                                 \
  }                                                                      \
  __syncthreads();                                                       \
  if (threadIdx.x == 128) {                                              \
    for (int tile = 0; tile < kTiles; ++tile) {                          \
      const int stage = tile % kStages;                                  \
      WAIT(&ring.empty[stage], (tile / kStages + 1) % 2);                \
      EXPECT(&ring.full[stage], 512);                                    \
      BULK_LOAD(ring.tile[stage], in + tile * 128, 512, &ring.full[stage]); \
    }                                                                    \
  } else if (threadIdx.x < 128) {                                        \
    for (int tile = 0, stage = 0, parity = 0; tile < kTiles; ++tile) {   \
      WAIT(&ring.full[stage], parity);                                   \
      sum += ring.tile[stage][127 - threadIdx.x];                        \
      ARRIVE(&ring.empty[stage]);                                        \
      if (++stage == kStages) { stage = 0; parity ^= 1; }                \
    }                                                                    \
  }

__global__ void drains(const int *in, int *out) {
  __shared__ Ring ring;
  int sum = 0;
  RUN_RING(ring, in, sum)
  __syncthreads();
  if (threadIdx.x < 128) ring.tile[0][threadIdx.x] = sum;
  __syncthreads();
  out[threadIdx.x] = ring.tile[0][0];
}

// The last tile lies in stage 0, which others may still read.
__global__ void reusesTheLastStage(const int *in, int *out) {
  __shared__ Ring ring;
  int sum = 0;
  RUN_RING(ring, in, sum)
  if (threadIdx.x < 128) ring.tile[(kTiles - 1) % kStages][threadIdx.x] = sum;  // expect: shared-race
}

__global__ void namedBarriers(int *out) {
  __shared__ int slot[32];
  if (threadIdx.x < 32) {
    for (int round = 0; round < kTiles; ++round) {
      slot[threadIdx.x] = round;
      BAR_ARRIVE(1, 64);
      BAR_SYNC(2, 64);
    }
  } else {
    for (int round = 0; round < kTiles; ++round) {
      BAR_SYNC(1, 64);
      out[round] += slot[threadIdx.x - 32];
      BAR_ARRIVE(2, 64);
    }
  }
}

// The two sides disagree by one trip, at the very end.
__global__ void oneTripShort() {
  if (threadIdx.x < 32) {
    for (int round = 0; round < kTiles; ++round) BAR_SYNC(1, 64);  // expect: divergent-barrier (error)
  } else {
    for (int round = 1; round < kTiles; ++round) BAR_SYNC(1, 64);
  }
}

void launch(const int *in, int *out) {
  drains<<<1, 160>>>(in, out);
  reusesTheLastStage<<<1, 160>>>(in, out);
  namedBarriers<<<1, 64>>>(out);
  oneTripShort<<<1, 64>>>();
}
