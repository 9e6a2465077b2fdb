// Advice fits its finding.
// RUN: %status 1 smemlint %s | grep help: | FileCheck %s

__global__ void racesUnderAGuard(float *data) {
  __shared__ float tile[64];
  if (threadIdx.x < 64) {
    tile[threadIdx.x] = data[threadIdx.x];
    // CHECK: add __syncthreads() before this statement; if the condition around it differs
    data[threadIdx.x] = tile[63 - threadIdx.x];
  }
}

__global__ void leavesItsRow() {
  __shared__ int tile[4][8];
  // CHECK: keep each subscript within its own dimension
  tile[0][threadIdx.x] = 1;
}

__global__ void neverCleared(float *data) {
  __shared__ float sums[32];
  // CHECK: clear 'sums' first
  data[threadIdx.x] = sums[threadIdx.x] += data[0];
}

__global__ void spins(int limit) {
  // CHECK: help: update what the condition tests{{$}}
  for (int done = 0; done < limit; done *= 2) __syncthreads();
}

__global__ void needsFourEach() {
  extern __shared__ float cells[];
  cells[4 * threadIdx.x + 3] = 1;
}

__global__ void large() {
  extern __shared__ float cells[];
  cells[threadIdx.x] = 1;
}

void launch(float *data) {
  racesUnderAGuard<<<1, 128>>>(data);
  leavesItsRow<<<1, 16>>>();
  neverCleared<<<1, 32>>>(data);
  spins<<<1, 32>>>(3);
  // The size is short by the element's, but is in bytes already.
  // CHECK: give the launch a dynamic size of at least 512 bytes
  needsFourEach<<<1, 32, 32 * sizeof(float)>>>();
  cudaFuncSetAttribute(large, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000);
  // CHECK: opt in to the launch's own size, 60000 bytes here
  large<<<1, 32, 60000>>>();
}
