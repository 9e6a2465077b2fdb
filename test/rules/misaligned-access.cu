// Each faulty kernel is followed by a near miss.

template <class T> __device__ void stageAfterFlags(T *data, int flags) {
  extern __shared__ char raw[];
  T *cells = reinterpret_cast<T *>(raw + flags);
  cells[threadIdx.x] = data[threadIdx.x]; // expect: misaligned-access (error)
  data[threadIdx.x + 32] = cells[threadIdx.x]; // expect-related
}

__global__ void afterSixBytes(int *data) { stageAfterFlags(data, 6); }

__global__ void shortsAfterSixBytes(short *data) { stageAfterFlags(data, 6); }

__global__ void pairsInOddRows(int2 *data) {
  __shared__ __align__(8) int tile[4][17];
  reinterpret_cast<int2 *>(tile[threadIdx.y])[threadIdx.x] = data[threadIdx.x]; // expect: misaligned-access
}

__global__ void pairsInEvenRows(int2 *data) {
  __shared__ __align__(8) int tile[4][18];
  reinterpret_cast<int2 *>(tile[threadIdx.y])[threadIdx.x] = data[threadIdx.x];
}

__global__ void baseNotPromised(double *data) {
  __shared__ char bytes[256];
  reinterpret_cast<double *>(bytes)[threadIdx.x] = data[threadIdx.x]; // expect: misaligned-access (note)
}

__global__ void basePromised(double *data) {
  __shared__ __align__(8) char bytes[256];
  reinterpret_cast<double *>(bytes)[threadIdx.x] = data[threadIdx.x];
}

void launch(int *i, short *s, int2 *p, double *d) {
  afterSixBytes<<<1, 32, 256>>>(i);
  shortsAfterSixBytes<<<1, 32, 256>>>(s);
  pairsInOddRows<<<1, dim3(8, 4)>>>(p);
  pairsInEvenRows<<<1, dim3(8, 4)>>>(p);
  baseNotPromised<<<1, 32>>>(d);
  basePromised<<<1, 32>>>(d);
}
