// Two warps wait on different named barriers for each other. Do not run this.
#include "harness.cuh"

__global__ void swapWarps(const int *in, int *out) {
  __shared__ int tile[64];
  if (threadIdx.x >= 64) return;
  tile[threadIdx.x] = in[threadIdx.x];
  asm volatile("barrier.sync %0, 64;" ::"r"(1 + threadIdx.x / 32) : "memory");  // expect: divergent-barrier
  out[threadIdx.x] = tile[threadIdx.x ^ 32];
}

int main() {
  int *out = deviceOutput();
  swapWarps<<<1, 128>>>(deviceInput(), out);
  return verify(out, 64, [](int i) { return input(i ^ 32); });
}
