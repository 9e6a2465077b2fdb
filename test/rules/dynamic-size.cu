// missing-dynamic-size and dynamic-size-too-small. Each faulty launch is followed by a near miss.

template <class T> __device__ void mirror(T *data) {
  extern __shared__ __align__(16) char raw[];
  T *cells = reinterpret_cast<T *>(raw);
  const int rank = threadIdx.y * blockDim.x + threadIdx.x;
  cells[rank] = data[rank]; // expect-related
  __syncthreads();
  data[rank] = cells[blockDim.x * blockDim.y - 1 - rank];
}

__global__ void noSize(short *data) { mirror(data); }
__global__ void countsElements(float *data) { mirror(data); }
__global__ void countsOneRow(float *data) { mirror(data); }
__global__ void wrongType(double *data) { mirror(data); }
template <class T> __global__ void sized(T *data) { mirror(data); }

__global__ void optionalStaging(int *data, bool staged) {
  if (staged) mirror(data);
}

__global__ void oneCell(int *data) {
  extern __shared__ int flag[];
  if (threadIdx.x == 0) flag[0] = *data;
  __syncthreads();
  data[threadIdx.x] = flag[0];
}

void launch(short *s, float *f, double *d, int *i, int n) {
  const dim3 block(16, 8);
  noSize<<<1, block>>>(s); // expect: missing-dynamic-size (error)
  sized<<<1, block, 128 * sizeof(short)>>>(s);
  oneCell<<<1, 32, 0>>>(i); // expect: missing-dynamic-size
  optionalStaging<<<1, 32, 0>>>(i, false);
  countsElements<<<1, n, n>>>(f); // expect: dynamic-size-too-small
  sized<<<1, n, n * sizeof(float)>>>(f);
  countsOneRow<<<1, block, block.x * sizeof(float)>>>(f); // expect: dynamic-size-too-small (error)
  sized<<<1, block, block.x * block.y * sizeof(float)>>>(f);
  wrongType<<<1, 64, 64 * sizeof(float)>>>(d); // expect: dynamic-size-too-small
  sized<<<1, 64, 64 * sizeof(long double)>>>(d);
}
