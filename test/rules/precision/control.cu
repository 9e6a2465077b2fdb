// No launch is in sight, and the flat index is right only for some shapes.
__global__ void flatIndex(int *out) {
  __shared__ int cells[512];
  const int flat = threadIdx.y * 8 + threadIdx.x;
  cells[flat] = out[threadIdx.y * blockDim.x + threadIdx.x];
  __syncthreads();
  out[flat] = cells[flat ^ 1];
}

// This one races under every shape.
__global__ void flatIndexNoBarrier(int *out) {
  __shared__ int cells[1024];
  const int flat = threadIdx.y * blockDim.x + threadIdx.x;
  cells[flat] = out[flat];
  out[flat] = cells[flat ^ 32]; // expect: shared-race
}

// The exit test does not move in each trip, so the loop has no bound in sight.
__global__ void persistent(float *out) {
  __shared__ float tile[256];
  for (unsigned position = blockIdx.x; position / 4096 * 4 < 4000; ++position) {
    tile[threadIdx.x] = out[position + threadIdx.x];
    __syncthreads();
    out[position + threadIdx.x] = tile[255 - threadIdx.x];
    __syncthreads();
  }
}

// Only the last threads of the last block take the second side.
__global__ void padTail(const float *in, float *out, int n) {
  __shared__ float tile[64];
  const int i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) tile[threadIdx.x] = in[i];
  else tile[threadIdx.x ^ 32] = 0; // expect: shared-race
  __syncthreads();
  out[i] = tile[threadIdx.x]; // expect: uninitialized-read
}

// The race has nothing to do with the barrier that some threads skip.
__global__ void twoFaults(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = cells[threadIdx.x ^ 32]; // expect: shared-race
  if (threadIdx.x < 32) __syncthreads();      // expect: divergent-barrier
}

void launch(float *floats, int *ints, int n) {
  persistent<<<1, 256>>>(floats);
  padTail<<<(n + 63) / 64, 64>>>(floats, floats, n);
  twoFaults<<<1, 64>>>(ints);
}

// Every lane ends with the same maximum, also when trips of the long loop are skipped.
__global__ void __launch_bounds__(64) bestScore(const float *in, float *out) {
  __shared__ float keys[64], best[2];
  keys[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float scores[128];
  for (int j = 0; j < 128; ++j) {
    scores[j] = keys[(threadIdx.x + j) % 64];
    for (int distance = 16; distance > 0; distance /= 2)
      scores[j] += __shfl_xor_sync(~0u, scores[j], distance);
  }
  best[threadIdx.x / 32] = fmaxf(scores[50], scores[127]);
  __syncthreads();
  out[threadIdx.x] = best[0] + best[1];
}

// With 128 threads the first step would be safe, but only by reading cells that nobody wrote.
__global__ void largest(const float *in, float *out) {
  __shared__ float best[256];
  best[threadIdx.x] = in[threadIdx.x];
  for (int half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half && best[threadIdx.x + half] > best[threadIdx.x]) // expect: shared-race
      best[threadIdx.x] = best[threadIdx.x + half];
    __syncthreads();
  }
  out[threadIdx.x] = best[0];
}

// With one column, each thread would read back its own cell.
__global__ void regroup(float *values, int rows, int columns) {
  __shared__ float cells[128];
  cells[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = cells[threadIdx.x % rows * columns + threadIdx.x / rows]; // expect: shared-race
}

void launchRegroup(float *values, int rows) {
  if (128 % rows == 0) regroup<<<1, 128>>>(values, rows, 128 / rows);
}
