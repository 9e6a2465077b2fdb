// Each faulty kernel is followed by a near miss.

__global__ void keysAndValues(const int *in, float *out) {
  extern __shared__ int keys[];      // expect-related
  extern __shared__ float weights[]; // expect: extern-alias (error)
  const int rank = threadIdx.y * blockDim.x + threadIdx.x;
  keys[rank] = in[rank];
  weights[rank] = out[rank];
  __syncthreads();
  out[rank] = keys[63 - rank] * weights[rank];
}

__global__ void separatedByOffset(const int *in, float *out) {
  extern __shared__ int keys[];
  extern __shared__ float weights[];
  const int rank = threadIdx.y * blockDim.x + threadIdx.x;
  keys[rank] = in[rank];
  weights[64 + rank] = out[rank];
  __syncthreads();
  out[rank] = keys[63 - rank] * weights[64 + rank];
}

__device__ double mirrored(double value) {
  extern __shared__ double scratch[]; // expect-related
  __syncthreads();
  scratch[threadIdx.x] = value;
  __syncthreads();
  return scratch[blockDim.x - 1 - threadIdx.x];
}

__global__ void helperTakesTheSameBytes(double *data) {
  extern __shared__ double kept[]; // expect: extern-alias
  kept[threadIdx.x] = data[threadIdx.x];
  const double other = mirrored(data[64 + threadIdx.x]);
  data[threadIdx.x] = kept[threadIdx.x] + other;
}

__global__ void separatedInTime(double *data) {
  extern __shared__ double early[];
  early[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = mirrored(early[threadIdx.x ^ 1]);
}

void launch(int *i, float *f, double *d) {
  keysAndValues<<<1, dim3(8, 8), 512>>>(i, f);
  separatedByOffset<<<1, dim3(8, 8), 512>>>(i, f);
  helperTakesTheSameBytes<<<1, 64, 1024>>>(d);
  separatedInTime<<<1, 64, 512>>>(d);
}
