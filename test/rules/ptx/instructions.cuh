// The instructions that the tests in this folder use. They are macros, so that a finding stands on
// the line that uses one.
#pragma once

#include <cstdint>

#define SHARED(pointer) static_cast<uint32_t>(__cvta_generic_to_shared(pointer))
#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")

#define BAR_SYNC(id, count) PTX("bar.sync %0, %1;", "r"(id), "r"(count))
#define BAR_ARRIVE(id, count) PTX("bar.arrive %0, %1;", "r"(id), "r"(count))
#define PROXY_FENCE() PTX("fence.proxy.async;")
#define CLUSTER_SYNC() PTX("barrier.cluster.arrive; barrier.cluster.wait;")
#define RELAXED_CLUSTER_SYNC() PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;")

#define INIT(barrier, count) PTX("mbarrier.init.shared.b64 [%0], %1;", "r"(SHARED(barrier)), "r"(count))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared.b64 _, [%0];", "r"(SHARED(barrier)))
#define ARRIVE_AT(address) PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];", "r"(address))
#define EXPECT(barrier, bytes) \
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;", "r"(SHARED(barrier)), "r"(uint32_t(bytes)))
#define WAIT(barrier, parity)                                                           \
  PTX("{ .reg .pred p; W: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra W; }", \
      "r"(SHARED(barrier)), "r"(parity))

#define BULK_LOAD(to, from, bytes, barrier)                                                       \
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", \
      "r"(SHARED(to)), "l"(from), "r"(uint32_t(bytes)), "r"(SHARED(barrier)))
#define BULK_STORE(to, from, bytes)                                                    \
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"                    \
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;",                  \
      "l"(to), "r"(SHARED(from)), "r"(uint32_t(bytes)))
#define TENSOR_LOAD(to, map, barrier)                                                 \
  PTX("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes " \
      "[%0], [%1, {0}], [%2];", "r"(SHARED(to)), "l"(map), "r"(SHARED(barrier)))
#define TENSOR_STORE(map, from)                                                       \
  PTX("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];"       \
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;", "l"(map), "r"(SHARED(from)))

__device__ inline uint32_t clusterRank() {
  uint32_t rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

__device__ inline uint32_t inBlock(const void *pointer, uint32_t rank) {
  uint32_t address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(SHARED(pointer)), "r"(rank));
  return address;
}

// K-major with no swizzle: blocks of 8 rows by 16 bytes, 128 bytes apart along K and 256 along the rows.
__device__ inline uint64_t describe(const void *tile) {
  return (SHARED(tile) & 0x3ffff) >> 4 | uint64_t(128 >> 4) << 16 | uint64_t(256 >> 4) << 32;
}
