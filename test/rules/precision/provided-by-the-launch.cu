// Faults that need a value which the launch itself provides for, beside those that need one which
// it may well not expect.

__global__ void countBytes(const unsigned char *text, int *counts) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += blockDim.x) counts[i] = bins[i]; // expect: uninitialized-read (warning)
}
void runCountBytes(const unsigned char *text, int *counts, int n) {
  countBytes<<<1, n < 4096 ? 64 : 256>>>(text, counts);
}

__global__ void doubleBuffered(float *x, int length) {
  __shared__ float halves[2][128];
  halves[0][threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  const int steps = (length + 127) / 128;
  float sum = 0;
  for (int step = 1; step < steps; ++step) {
    halves[step & 1][threadIdx.x] = x[step * 128 + threadIdx.x];
    sum += halves[(step - 1) & 1][127 - threadIdx.x];
    __syncthreads();
  }
  sum += halves[(steps - 1) & 1][127 - threadIdx.x];
  halves[0][threadIdx.x] = sum; // expect: shared-race (warning)
  __syncthreads();
  x[threadIdx.x] = halves[0][127 - threadIdx.x];
}
void runDoubleBuffered(float *x, int length) {
  if (length > 128) doubleBuffered<<<1, 128>>>(x, length);
}

__global__ void weightsAfterIds(double *x, int count) {
  extern __shared__ int ids[];
  double *weights = reinterpret_cast<double *>(ids + count);
  for (int i = threadIdx.x; i < count; i += blockDim.x) weights[i] = x[i]; // expect: misaligned-access (warning)
}
void runWeightsAfterIds(double *x, int count) {
  if (count > 0 && count <= 1024) weightsAfterIds<<<1, 128, count * 12>>>(x, count);
}

__global__ void rowsInPairs(const float2 *x, int width) {
  extern __shared__ float rows[];
  float2 *second = reinterpret_cast<float2 *>(rows + width);
  for (int i = threadIdx.x; i < width / 2; i += blockDim.x) second[i] = x[i];
}
void runRowsInPairs(const float2 *x, int width) {
  if (width > 1 && width <= 1024) rowsInPairs<<<1, 128, width * 8>>>(x, width); // expect: unguarded-size (note)
}
