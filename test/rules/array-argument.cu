// Each faulty kernel is followed by a near miss.

template <class T> __device__ void put(T *cells, int index) {
  cells[index] = T(); // expect-related
}

template <class T> __device__ void clear(T *cells, int count) {
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < count; i += blockDim.x * blockDim.y)
    put(cells, i);
}

__global__ void clearsTooMany(double *out) {
  __shared__ double cells[100];
  clear(cells, 128); // expect: array-argument (error)
  __syncthreads();
  *out = cells[0];
}

__global__ void clearsAllRowsAsOne(double *out) {
  __shared__ double cells[4][32];
  clear(&cells[0][0], 128);
  __syncthreads();
  *out = cells[3][31];
}

template <class T> __device__ int lengthOf(const T *cells) {
  return sizeof(cells) / sizeof(T); // expect-related
}

template <class T> __device__ int forwardsLength(const T *cells) { return lengthOf(cells); }

__global__ void measuresThroughTwoCalls(int *out) {
  __shared__ short cells[2][64];
  *out = forwardsLength(cells[1]); // expect: array-argument
}

template <class T, int N> __device__ int lengthByReference(const T (&cells)[N]) {
  return sizeof(cells) / sizeof(T);
}

__global__ void measuresByReference(int *out) {
  __shared__ short cells[64];
  *out = lengthByReference(cells);
}

__device__ int bytesOf(const float row[16]) { return sizeof(row); }

template <int N> __global__ void neverInstantiated(int *out) {
  __shared__ float cells[N];
  *out = bytesOf(cells); // expect: array-argument
}

__device__ int elementBytes(const float row[16]) { return sizeof(row[0]) + sizeof(*row); }

__global__ void measuresAnElement(int *out) {
  __shared__ float cells[16];
  *out = elementBytes(cells);
}

// Its array is not shared, so it is not this tool's business.
__global__ void measuresALocalArray(int *out) {
  const float cells[16] = {};
  *out = bytesOf(cells);
}

void launch(double *d, int *i) {
  clearsTooMany<<<1, dim3(16, 4)>>>(d);
  clearsAllRowsAsOne<<<1, dim3(16, 4)>>>(d);
  measuresThroughTwoCalls<<<1, 1>>>(i);
}
