// options: -- -arch=sm_80
// What is and is not said of a kernel whose block has to be guessed.
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda_pipeline.h>

// An argument moves the addresses, but no value of it orders two trips.
__global__ void mirrorRows(const float *x, float *out, int rows, int width) { // expect-partial
  extern __shared__ float row[];
  for (int r = blockIdx.x; r < rows; r += gridDim.x) {
    for (int c = threadIdx.x; c < width; c += blockDim.x) row[c] = x[r * width + c]; // expect: shared-race
    __syncthreads();
    for (int c = threadIdx.x; c < width; c += blockDim.x) out[r * width + c] = row[width - 1 - c];
  }
}

// The two tiles overlap only if `height` is less than the block.
__global__ void twoTiles(const float *x, float *out, int length, int width, int height) { // expect-partial
  extern __shared__ float row[];
  float *queries = row, *keys = row + height * width;
  const int t = threadIdx.x;
  for (int c = 0; c < width; ++c) queries[t * width + c] = x[t * width + c];
  for (int tile = 0; tile < length / height; ++tile) {
    for (int c = 0; c < width; ++c) keys[t * width + c] = x[(tile * height + t) * width + c];
    __syncthreads();
    float sum = 0;
    for (int r = 0; r < height; ++r)
      for (int c = 0; c < width; ++c) sum += queries[t * width + c] * keys[r * width + c];
    out[tile * height + t] = sum;
    __syncthreads();
  }
}

// The storage is reused in any block, though a wrong guess may not show it.
__global__ void scanTiles(float *x, int n) {
  using Load = cub::BlockLoad<float, 128, 4, cub::BLOCK_LOAD_TRANSPOSE>;
  using Scan = cub::BlockScan<float, 128>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
  } storage;
  for (int first = 0; first < n; first += 512) {
    float items[4];
    Load(storage.load).Load(x + first, items, n - first, 0.f); // expect: cub-storage-reuse
    __syncthreads();
    Scan(storage.scan).InclusiveSum(items, items);
    x[first + threadIdx.x] = items[3];
  }
}

// An asynchronous copy tells of the block as a store does.
__global__ void staged(const float *x, float *out) { // expect-proved: a block of 512 threads
  __shared__ float cells[512];
  __pipeline_memcpy_async(&cells[threadIdx.x], x + threadIdx.x, sizeof(float));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  out[threadIdx.x] = cells[0];
}

// The first guess is too narrow for the tile. The better one is no evidence against its own race.
__global__ void transposeWithBias(const float *x, const float *bias, float *out) {
  __shared__ float tile[32][33], offsets[32];
  tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
  if (bias != nullptr) {
    if (threadIdx.y == 0) offsets[threadIdx.x] = bias[threadIdx.x];
    __syncthreads();
  }
  const float turned = tile[threadIdx.x][threadIdx.y]; // expect: shared-race
  out[threadIdx.y * 32 + threadIdx.x] = turned + (bias != nullptr ? offsets[threadIdx.y] : 0);
}

// A counted barrier asks for that many threads, though one warp fills the array.
__global__ void handOver(const int *x, int *out) {
  __shared__ int cells[32];
  if (threadIdx.x < 32) {
    asm volatile("bar.arrive 1, 64;");
    cells[threadIdx.x] = x[threadIdx.x];
  } else if (threadIdx.x < 64) {
    asm volatile("bar.sync 1, 64;");
    out[threadIdx.x] = cells[threadIdx.x % 32]; // expect: shared-race
  }
}

__global__ void globalIndex(float *x, int n) { // expect-proved: a block of 256 threads; gridDim.x <= 1
  __shared__ float cells[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cells[i] = x[i]; // expect: unguarded-size (note)
}

__global__ void neverHalved(int *out, unsigned width) {
  __shared__ int rounds;
  if (threadIdx.x == 0) rounds = 0;
  __syncthreads();
  for (bool done = false; !done;) { // expect: stuck-loop
    if (width / 2 == 0) {
      done = true;
      atomicAdd(&rounds, 1);
    }
  }
}

// A block of 64 has no race, but only because it skips the step that is there for larger ones.
__global__ void foldBySize(float *x) {
  __shared__ float cells[256];
  cells[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (blockDim.x >= 256 && threadIdx.x < 128) cells[threadIdx.x] += cells[threadIdx.x + 128];
  if (blockDim.x >= 128 && threadIdx.x < 64) cells[threadIdx.x] += cells[threadIdx.x + 64]; // expect: shared-race
  __syncthreads();
  x[threadIdx.x] = cells[threadIdx.x % 64];
}
