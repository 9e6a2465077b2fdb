// A pointer that came from one array of a struct must not go on into the next.

struct alignas(8) Tiles {
  float a[64];
  float b[2][32];
  float last[4];
};

__device__ void clear(float *cells, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) cells[i] = 0;
}

__global__ void handedOver() {
  __shared__ Tiles tiles;
  clear(tiles.a, 65); // expect: array-argument
}

__global__ void steppedOver() {
  extern __shared__ Tiles dynamic[];
  float *cell = &dynamic->b[0][0] + threadIdx.x;
  for (int trip = 0; trip < 2; ++trip, cell += 34) {
    *cell = 0; // expect: out-of-bounds
  }
}

__global__ void flattenedOrReused() {
  __shared__ Tiles tiles;
  clear(&tiles.b[0][0], 64);
  __syncthreads();
  reinterpret_cast<double *>(tiles.a)[32 + threadIdx.x] = 1;
}

void run() {
  handedOver<<<1, 32>>>();
  steppedOver<<<1, 32, sizeof(Tiles)>>>();
  flattenedOrReused<<<1, 32>>>();
}
