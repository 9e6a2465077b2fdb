// mbarriers, as hand-written kernels wrap them.
#pragma once

#include "harness.cuh"

__device__ inline void initBarrier(uint64_t *barrier, uint32_t count) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(barrier)), "r"(count));
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ inline void arrive(uint64_t *barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sharedAddress(barrier)) : "memory");
}

__device__ inline void arriveAndExpect(uint64_t *barrier, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               ::"r"(sharedAddress(barrier)), "r"(bytes) : "memory");
}

// A macro, so that a wait that never ends is reported at its use.
#define WAIT(barrier, parity)                                                                      \
  asm volatile("{\n"                                                                               \
               ".reg .pred done;\n"                                                                \
               "AGAIN:\n"                                                                          \
               "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"                        \
               "@done bra END;\n"                                                                  \
               "bra AGAIN;\n"                                                                      \
               "END:\n"                                                                            \
               "}" ::"r"(sharedAddress(barrier)), "r"(parity) : "memory")

#define BULK_LOAD(to, from, bytes, barrier)                                                        \
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "                \
               "[%0], [%1], %2, [%3];" ::"r"(sharedAddress(to)), "l"(from), "r"(uint32_t(bytes)),  \
               "r"(sharedAddress(barrier)) : "memory")
