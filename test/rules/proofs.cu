// What is proved, and what each proof requires.
#include <cassert>

__global__ void fixedShape(int *x) { // expect-proved
  __shared__ int s[64];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = s[63 - threadIdx.x];
}
void runFixedShape(int *x) { fixedShape<<<1, 64>>>(x); }

__global__ void anyBlock(float *x) { // expect-proved
  extern __shared__ float partial[];
  partial[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  x[0] = partial[0];
}
void runAnyBlock(float *x, int threads) { anyBlock<<<1, threads, threads * sizeof(float)>>>(x); }

__global__ void twoBuffers(float *x, int tiles) { // expect-proved
  __shared__ float tile[2][128];
  int front = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[front][threadIdx.x] = x[t * 128 + threadIdx.x];
    __syncthreads();
    x[t * 128 + threadIdx.x] = tile[front][127 - threadIdx.x];
    front = 1 - front;
  }
}
void runTwoBuffers(float *x, int tiles) { twoBuffers<<<1, 128>>>(x, tiles); }

template <int Room> __device__ void reverseRow(float *x, int n) {
  __shared__ float row[Room];
  for (int i = threadIdx.x; i < n; i += blockDim.x) row[i] = x[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = row[n - 1 - i];
}

__global__ void guarded(float *x, int n) { reverseRow<1000>(x, n); } // expect-proved
void runGuarded(float *x, int n) {
  if (n <= 1000) guarded<<<1, 256>>>(x, n);
}

__global__ void asserted(float *x, int n) { // expect-proved
  assert(n <= 900);
  reverseRow<900>(x, n);
}
void runAsserted(float *x, int n) { asserted<<<1, 256>>>(x, n); }

__global__ void unguarded(float *x, int n) { reverseRow<800>(x, n); } // expect-proved: n <= 800
void runUnguarded(float *x, int n) { unguarded<<<1, 256>>>(x, n); } // expect: unguarded-size (note)

__global__ void neverLaunched(int *x) { // expect-proved: a block of 96 threads
  __shared__ int s[96];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = s[95 - threadIdx.x];
}

__global__ void labels(const int *label, int *out) { // expect-proved: indexes from data within the 256 bytes of 'bins'
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[label[threadIdx.x]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
void runLabels(const int *label, int *out) { labels<<<1, 64>>>(label, out); }

// A loaded length may be anything, which is no sign that a long one is meant.
__global__ void loadedLength(const int *length, float *x) {
  __shared__ float s[64];
  const int count = length[0] > 64 ? length[0] : 64;
  for (int i = threadIdx.x; i < count; i += blockDim.x) s[i] = x[i];
  __syncthreads();
  x[threadIdx.x] = s[63 - threadIdx.x];
}
void runLoadedLength(const int *length, float *x) { loadedLength<<<1, 64>>>(length, x); } // expect: unguarded-size (note)

// Whatever the call leaves in `slot` decides the address, so one run is no proof.
__device__ void choose(int *slot);
__global__ void chosenElsewhere(int *x) { // expect-partial
  __shared__ int s[64];
  int slot = threadIdx.x;
  s[threadIdx.x] = 0;
  __syncthreads();
  choose(&slot);
  x[threadIdx.x] = s[slot];
}
void runChosenElsewhere(int *x) { chosenElsewhere<<<1, 64>>>(x); }

// Nothing ran, so nothing was checked.
__global__ void alwaysFails(int *x) { // expect-partial
  __shared__ int s[64];
  assert(blockDim.x == 32);
  s[threadIdx.x] = x[threadIdx.x];
  x[0] = s[threadIdx.x];
}
void runAlwaysFails(int *x) { alwaysFails<<<1, 64>>>(x); }

// A guessed shape that leaves cells unwritten is the wrong guess.
__global__ void wideTile(float *x, int tiles) {
  __shared__ float tile[32][32];
  float sum = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.y][threadIdx.x] = x[t * 1024 + threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += tile[threadIdx.y][k] * tile[k][threadIdx.x];
    __syncthreads();
  }
  x[threadIdx.y * 32 + threadIdx.x] = sum;
}

// A tree that needs a power of two says so, whichever size is the largest.
__global__ void tree(float *x) { // expect-proved: threads a power of two
  extern __shared__ float partial[];
  partial[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    if (threadIdx.x % (2 * stride) == 0) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  x[0] = partial[0];
}
void runTree(float *x, int threads) { tree<<<1, threads, threads * sizeof(float)>>>(x); } // expect: unguarded-size (note)

// The guard admits five sizes, and each is proved on its own.
__global__ void scanTree(unsigned *x, unsigned size) { // expect-proved
  __shared__ unsigned s[2 * 256];
  unsigned at = 2 * threadIdx.x - (threadIdx.x & (size - 1));
  s[at] = 0;
  at += size;
  s[at] = x[threadIdx.x];
  for (unsigned offset = 1; offset < size; offset <<= 1) {
    __syncthreads();
    const unsigned sum = s[at] + s[at - offset];
    __syncthreads();
    s[at] = sum;
  }
  x[threadIdx.x] = s[at];
}
void runScanTree(unsigned *x, unsigned size) {
  if (size >= 16 && size <= 256 && (size & (size - 1)) == 0) scanTree<<<1, 256>>>(x, size);
}

// A thread's own read, in the trip before, comes before its copy.
__global__ void refill(float *x, int tiles) { // expect-proved
  __shared__ float own[64];
  for (int t = 0; t < tiles; ++t) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(static_cast<unsigned>(
                     __cvta_generic_to_shared(&own[threadIdx.x]))),
                 "l"(x + t * 64 + threadIdx.x));
    asm volatile("cp.async.commit_group;");
    asm volatile("cp.async.wait_group 0;");
    x[t * 64 + threadIdx.x] = own[threadIdx.x] + 1;
  }
}
void runRefill(float *x, int tiles) { refill<<<1, 64>>>(x, tiles); }

// Every power of two has its case, so the launch under `default` never happens.
int exponentFor(int n);
template <int Threads> __global__ void mirrorBlock(int *x) { // expect-proved
  __shared__ int s[Threads];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = s[Threads - 1 - threadIdx.x];
}
void runMirrorBlock(int *x, int n) {
  const int threads = max(min(1 << exponentFor(n), 128), 32);
  switch (threads) {
  case 128: mirrorBlock<128><<<1, threads>>>(x); break;
  case 64: mirrorBlock<64><<<1, threads>>>(x); break;
  case 32: mirrorBlock<32><<<1, threads>>>(x); break;
  default: mirrorBlock<64><<<1, threads>>>(x);
  }
}
