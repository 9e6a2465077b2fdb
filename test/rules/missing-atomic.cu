// Each faulty kernel is followed by a near miss.

__global__ void histogram(const unsigned char *in, unsigned *out) {
  __shared__ unsigned bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  bins[in[threadIdx.x]]++; // expect: missing-atomic
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void privateHistograms(const unsigned char *in, unsigned *out) {
  __shared__ unsigned bins[4 * 256];
  for (int bin = 0; bin < 4; ++bin) bins[bin * 256 + threadIdx.x] = 0;
  bins[(in[threadIdx.x] & 3) * 256 + threadIdx.x]++;
  out[threadIdx.x] = bins[threadIdx.x];
}

template <class T> __device__ void raise(T &peak, T value) {
  const T old = peak;
  peak = old > value ? old : value; // expect: missing-atomic (error)
}

template <class T> __global__ void rowPeaks(const T *in, T *out) {
  __shared__ T peaks[8];
  if (threadIdx.x == 0) peaks[threadIdx.y] = 0;
  __syncthreads();
  raise(peaks[threadIdx.y], in[threadIdx.y * 16 + threadIdx.x]); // expect-related
  __syncthreads();
  out[threadIdx.y] = peaks[threadIdx.y];
}

__global__ void atomicRowPeaks(const int *in, int *out) {
  __shared__ int peaks[8];
  if (threadIdx.x == 0) peaks[threadIdx.y] = 0;
  __syncthreads();
  atomicMax(&peaks[threadIdx.y], in[threadIdx.y * 16 + threadIdx.x]);
  __syncthreads();
  out[threadIdx.y] = peaks[threadIdx.y];
}

__global__ void warpLeadersAdd(const float *in, float *out) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  if (threadIdx.x % 32 == 0) total += in[threadIdx.x]; // expect: missing-atomic
  __syncthreads();
  *out = total;
}

__global__ void warpLeadersTakeTurns(const float *in, float *out) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0;
  for (int warp = 0; warp < 4; ++warp) {
    __syncthreads();
    if (threadIdx.x == warp * 32) total += in[threadIdx.x];
  }
  __syncthreads();
  *out = total;
}

void launch(unsigned char *c, unsigned *u, int *i, float *f, double *d) {
  histogram<<<1, 256>>>(c, u);
  privateHistograms<<<1, 256>>>(c, u);
  rowPeaks<<<1, dim3(16, 8)>>>(i, i);
  rowPeaks<<<1, dim3(16, 8)>>>(d, d);
  atomicRowPeaks<<<1, dim3(16, 8)>>>(i, i);
  warpLeadersAdd<<<1, 128>>>(f, f);
  warpLeadersTakeTurns<<<1, 128>>>(f, f);
}
