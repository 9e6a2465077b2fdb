// RUN: not smemlint --checks='*' %s | FileCheck %s

struct Point {
  float x, y;
};

__device__ float xOf(const Point *point) {
  return point->x;
}

__global__ void tiles(const Point *in, float *out) {
  __shared__ Point tile[3][33];
  for (int step = 0; step < 3; ++step) {
    if (threadIdx.x == 1 && threadIdx.y == 0) tile[2][5].x = in[step].x;
    // CHECK: :[[@LINE-1]]:{{.*}} error: thread (1,0,0) overwrites tile[2][5].x while thread (3,1,0) may still read it [shared-race]
    // CHECK: :8:{{.*}} note: 'tile' is read here, in the previous trip of the loop, with no barrier in between
    __syncthreads();
    if (threadIdx.x == 3 && threadIdx.y == 1) out[step] = xOf(&tile[2][5]);
    // CHECK: :[[@LINE-1]]:{{.*}} note: in 'xOf', called here
    // CHECK: note: launched here with 32x2 threads
    // CHECK: :[[@LINE+1]]:3: help: add __syncthreads() at the end of the loop body
  }
}

__global__ void twoSides(int *data) {
  __shared__ int message;
  if (threadIdx.x == 0) {
    message = *data;
  } else if (threadIdx.x == 32) {
    *data = message;
  }
  // CHECK: help: the accesses are on two sides of a branch
}

__global__ void twoLoops(int *data) {
  __shared__ int cells[128];
  for (int i = threadIdx.x; i < 128; i += 64) cells[i] = data[i];
  for (int i = threadIdx.x; i < 128; i += 64) data[i] = cells[127 - i];
  // CHECK: :[[@LINE-1]]:3: help: add __syncthreads() before this statement
}

__global__ void rows(int *data) {
  __shared__ int tile[4][8];
  tile[0][threadIdx.x] = data[threadIdx.x];
  // CHECK: error: thread (8,0,0) writes 'int tile[4][8]' with index 8 in a dimension of 8 elements
}

__global__ void notLaunched(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x];
  // CHECK: warning: {{.*}} (assuming a block of {{[0-9]+}} threads) [shared-race]
}

__global__ void columns(float *data) {
  __shared__ float tile[32][32];
  tile[threadIdx.x][0] = data[threadIdx.x];
  // CHECK: note: 32-way bank conflict when the warp of thread (0,0,0) writes 'tile'
  // CHECK: help: pad each row of 'tile' by 1 element, to 33
}

__global__ void staged(double *data) {
  extern __shared__ double cells[];
  cells[threadIdx.x] = data[threadIdx.x];
}

void launch(Point *p, float *f, int *i, double *d) {
  tiles<<<1, dim3(32, 2)>>>(p, f);
  twoSides<<<1, 64>>>(i);
  twoLoops<<<1, 64>>>(i);
  rows<<<1, 9>>>(i);
  columns<<<1, 32>>>(f);
  const int threads = 96;
  staged<<<1, threads, threads>>>(d);
  // CHECK: error: the launch gives 96 bytes ('threads') of dynamic shared memory, but 'staged' needs 768 bytes for 'cells': 96 elements of 8 bytes
  // CHECK: help: the size is in bytes, not elements
}
