// RUN: not smemlint %s | FileCheck %s

#include <cub/block/block_reduce.cuh>

template <int kThreads> __global__ void partialSum(int *data) {
  using Reduce = cub::BlockReduce<int, kThreads>;
  __shared__ typename Reduce::TempStorage storage;
  if (threadIdx.x < 40)
    data[threadIdx.x] = Reduce(storage).Sum(data[threadIdx.x]);
  // CHECK: waits at the barrier inside cub::BlockReduce::Sum, but {{.*}} never reaches it; the two part at line [[@LINE-2]] [
  // CHECK: note: in the instance 'partialSum<64>'
  // CHECK: :[[@LINE-4]]:{{.*}} note: thread ({{.*}}) and thread ({{.*}}) go different ways at this condition
  // CHECK: :[[@LINE-5]]:{{.*}} help: make this condition the same
}

__global__ void carved(double *data) {
  __shared__ __align__(8) char raw[512];
  double *cells = reinterpret_cast<double *>(raw);
  if (threadIdx.x == 0) cells[31] = *data;
  if (threadIdx.x == 32) *data = cells[31];
  // CHECK: error: {{.*}} 8-byte element 31 of 'raw' while
}

__global__ void scalar(int *data) {
  __shared__ int hit;
  if (threadIdx.x == 0) hit = *data;
  if (threadIdx.x == 32) *data = hit;
  // CHECK: error: {{.*}} 'hit' while
}

__global__ void lookUp(int *data) {
  __shared__ int table[64];
  table[threadIdx.x] = threadIdx.x;
  data[threadIdx.x] = table[data[threadIdx.x] & 63];
  // CHECK: reads a cell such as table[{{[0-9]+}}] while {{.*}}the index depends on the data
}

__global__ void manyValues(int *data, int a, int b, int c, int d) {
  __shared__ int cells[64];
  if (a > 0 && b > 0 && c > 0 && d > 0) cells[threadIdx.x] = data[threadIdx.x];
  else cells[threadIdx.x] = 0;
  data[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x];
  // CHECK: may still write it (assuming a block of {{[0-9]+}} threads) [
}

__global__ void warpSum(int *data) {
  __shared__ volatile int sums[32];
  sums[threadIdx.x] = data[threadIdx.x];
  for (int step = 16; step > 0; step /= 2) {
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  if (threadIdx.x == 0) *data = sums[0];
  // CHECK: help: one __syncwarp() is not enough
}

__global__ void warpSwap(int *data) {
  __shared__ int cells[128];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[threadIdx.x ^ 1];
  // CHECK: :[[@LINE-1]]:{{.*}} [warp-race]
  // CHECK: note: the launch is reached through this call
  // CHECK-NEXT: help: add __syncwarp() before this statement
  // CHECK-NOT: is not enough
}

__global__ void unrolled(int *data) {
  __shared__ int cells[80];
  cells[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x != 0) return;
  data[0] = cells[40];
  data[1] = cells[41];
  data[2] = cells[42];
  data[3] = cells[43];
  data[4] = cells[44];
  data[5] = cells[45];
  data[6] = cells[46];
  data[7] = cells[47];
  data[8] = cells[48];
  data[9] = cells[49];
  data[10] = cells[50];
  // CHECK: :[[@LINE-3]]:{{.*}} note: 3 more places, from here on; --format=json lists all
  // CHECK-NEXT: note: launched here
}

__global__ void outgrown(int *data) {
  __shared__ int cells[32];
  cells[threadIdx.x] = data[threadIdx.x];
  // CHECK: help: the launch's dynamic bytes do not extend this array
}

void swapPairs(int *data, int threads) { warpSwap<<<1, threads>>>(data); }

void launch(int *i, double *d) {
  partialSum<64><<<1, 64>>>(i);
  carved<<<1, 64>>>(d);
  scalar<<<1, 64>>>(i);
  lookUp<<<1, 64>>>(i);
  warpSum<<<1, 32>>>(i);
  unrolled<<<1, 64>>>(i);
  outgrown<<<1, 64, 128>>>(i);
  swapPairs(i, 32);
  swapPairs(i, 64);
}
