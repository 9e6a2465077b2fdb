// Code for CUDA 12 is analysed with the headers of CUDA 13, and OpenMP's header is not missed.
// RUN: smemlint --format=json %s | FileCheck %s
// CHECK: "name": "largest"
// CHECK-NOT: skipped
// CHECK: "errors": []

#include <cub/block/block_reduce.cuh>
#include <omp.h>

__global__ void largest(float *data) {
  using Reduce = cub::BlockReduce<float, 64>;
  __shared__ Reduce::TempStorage storage;
  data[threadIdx.x] = Reduce(storage).Reduce(data[threadIdx.x], cub::Max());
}

void run(float *data) { largest<<<omp_get_max_threads(), 64>>>(data); }
