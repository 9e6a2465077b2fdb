// Each faulty kernel is followed by a near miss.

template <class T> struct View {
  T *first;
  int count;
};

template <class T> __device__ void describe(View<T> &view, T *first) {
  view.first = first; // expect: pointer-escape (error)
  view.count = 8;
}

__global__ void viewInGlobalMemory(View<float> *views) {
  __shared__ float rows[4][8];
  if (threadIdx.x == 0) describe(views[threadIdx.y], rows[threadIdx.y]); // expect-related
}

__global__ void viewInSharedMemory(float *out) {
  __shared__ float rows[4][8];
  __shared__ View<float> views[4];
  rows[threadIdx.y][threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 0) describe(views[threadIdx.y], rows[threadIdx.y]);
  __syncthreads();
  out[threadIdx.x] = views[threadIdx.y].first[0];
}

__global__ void storesDynamicAddress(int **slots) {
  extern __shared__ int cells[];
  slots[threadIdx.x] = cells + threadIdx.x; // expect: pointer-escape
}

__global__ void storesOffset(long *slots) {
  extern __shared__ int cells[];
  int *mine = cells + threadIdx.x;
  slots[threadIdx.x] = mine - cells;
}

void launch(View<float> *v, float *f, int **p, long *l) {
  viewInGlobalMemory<<<1, dim3(8, 4)>>>(v);
  viewInSharedMemory<<<1, dim3(8, 4)>>>(f);
  storesDynamicAddress<<<1, 32, 128>>>(p);
  storesOffset<<<1, 32, 128>>>(l);
}
