// Each faulty kernel is followed by a near miss.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

using Reduce = cub::BlockReduce<float, 16, cub::BLOCK_REDUCE_WARP_REDUCTIONS, 8>;
using Scan = cub::BlockScan<float, 16, cub::BLOCK_SCAN_WARP_SCANS, 8>;

__device__ int rank() { return threadIdx.y * 16 + threadIdx.x; }

__global__ void reusedInLoop(float *data, int rows) {
  __shared__ Reduce::TempStorage storage;
  for (int row = 0; row < rows; ++row) {
    const float sum = Reduce(storage).Sum(data[row * 128 + rank()]); // expect: cub-storage-reuse
    if (rank() == 0) data[row] = sum;
  }
}

__global__ void barrierInLoop(float *data, int rows) {
  __shared__ Reduce::TempStorage storage;
  for (int row = 0; row < rows; ++row) {
    const float sum = Reduce(storage).Sum(data[row * 128 + rank()]);
    if (rank() == 0) data[row] = sum;
    __syncthreads();
  }
}

__global__ void sharedThroughUnion(float *data) {
  __shared__ union {
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } storage;
  float value = data[rank()];
  Scan(storage.scan).InclusiveSum(value, value); // expect-related
  value = Reduce(storage.reduce).Sum(value);     // expect: cub-storage-reuse (error)
  if (rank() == 0) *data = value;
}

__global__ void separateStorage(float *data) {
  __shared__ Scan::TempStorage scan;
  __shared__ Reduce::TempStorage reduce;
  float value = data[rank()];
  Scan(scan).InclusiveSum(value, value);
  value = Reduce(reduce).Sum(value);
  if (rank() == 0) *data = value;
}

void launch(float *f) {
  const dim3 block(16, 8);
  reusedInLoop<<<1, block>>>(f, 3);
  barrierInLoop<<<1, block>>>(f, 3);
  sharedThroughUnion<<<1, block>>>(f);
  separateStorage<<<1, block>>>(f);
}
