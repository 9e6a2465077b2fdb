// Each faulty kernel is followed by a near miss.

__global__ void transposeTile(const double *in, double *out) {
  __shared__ double tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x]; // expect-related
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y]; // expect: shared-race (error)
}

__global__ void ownCell(const double *in, double *out) {
  __shared__ double tile[16][17];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}

struct Pair {
  short key, value;
};

__device__ int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

__global__ void sameMember(const short *in, short *out) {
  __shared__ Pair pairs[128];
  pairs[rank()].key = in[rank()];
  out[rank()] = pairs[127 - rank()].key; // expect: shared-race
}

__global__ void otherMember(const short *in, short *out) {
  __shared__ Pair pairs[128];
  pairs[rank()].value = in[rank()];
  __syncthreads();
  pairs[rank()].key = in[rank() + 128];
  out[rank()] = pairs[127 - rank()].value;
}

template <class T, int N> __device__ T rotated(T (&ring)[N], T value) {
  ring[threadIdx.x] = value; // expect: shared-race
  __syncthreads();
  return ring[(threadIdx.x + 32) % N];
}

template <class T, int N> __global__ void rotateTwice(T *data) {
  __shared__ T ring[N];
  const T once = rotated(ring, data[threadIdx.x]); // expect-related
  data[threadIdx.x] = rotated(ring, once);         // expect-related
}

template <class T, int N> __global__ void rotateThroughTwoRings(T *data) {
  __shared__ T first[N], second[N];
  data[threadIdx.x] = rotated(second, rotated(first, data[threadIdx.x]));
}

__global__ void everyThreadStoresItsOwn(const int *in, int *out) {
  __shared__ int scale;
  scale = in[threadIdx.x]; // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = scale;
}

__global__ void everyThreadStoresTheSame(const int *in, int *out) {
  __shared__ int scale;
  scale = in[blockIdx.x];
  __syncthreads();
  out[threadIdx.x] = scale;
}

__global__ void fenceIsNoBarrier(int *data) {
  __shared__ volatile int total;
  if (threadIdx.x == 0) total = data[0];
  __threadfence_block();
  if (threadIdx.x == 40) data[1] = total; // expect: shared-race
}

__global__ void countingBarrier(int *data) {
  __shared__ int total;
  if (threadIdx.x == 0) total = data[0];
  const int votes = __syncthreads_count(data[threadIdx.x] > 0);
  if (threadIdx.x == 40) data[1] = total + votes;
}

__global__ void neverLaunched(int *data) {
  __shared__ int cells[256];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x]; // expect: shared-race (warning)
}

__global__ void neverLaunchedButRight(int *data) {
  __shared__ int cells[256];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x];
}

void launch(double *d, short *s, int *i, float *f) {
  transposeTile<<<1, dim3(16, 16)>>>(d, d);
  ownCell<<<1, dim3(16, 16)>>>(d, d);
  sameMember<<<1, dim3(8, 4, 4)>>>(s, s);
  otherMember<<<1, dim3(8, 4, 4)>>>(s, s);
  rotateTwice<float, 64><<<1, 64>>>(f);
  rotateTwice<double, 128><<<1, 128>>>(d);
  rotateThroughTwoRings<float, 64><<<1, 64>>>(f);
  everyThreadStoresItsOwn<<<2, 64>>>(i, i);
  everyThreadStoresTheSame<<<2, 64>>>(i, i);
  fenceIsNoBarrier<<<1, 64>>>(i);
  countingBarrier<<<1, 64>>>(i);
}

// Reads that no store can meet are put aside until the next barrier, but not forgotten before it.
__global__ void storeAfterManyReads(float *x) {
  __shared__ float tile[128];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 1; i < 64; ++i) sum += tile[(threadIdx.x + i) % 128];
  tile[threadIdx.x] = sum; // expect: shared-race
}
void runStoreAfterManyReads(float *x) { storeAfterManyReads<<<1, 128>>>(x); }
