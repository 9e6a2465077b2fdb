#include <cub/block/block_reduce.cuh>

// A block of one thread fits every array, but is no evidence against a race.
template <int kThreads> __global__ void normalize(float *x, int n) {
  using Reduce = cub::BlockReduce<float, kThreads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ float total;
  if (blockIdx.x >= n) return;
  const float sum = Reduce(storage).Sum(x[threadIdx.x]);
  if (threadIdx.x == 0) total = sum;
  x[threadIdx.x] /= total; // expect: shared-race
}
template __global__ void normalize<64>(float *, int);
