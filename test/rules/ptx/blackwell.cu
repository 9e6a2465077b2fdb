// options: -- -arch=sm_100a
#include "instructions.cuh"

// An instruction descriptor for 16-bit factors.
constexpr __device__ uint32_t shape(uint32_t m, uint32_t n) { return m >> 4 << 24 | n >> 3 << 17 | 1 << 4; }
__device__ uint64_t describe5(const void *tile) { return describe(tile) | 1ull << 46; }

#define MULTIPLY(group, d, a, b, m, n)                                                       \
  PTX("{ .reg .pred p; setp.ne.u32 p, 0, 0; tcgen05.mma.cta_group::" #group ".kind::f16 [%0], %1, %2, %3, p; }", \
      "r"(d), "l"(describe5(a)), "l"(describe5(b)), "r"(shape(m, n)))
#define COMMIT(barrier) \
  PTX("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];", "r"(SHARED(barrier)))
#define ALLOCATE(slot) PTX("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;", "r"(SHARED(slot)))

struct Tiles {
  alignas(128) uint4 a[256], b[32];
  uint64_t full, done;
};
constexpr uint32_t kTileBytes = offsetof(Tiles, full);

#define LOAD(tiles, in, round)                     \
  EXPECT(&tiles.full, kTileBytes);                 \
  BULK_LOAD(&tiles, in, kTileBytes, &tiles.full); \
  WAIT(&tiles.full, round % 2)

__global__ void refillsAfterTheCommit(const char *in, uint32_t d) {
  __shared__ Tiles tiles;
  INIT(&tiles.full, 1);
  INIT(&tiles.done, 1);
  for (int round = 0; round < 3; ++round) {
    LOAD(tiles, in, round);
    MULTIPLY(1, d, tiles.a, tiles.b, 128, 16);
    COMMIT(&tiles.done);
    WAIT(&tiles.done, round % 2);
  }
}

__global__ void commitsTooEarly(const char *in, uint32_t d) {
  __shared__ Tiles tiles;
  INIT(&tiles.full, 1);
  INIT(&tiles.done, 1);
  for (int round = 0; round < 3; ++round) {
    LOAD(tiles, in, round);  // expect: async-copy-race
    COMMIT(&tiles.done);
    MULTIPLY(1, d, tiles.a, tiles.b, 128, 16);  // expect-related
    WAIT(&tiles.done, round % 2);
  }
}

__global__ void shapeOutgrowsTheTile(const char *in, uint32_t d) {
  __shared__ __align__(128) uint4 tile[256];
  __shared__ uint64_t full;
  INIT(&full, 1);
  EXPECT(&full, sizeof tile);
  BULK_LOAD(tile, in, sizeof tile, &full);
  WAIT(&full, 0);
  MULTIPLY(1, d, tile, tile + 224, 128, 64);  // expect: out-of-bounds
}

// No guess of the shape says which bytes are read.
__global__ void shapeFromMemory(const char *in, uint32_t d, const uint32_t *columns) {  // expect-partial
  __shared__ Tiles tiles;
  INIT(&tiles.full, 1);
  LOAD(tiles, in, 0);
  MULTIPLY(1, d, tiles.a, tiles.b, 128, *columns);
}

__global__ void overwritesACopysSource(const char *in, uint32_t to) {
  __shared__ Tiles tiles;
  INIT(&tiles.full, 1);
  LOAD(tiles, in, 0);
  PTX("tcgen05.cp.cta_group::1.128x256b [%0], %1;", "r"(to), "l"(describe5(tiles.a)));
  tiles.b[0] = {};
  tiles.a[255] = {};  // expect: async-copy-race
}

__global__ void readsTheAllocationEarly(uint32_t *out) {
  __shared__ uint32_t base;
  if (threadIdx.x < 32) ALLOCATE(&base);
  if (threadIdx.x < 32) out[threadIdx.x] = base;
  else out[threadIdx.x] = base + 1;  // expect: shared-race
}

