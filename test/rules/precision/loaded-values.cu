// Faults that show only for some values of what all threads load alike.

// The count is divided into tiles, and only many tiles bring a second warp into the first step.
__global__ void firstStepOfMany(const int *partial, const size_t *elements, int *out) {
  __shared__ int sums[256];
  const size_t tiles = *elements / 256 + (*elements % 256 != 0);
  if (threadIdx.x < tiles) sums[threadIdx.x] = partial[threadIdx.x];
  for (unsigned half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half && threadIdx.x + half < tiles)
      sums[threadIdx.x] += sums[threadIdx.x + half]; // expect: shared-race
    __syncthreads();
  }
  if (threadIdx.x == 0 && tiles > 0) *out = sums[0];
}

// Only job 0 maps to itself, and takes the short way round the loop.
__global__ void skipsFixedPoint(int *queue, int *out, int rows, int jobs) {
  __shared__ int job;
  if (threadIdx.x == 0) job = atomicAdd(queue, 1);
  __syncthreads();
  while (job < jobs) {
    if (job * rows == job) {
      if (threadIdx.x == 0) job = atomicAdd(queue, 1); // expect: shared-race
      __syncthreads();
      continue;
    }
    out[job * blockDim.x + threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0) job = atomicAdd(queue, 1);
    __syncthreads();
  }
}

// A second trip needs some thread to raise one flag and none to raise the other.
__global__ void repeatsUnlessDone(volatile int *open, const int *partner) {
  __shared__ bool changed, done;
  if (threadIdx.x == 0) done = false;
  do {
    if (threadIdx.x == 0) changed = false; // expect: shared-race
    __syncthreads();
    const int mate = partner[threadIdx.x];
    for (int attempt = 0; attempt < 8; ++attempt) {
      if (open[threadIdx.x] > 0) {
        changed = true;
        if (mate >= 0)
          open[mate] = 0;
        else
          done = true;
      }
    }
    __syncthreads();
  } while (changed && !done);
}

// A second trip needs both many elements and a width in one byte that is not 0.
__global__ void chunksByWidth(const unsigned char *width, const size_t *count, const int *in, int *out) {
  __shared__ int chunk[256];
  int sum = 0;
  const int end = min(int(*count / 1024), 4096 / *width);
  for (int start = 0; start <= end; start += 256) {
    chunk[threadIdx.x] = in[start + threadIdx.x]; // expect: shared-race
    __syncthreads();
    sum += chunk[255 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}

// Nothing is swapped unless the direction is 0 or 1, and the addresses depend on the length.
__global__ void lastSwap(int *keys, unsigned length, unsigned ascending) {
  __shared__ int sorted[256];
  sorted[threadIdx.x] = keys[threadIdx.x];
  sorted[threadIdx.x + 128] = keys[threadIdx.x + 128];
  for (unsigned stride = length / 2; stride > 0; stride /= 2) {
    __syncthreads();
    const unsigned low = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
    if ((sorted[low] > sorted[low + stride]) == ascending) {
      const int kept = sorted[low];
      sorted[low] = sorted[low + stride];
      sorted[low + stride] = kept;
    }
  }
  keys[threadIdx.x] = sorted[threadIdx.x]; // expect: shared-race
}

// The count lies in the upper half of a header word.
__global__ void countInHeader(const long long *packed, int *out) {
  __shared__ int tile[64];
  const int count = packed[0] >> 32;
  for (int start = 0; start + 64 <= count; start += 64) {
    tile[threadIdx.x] = packed[1 + start + threadIdx.x]; // expect: shared-race
    __syncthreads();
    out[start + threadIdx.x] = tile[63 - threadIdx.x];
  }
}

// The keys are sorted, so each run has one end, and the last thread closes the last run.
__global__ void runLengths(const unsigned *in, int *lengths) {
  __shared__ unsigned keys[128];
  __shared__ int starts[16];
  const int me = threadIdx.x;
  keys[me] = in[me] & 15;
  if (me < 16) starts[me] = lengths[me];
  __syncthreads();
  if (me > 0 && keys[me] != keys[me - 1]) starts[keys[me - 1]] = me - starts[keys[me - 1]];
  if (me == 127) starts[keys[127]] = 128 - starts[keys[127]];
  __syncthreads();
  if (me < 16) lengths[me] = starts[me];
}

// Nothing launches it. Its small array must not make the block too small for the large one. The
// test on the argument is what keeps the threads inside the small one, so that is the condition.
__global__ void smallTableLargeTree(const float *in, float *out, int entries) { // expect-proved: a block of 256 threads; entries <= 24; entries >= 1
  __shared__ float table[24];
  __shared__ float tree[256];
  if (threadIdx.x < entries) table[threadIdx.x] = in[threadIdx.x]; // expect: unguarded-size (note)
  __syncthreads();
  tree[threadIdx.x] = table[0];
  for (unsigned bit = 128; bit > 0; bit /= 2) {
    __syncthreads();
    const float sum = tree[threadIdx.x] + tree[threadIdx.x ^ bit];
    __syncthreads();
    tree[threadIdx.x] = sum;
  }
  out[threadIdx.x] = tree[threadIdx.x];
}

void launch(int *data, size_t *count, unsigned char *width, unsigned length, unsigned ascending) {
  if (length == 4 || length == 256) lastSwap<<<1, 128>>>(data, length, ascending);
  countInHeader<<<1, 64>>>((long long *)count, data);
  runLengths<<<1, 128>>>((unsigned *)count, data);
  firstStepOfMany<<<1, 256>>>(data, count, data);
  skipsFixedPoint<<<4, 64>>>(data, data, 7, 100);
  repeatsUnlessDone<<<1, 256>>>(data, data);
  chunksByWidth<<<1, 256>>>(width, count, data, data);
}
