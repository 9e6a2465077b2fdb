// The parity never flips, so the second wait returns before its bulk copy has landed.
#include "mbarrier.cuh"

__global__ void sumMirrored(const int *in, int *out) {
  __shared__ __align__(16) int tile[128];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) initBarrier(&full, 1);
  __syncthreads();
  int sum = 0;
  for (int step = 0; step < 2; ++step) {
    if (threadIdx.x == 0) {
      arriveAndExpect(&full, sizeof(tile));
      BULK_LOAD(tile, in + step * 128, sizeof(tile), &full);  // expect: async-copy-race
    }
    WAIT(&full, 0);  // expect: divergent-barrier
    sum += tile[127 - threadIdx.x];  // expect: async-copy-race
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

int main() {
  int *out = deviceOutput();
  sumMirrored<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(127 - i) + input(255 - i); });
}
