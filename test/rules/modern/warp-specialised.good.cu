// An elected producer fills a ring of stages for four consumer warps, with full and empty mbarriers.
#include "mbarrier.cuh"

__device__ bool elected() {
  uint32_t leader = 0;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; @p mov.u32 %0, 1; }" : "+r"(leader));
  return leader;
}

__global__ void sumSteps(const int *in, int *out, int steps) {
  __shared__ __align__(16) int ring[2][128];
  __shared__ uint64_t full[2], empty[2];
  if (threadIdx.x < 2) {
    initBarrier(&full[threadIdx.x], 1);
    initBarrier(&empty[threadIdx.x], 4);
  }
  __syncthreads();
  if (threadIdx.x >= 128) {
    if (!elected()) return;
    for (int step = 0; step < steps; ++step) {
      WAIT(&empty[step % 2], (step / 2 & 1) ^ 1);
      arriveAndExpect(&full[step % 2], sizeof(ring[0]));
      BULK_LOAD(ring[step % 2], in + step * 128, sizeof(ring[0]), &full[step % 2]);
    }
    return;
  }
  int sum = 0;
  for (int step = 0; step < steps; ++step) {
    WAIT(&full[step % 2], step / 2 & 1);
    sum += ring[step % 2][threadIdx.x];
    __syncwarp();
    if (threadIdx.x % 32 == 0) arrive(&empty[step % 2]);
  }
  out[threadIdx.x] = sum;
}

int main() {
  int *out = deviceOutput();
  sumSteps<<<1, 160>>>(deviceInput(), out, 5);
  return verify(out, 128, [](int i) { return input(i) + input(128 + i) + input(256 + i) + input(384 + i) + input(512 + i); });
}