// Both blocks fill their halves and signal the even one, whose product reads in both.
#define PAIRED_PRODUCT(mask)                                                                        \
  __shared__ Tiles tiles;                                                                           \
  INIT(&tiles.full, 2);                                                                             \
  INIT(&tiles.done, 1);                                                                             \
  for (int i = 0; i < 256; ++i) tiles.a[i] = tiles.b[i % 32] = {};                                  \
  PROXY_FENCE();                                                                                    \
  CLUSTER_SYNC();                                                                                   \
  ARRIVE_AT(SHARED(&tiles.full) & 0xFEFFFFFF);                                                      \
  if (clusterRank() % 2 == 0) {                                                                     \
    WAIT(&tiles.full, 0);                                                                           \
    MULTIPLY(2, d, tiles.a, tiles.b, 256, 32);                                                      \
    PTX("tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 " \
        "[%0], %1;", "r"(SHARED(&tiles.done)), "h"(uint16_t(mask << clusterRank())));               \
  }

__global__ __cluster_dims__(4, 1, 1) void bothBlocksWait(uint32_t d) {
  PAIRED_PRODUCT(3)
  WAIT(&tiles.done, 0);
  tiles.a[255] = {1};
}

__global__ __cluster_dims__(4, 1, 1) void oddBlockDoesNotWait(uint32_t d) {
  PAIRED_PRODUCT(1)
  if (clusterRank() % 2 == 0) WAIT(&tiles.done, 0);
  tiles.a[255] = {1};  // expect: async-copy-race
}

#define TRY_CANCEL(answer, barrier)                                                               \
  PTX("clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%0], [%1];", \
      "r"(SHARED(answer)), "r"(SHARED(barrier)))
#define QUERY(answer, cancelled, block)                                                       \
  asm volatile("{ .reg .b128 a; .reg .pred p; ld.shared.b128 a, [%2];"                        \
               "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, a; selp.u32 %0, 1, 0, p;" \
               "@p clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %1, a; }"    \
               : "=r"(cancelled), "+r"(block) : "r"(SHARED(answer)) : "memory")

__global__ void stealsBlocks(int *out) {
  __shared__ uint4 answer;
  __shared__ uint64_t answered;
  if (threadIdx.x == 0) INIT(&answered, 1);
  for (uint32_t block = blockIdx.x, phase = 0, cancelled = 1; cancelled; phase ^= 1) {
    __syncthreads();
    if (threadIdx.x == 0) { EXPECT(&answered, 16); TRY_CANCEL(&answer, &answered); }
    out[block * 64 + threadIdx.x] = 1;
    WAIT(&answered, phase);
    QUERY(&answer, cancelled, block);
  }
}

__global__ void readsTheAnswerEarly(int *out) {
  __shared__ uint4 answer;
  __shared__ uint64_t answered;
  uint32_t block = 0, cancelled;
  INIT(&answered, 1);
  EXPECT(&answered, 16);
  TRY_CANCEL(&answer, &answered);
  QUERY(&answer, cancelled, block);  // expect: async-copy-race
  *out = cancelled + block;
}

void launch(const char *in, uint32_t d, int *out) {
  refillsAfterTheCommit<<<1, 1>>>(in, d);
  commitsTooEarly<<<1, 1>>>(in, d);
  shapeOutgrowsTheTile<<<1, 1>>>(in, d);
  shapeFromMemory<<<1, 1>>>(in, d, reinterpret_cast<uint32_t *>(out));
  overwritesACopysSource<<<1, 1>>>(in, d);
  readsTheAllocationEarly<<<1, 64>>>(reinterpret_cast<uint32_t *>(out));
  bothBlocksWait<<<4, 1>>>(d);
  oddBlockDoesNotWait<<<4, 1>>>(d);
  stealsBlocks<<<100, 64>>>(out);
  readsTheAnswerEarly<<<100, 1>>>(out);
}
