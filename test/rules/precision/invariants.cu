// Kernels that rely on facts about their input which the source does not state.

// Each run of sorted keys has one first element.
__global__ void runLengths(const int *keys, int *out) {
  __shared__ int sorted[65], starts[16];
  sorted[threadIdx.x + 1] = keys[threadIdx.x] & 15;
  if (threadIdx.x == 0) sorted[0] = 16;
  if (threadIdx.x < 16) starts[threadIdx.x] = 0;
  __syncthreads();
  if (sorted[threadIdx.x + 1] != sorted[threadIdx.x]) starts[sorted[threadIdx.x + 1]] += threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = starts[threadIdx.x % 16];
}

// But many threads may see the start of a run.
__global__ void countRuns(const int *keys, int *out) {
  __shared__ int sorted[65], runs;
  sorted[threadIdx.x + 1] = keys[threadIdx.x];
  if (threadIdx.x == 0) sorted[0] = runs = 0;
  __syncthreads();
  if (sorted[threadIdx.x + 1] != sorted[threadIdx.x]) ++runs; // expect: missing-atomic
  __syncthreads();
  out[threadIdx.x] = runs;
}

// The bins and the staged indexes share one buffer, and an index stays within the bins.
__global__ void binRows(const int *rows, int *out) {
  __shared__ int buffer[1024];
  int *bins = buffer, *staged = buffer + 256;
  bins[threadIdx.x] = 0;
  for (int i = threadIdx.x; i < 768; i += 256) staged[i] = rows[i];
  __syncthreads();
  for (int i = threadIdx.x / 32; i < 768; i += 8) atomicAdd(&bins[staged[i] * 32 + threadIdx.x % 32], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

// The pitch is the block's width, which no launch in sight tells.
__global__ void smoothRows(float *image, int pitch) { // expect-partial
  extern __shared__ float rows[];
  rows[threadIdx.y * pitch + threadIdx.x] = image[threadIdx.y * pitch + threadIdx.x];
  __syncthreads();
  image[threadIdx.y * pitch + threadIdx.x] = rows[threadIdx.y * pitch + pitch - 1 - threadIdx.x];
}

// The search ends because the keys are sorted and hold the value.
__global__ void locate(const int *keys, const int *wanted, int *out) {
  __shared__ int sorted[64];
  sorted[threadIdx.x] = keys[threadIdx.x];
  __syncthreads();
  int at = 32;
  for (int step = 16; sorted[at] != wanted[threadIdx.x]; step /= 2)
    at += sorted[at] < wanted[threadIdx.x] ? step : -step;
  out[threadIdx.x] = at;
}

void launch(int *ints) {
  runLengths<<<1, 64>>>(ints, ints);
  countRuns<<<1, 64>>>(ints, ints);
  binRows<<<1, 256>>>(ints, ints);
  locate<<<1, 64>>>(ints, ints, ints);
}

// `levels` is the logarithm of the size, so the stride never overflows.
__global__ void sweepUp(int *out, int levels) {
  __shared__ int tree[128];
  tree[threadIdx.x] = tree[threadIdx.x + 64] = out[threadIdx.x];
  unsigned stride = 1;
  for (int level = 0; level < levels; ++level, stride *= 2) {
    __syncthreads();
    const unsigned at = (threadIdx.x + 1) * 2 * stride;
    if (at <= 128 && threadIdx.x < 64) tree[(at - 1) % 128] += 1;
  }
}

// Each key's rank in the other list, plus its own index, is a place of its own.
__global__ void mergeByRank(const int *a, const int *b, const int *lengths, int *out) {
  __shared__ int merged[256];
  int rank = 0;
  for (int step = 32; step > 0; step /= 2) {
    const int next = min(rank + step, lengths[0]);
    if (b[next - 1] < a[threadIdx.x]) rank = next;
  }
  merged[rank + threadIdx.x] = a[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = merged[threadIdx.x];
}

void launchMore(int *ints, int levels) {
  sweepUp<<<1, 64>>>(ints, levels); // expect: unguarded-size
  mergeByRank<<<1, 64>>>(ints, ints + 64, ints + 128, ints);
}

// The loaded length is a power of two, so the butterfly stays within the thread's own slice.
__global__ void transformSlices(float *values, const unsigned *lengths) { // expect-partial
  extern __shared__ float slices[];
  const unsigned length = lengths[blockIdx.x];
  float *mine = slices + threadIdx.x * length;
  for (unsigned i = 0; i < length; ++i) mine[i] = values[i];
  for (unsigned i = 0; i < length; i += 2) mine[i + 1] += mine[i];
  values[threadIdx.x] = mine[0] + (values[0] > 0 ? mine[1] : 0);
}
