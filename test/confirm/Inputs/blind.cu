// Faults that compute-sanitizer cannot see. With FIXED, the controls.
#ifdef FIXED
#define UNLESS_FIXED(bad, good) good
#else
#define UNLESS_FIXED(bad, good) bad
#endif

__global__ void intoNeighbour(int *out) {
  __shared__ int before[64], cells[UNLESS_FIXED(60, 64)], behind[64];
  before[threadIdx.x] = behind[threadIdx.x] = out[threadIdx.x];
  cells[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = before[63 - threadIdx.x] + cells[threadIdx.x / 2] + behind[63 - threadIdx.x];
}

__global__ void unwritten(float *out) {
  __shared__ float cells[64];
  if (threadIdx.x < UNLESS_FIXED(48, 64)) cells[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = cells[63 - threadIdx.x];
}

__global__ void clearBesideAtomic(int *out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  UNLESS_FIXED(, __syncthreads());
  atomicAdd(&total, out[threadIdx.x]);
  __syncthreads();
  out[threadIdx.x] = total;
}

__global__ void skipBarrier(int *out) {
  __shared__ int cells[64];
#ifdef FIXED
  if (threadIdx.x >= 32) {
    return;
  }
#endif
  if (threadIdx.x < 32) {
    cells[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = cells[31 - threadIdx.x];
  }
}

__global__ void twoExternArrays(int *out) {
  extern __shared__ int first[];
  extern __shared__ int second[];
  const int gap = UNLESS_FIXED(0, 64);
  first[threadIdx.x] = 3 * threadIdx.x;
  second[gap + threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = first[63 - threadIdx.x] - second[gap + 63 - threadIdx.x];
}

void run(int *numbers, float *floats) {
  intoNeighbour<<<1, 64>>>(numbers);
  unwritten<<<1, 64>>>(floats);
  clearBesideAtomic<<<1, 64>>>(numbers);
  skipBarrier<<<1, 64>>>(numbers);
  twoExternArrays<<<1, 64, 128 * sizeof(int)>>>(numbers);
}
