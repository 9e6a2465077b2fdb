// options: -- -arch=sm_80
// Correct kernels with no launch in sight, for which the most obvious block is a wrong one.
#include <cooperative_groups.h>

// It reads threadIdx.y for its place in the grid, but has one cell for each column.
__global__ void oneRow(const float *x, float *out, int width) { // expect-proved: a block of 128 threads
  __shared__ float cells[128];
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  cells[threadIdx.x] = x[row * width + blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  out[row * width + threadIdx.x] = cells[127 - threadIdx.x];
}

__global__ void fourRows(float *x) { // expect-proved: a block of 1x4 threads
  __shared__ float cells[4];
  cells[threadIdx.y] = x[threadIdx.y];
  __syncthreads();
  x[threadIdx.y] = cells[3 - threadIdx.y];
}

__global__ void sixWarps(float *x) { // expect-proved: a block of 192 threads
  __shared__ float cells[384];
  cells[threadIdx.x] = cells[threadIdx.x + 192] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = cells[383 - threadIdx.x];
}

// A grid's barrier asks for the thread whose three indexes are all 0.
__global__ void acrossTheGrid(float *x) {
  __shared__ float cells[256];
  cells[threadIdx.x] = x[threadIdx.x];
  cooperative_groups::this_grid().sync();
  x[threadIdx.x] = cells[255 - threadIdx.x];
}

// The overrun is the length's doing. A smaller block would avoid it, and leave cells unwritten.
__global__ void pairUp(float *x, unsigned length) {
  __shared__ float cells[1024];
  cells[threadIdx.x] = x[threadIdx.x];
  cells[threadIdx.x + 512] = x[threadIdx.x + 512];
  __syncthreads();
  for (unsigned stride = 1; stride < length; stride *= 2) {
    const unsigned lane = threadIdx.x & (stride - 1);
    x[threadIdx.x] += cells[2 * (threadIdx.x - lane) + lane + stride]; // expect: unguarded-size (note)
  }
}

__global__ void toldItsBlock(float *x, int threads) { // expect-partial
  extern __shared__ float pairs[];
  pairs[threadIdx.x] = x[threadIdx.x];
  pairs[threadIdx.x + threads] = x[threadIdx.x + threads];
  __syncthreads();
  x[threadIdx.x] = pairs[2 * threadIdx.x] + pairs[2 * threadIdx.x + 1];
}

__global__ void tallBlock(float *x) { // expect-proved: a block of 8x128 threads
  __shared__ float cells[8][129];
  cells[threadIdx.x][threadIdx.y] = x[threadIdx.y * 8 + threadIdx.x];
  __syncthreads();
  x[threadIdx.y * 8 + threadIdx.x] = cells[threadIdx.x][threadIdx.y ^ 64];
}
