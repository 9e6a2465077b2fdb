// CUB's block load and scan share one storage with no barrier between them.
#include "harness.cuh"
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

__global__ void sumAll(const int *in, int *out) {
  using Load = cub::BlockLoad<int, 64, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, 64>;
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } storage;
  int items[2], before[2], total;
  Load(storage.load).Load(in, items);
  Scan(storage.scan).ExclusiveSum(items, before, total);  // expect: cub-storage-reuse
  __syncthreads();
  const int sum = Reduce(storage.reduce).Sum(items);
  if (threadIdx.x == 0) out[0] = sum + total + before[0];
}

int main() {
  int *out = deviceOutput();
  sumAll<<<1, 64>>>(deviceInput(), out);
  int sum = 0;
  for (int i = 0; i < 128; ++i) sum += input(i);
  return verify(out, 1, [=](int) { return 2 * sum; });
}
