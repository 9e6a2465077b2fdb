// options: -- -arch=sm_90a
#include "instructions.cuh"

#define MULTIPLY(d, a, b)                                                                    \
  asm volatile("wgmma.fence.sync.aligned;"                                                   \
               "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5," \
               " 0, 1, 1, 0, 0; wgmma.commit_group.sync.aligned;"                            \
               : "=f"(d[0]), "=f"(d[1]), "=f"(d[2]), "=f"(d[3])                              \
               : "l"(describe(a)), "l"(describe(b)) : "memory")
#define WAIT_FOR_PRODUCTS() PTX("wgmma.wait_group.sync.aligned 0;")

struct Stage {
  alignas(128) uint4 a[128], b[16];
  float scale[128];
  uint64_t full, empty;
};

#define PRODUCE(stage, in)                                             \
  if (threadIdx.x == 0) { INIT(&stage.full, 1); INIT(&stage.empty, 4); } \
  __syncthreads();                                                     \
  for (int round = 0; round < 3 && threadIdx.x == 128; ++round) {      \
    WAIT(&stage.empty, (round % 2) ^ 1);                               \
    EXPECT(&stage.full, offsetof(Stage, full));                        \
    BULK_LOAD(&stage, in, offsetof(Stage, full), &stage.full);         \
  }

// One lane releases the stage for its warp. That covers what the lanes read before their wait.
__global__ void readsBeforeTheWait(const char *in, float *out) {
  __shared__ Stage stage;
  PRODUCE(stage, in)
  for (int round = 0; round < 3 && threadIdx.x < 128; ++round) {
    float d[4];
    WAIT(&stage.full, round % 2);
    const float scale = stage.scale[threadIdx.x];
    MULTIPLY(d, stage.a, stage.b);
    WAIT_FOR_PRODUCTS();
    if (threadIdx.x % 32 == 0) ARRIVE(&stage.empty);
    out[threadIdx.x] += scale * d[0];
  }
}

__global__ void readsAfterTheWait(const char *in, float *out) {
  __shared__ Stage stage;
  PRODUCE(stage, in)  // expect: shared-race
  for (int round = 0; round < 3 && threadIdx.x < 128; ++round) {
    float d[4];
    WAIT(&stage.full, round % 2);
    MULTIPLY(d, stage.a, stage.b);
    WAIT_FOR_PRODUCTS();
    const float scale = stage.scale[threadIdx.x];  // expect-related
    if (threadIdx.x % 32 == 0) ARRIVE(&stage.empty);
    out[threadIdx.x] += scale * d[0];
  }
}

// One thread releases the stage for the whole warpgroup, whose product is over.
__global__ void oneThreadReleases(const char *in, float *out) {
  __shared__ Stage stage;
  PRODUCE(stage, in)
  for (int round = 0; round < 3 && threadIdx.x < 128; ++round) {
    float d[4];
    WAIT(&stage.full, round % 2);
    MULTIPLY(d, stage.a, stage.b);
    WAIT_FOR_PRODUCTS();
    for (int i = 0; i < 4 && threadIdx.x == 0; ++i) ARRIVE(&stage.empty);
    out[threadIdx.x] += d[0];
  }
}

// Each warp reads its own sixteen rows of A, but all of B.
__global__ void fillsOwnRowsOfA(uint4 value, float *out) {
  __shared__ Stage stage;
  float d[4];
  if (threadIdx.x < 16) stage.b[threadIdx.x] = value;
  __syncthreads();
  stage.a[threadIdx.x] = value;
  PROXY_FENCE();
  __syncwarp();
  MULTIPLY(d, stage.a, stage.b);
  WAIT_FOR_PRODUCTS();
  out[threadIdx.x] = d[0];
}

__global__ void oneWarpFillsB(uint4 value, float *out) {
  __shared__ Stage stage;
  float d[4];
  if (threadIdx.x < 16) stage.b[threadIdx.x] = value;
  stage.a[threadIdx.x] = value;
  PROXY_FENCE();
  __syncwarp();
  MULTIPLY(d, stage.a, stage.b);  // expect: shared-race
  WAIT_FOR_PRODUCTS();
  out[threadIdx.x] = d[0];
}

void launch(const char *in, float *out) {
  readsBeforeTheWait<<<1, 160>>>(in, out);
  readsAfterTheWait<<<1, 160>>>(in, out);
  oneThreadReleases<<<1, 160>>>(in, out);
  fillsOwnRowsOfA<<<1, 128>>>({}, out);
  oneWarpFillsB<<<1, 128>>>({}, out);
}
