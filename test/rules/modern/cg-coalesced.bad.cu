// The leaders of the warps' coalesced groups reserve slots with a plain update.
#include "harness.cuh"
#include <cooperative_groups.h>

__global__ void sumOddThreads(const int *in, int *out) {
  __shared__ int kept[64], count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  if (threadIdx.x % 2) {
    auto active = cooperative_groups::coalesced_threads();
    int first = 0;
    if (active.thread_rank() == 0) first = (count += active.size()) - active.size();  // expect: missing-atomic
    kept[active.shfl(first, 0) + active.thread_rank()] = in[threadIdx.x];
  }
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(out, kept[threadIdx.x]);
}

int main() {
  int *out = deviceOutput();
  sumOddThreads<<<1, 128>>>(deviceInput(), out);
  int sum = 0;
  for (int i = 1; i < 128; i += 2) sum += input(i);
  return verify(out, 1, [=](int) { return sum; });
}
