// Each faulty kernel is followed by a near miss.

template <class T> __global__ void readsAllWarpSlots(const T *in, T *out) {
  __shared__ T partial[32];
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) out[threadIdx.x] = partial[threadIdx.x]; // expect: uninitialized-read (error)
}

template <class T> __global__ void discardsUnusedSlots(const T *in, T *out) {
  __shared__ T partial[32];
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = in[threadIdx.x];
  __syncthreads();
  const T value = partial[threadIdx.x % 32];
  out[threadIdx.x] = threadIdx.x < blockDim.x / 32 ? value : T(0);
}

__global__ void haloNotLoaded(const float *in, float *out) {
  __shared__ float tile[8][18];
  tile[threadIdx.y][threadIdx.x + 1] = in[threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.y][threadIdx.x]; // expect: uninitialized-read
}

__global__ void haloLoaded(const float *in, float *out) {
  __shared__ float tile[8][18];
  tile[threadIdx.y][threadIdx.x + 1] = in[threadIdx.y * 16 + threadIdx.x];
  if (threadIdx.x == 0) tile[threadIdx.y][0] = 0;
  __syncthreads();
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}

__global__ void counterNotCleared(int *out) {
  __shared__ int count;
  atomicAdd(&count, 1); // expect: uninitialized-read
  __syncthreads();
  *out = count;
}

__global__ void counterCleared(int *out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  __syncthreads();
  *out = count;
}

void launch(int *i, float *f) {
  readsAllWarpSlots<<<1, 128>>>(i, i);
  readsAllWarpSlots<<<1, 256>>>(f, f);
  discardsUnusedSlots<<<1, 128>>>(i, i);
  haloNotLoaded<<<1, dim3(16, 8)>>>(f, f);
  haloLoaded<<<1, dim3(16, 8)>>>(f, f);
  counterNotCleared<<<1, 64>>>(i);
  counterCleared<<<1, 64>>>(i);
}
