// Each faulty kernel is followed by a near miss.

__global__ void leftOfFirst(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[int(threadIdx.x) - 1]; // expect: out-of-bounds (error)
}

__global__ void leftGuarded(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = threadIdx.x > 0 ? cells[threadIdx.x - 1] : 0;
}

__global__ void axesSwapped(short *data) {
  __shared__ short box[2][4][8];
  box[threadIdx.z][threadIdx.x][threadIdx.y] = data[threadIdx.x]; // expect: out-of-bounds
  __syncthreads();
  data[threadIdx.x] = box[0][0][0];
}

__global__ void flatIndex(short *data) {
  __shared__ short box[2][4][8];
  (&box[0][0][0])[(threadIdx.z * 4 + threadIdx.y) * 8 + threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = box[1][3][7];
}

template <int N> struct Queue {
  float items[N];
  float spare[64];
};

__global__ void intoNextMember(float *data) {
  __shared__ Queue<48> queue;
  queue.items[threadIdx.x] = data[threadIdx.x]; // expect: out-of-bounds
  data[threadIdx.x] = queue.items[threadIdx.x] + 1;
}

__global__ void withinMember(float *data) {
  __shared__ Queue<64> queue;
  queue.items[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = queue.items[threadIdx.x] + 1;
}

__global__ void maskTooWide(int *data) {
  __shared__ int table[48];
  if (threadIdx.x < 48) table[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = table[data[threadIdx.x] & 63]; // expect: out-of-bounds (warning)
}

__global__ void indexUnbounded(int *data) {
  __shared__ int table[48];
  if (threadIdx.x < 48) table[threadIdx.x] = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = table[data[threadIdx.x]];
}

void launch(int *i, short *s, float *f) {
  leftOfFirst<<<1, 64>>>(i);
  leftGuarded<<<1, 64>>>(i);
  axesSwapped<<<1, dim3(8, 4, 2)>>>(s);
  flatIndex<<<1, dim3(8, 4, 2)>>>(s);
  intoNextMember<<<1, 64>>>(f);
  withinMember<<<1, 64>>>(f);
  maskTooWide<<<1, 64>>>(i);
  indexUnbounded<<<1, 64>>>(i);
}
