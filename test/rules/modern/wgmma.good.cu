// wgmma's operands are refilled only after its wait and a barrier. Needs sm_90a.
#include "harness.cuh"
#include <cuda_fp16.h>

// K-major with no swizzle: 8 x 8 core matrices, 128 bytes apart along K and 256 along the rows.
__device__ uint64_t describe(const half *tile) {
  return (sharedAddress(tile) & 0x3ffff) >> 4 | uint64_t(128 >> 4) << 16 | uint64_t(256 >> 4) << 32;
}

__global__ void multiply(const int *in, int *out) {
  __shared__ __align__(128) half a[64 * 16], b[8 * 16];
  float d[4] = {};
  b[threadIdx.x] = __int2half_rn(1);
  for (int step = 0; step < 2; ++step) {
    for (int i = threadIdx.x; i < 64 * 16; i += 128) a[i] = __int2half_rn(in[step]);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %6, 0;"
                 "  wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16"
                 "  {%0, %1, %2, %3}, %4, %5, add, 1, 1, 0, 0; }"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "l"(describe(a)), "l"(describe(b)), "r"(step));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    __syncthreads();
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
  out[threadIdx.x] = int(d[0] + d[1] + d[2] + d[3]);
}

int main() {
  int *out = deviceOutput();
  multiply<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int) { return 64 * (input(0) + input(1)); });
}
