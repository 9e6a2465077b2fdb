// wgmma reads plain stores with no proxy fence in between. Needs sm_90a.
#include "mbarrier.cuh"
#include <cuda_fp16.h>

// K-major with the 128-byte swizzle: rows of 64 halves, in groups of eight.
__device__ uint64_t describe(const half *tile) {
  return (sharedAddress(tile) & 0x3ffff) >> 4 | 1ULL << 16 | uint64_t(1024 >> 4) << 32 | 1ULL << 62;
}

__global__ void multiply(const int *in, int *out) {
  __shared__ __align__(1024) half a[64 * 64], b[8 * 64];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) {
    initBarrier(&full, 32);
    initBarrier(&empty, 1);
  }
  __syncthreads();
  float d[4] = {};
  for (int step = 0; step < 2; ++step) {
    if (threadIdx.x >= 128) {
      WAIT(&empty, step ^ 1);
      for (int i = threadIdx.x - 128; i < 64 * 64; i += 32) a[i] = __int2half_rn(in[step]);  // expect: async-copy-race
      for (int i = threadIdx.x - 128; i < 8 * 64; i += 32) b[i] = __int2half_rn(1);  // expect: async-copy-race
      arrive(&full);
      continue;
    }
    WAIT(&full, step);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"  // expect: async-copy-race
                   "  {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                   : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                   : "l"(describe(a) + 2 * k), "l"(describe(b) + 2 * k));
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
    if (threadIdx.x == 0) arrive(&empty);
  }
  if (threadIdx.x < 128) out[threadIdx.x] = int(d[0] + d[1] + d[2] + d[3]);
}

int main() {
  int *out = deviceOutput();
  multiply<<<1, 160>>>(deviceInput(), out);
  return verify(out, 128, [](int) { return 256 * (input(0) + input(1)); });
}
