// Each faulty kernel is followed by a near miss.

__global__ void swapNeighbours(long *data) {
  __shared__ long cells[128];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[threadIdx.x ^ 1]; // expect: warp-race (warning)
}

__global__ void swapAfterSyncwarp(long *data) {
  __shared__ long cells[128];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncwarp();
  data[threadIdx.x] = cells[threadIdx.x ^ 1];
}

__global__ void shuffleOrdersNothing(float *data) {
  __shared__ float rows[4][32];
  rows[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
  const int source = 31 - threadIdx.x;
  const float first = __shfl_sync(~0u, data[threadIdx.x], 0);
  data[threadIdx.y * 32 + threadIdx.x] = first + rows[threadIdx.y][source]; // expect: warp-race
}

__global__ void rowsAfterSyncwarp(float *data) {
  __shared__ float rows[4][32];
  rows[threadIdx.y][threadIdx.x] = data[threadIdx.y * 32 + threadIdx.x];
  __syncwarp();
  data[threadIdx.y * 32 + threadIdx.x] = rows[threadIdx.y][31 - threadIdx.x];
}

__global__ void maskTooNarrow(int *data) {
  __shared__ int cells[32];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0x0000ffffu : 0xffff0000u);
  data[threadIdx.x] = cells[threadIdx.x ^ 16]; // expect: warp-race
}

__global__ void maskWideEnough(int *data) {
  __shared__ int cells[32];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0x0000ffffu : 0xffff0000u);
  data[threadIdx.x] = cells[threadIdx.x ^ 8];
}

void launch(long *l, float *f, int *i) {
  swapNeighbours<<<1, 128>>>(l);
  swapAfterSyncwarp<<<1, 128>>>(l);
  shuffleOrdersNothing<<<1, dim3(32, 4)>>>(f);
  rowsAfterSyncwarp<<<1, dim3(32, 4)>>>(f);
  maskTooNarrow<<<1, 32>>>(i);
  maskWideEnough<<<1, 32>>>(i);
}
