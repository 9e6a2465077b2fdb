// The host's radius is unknown, and only a small one keeps the halo inside the tile.
template <bool Waits> __global__ void blur(const float *in, float *out, int radius) {
  __shared__ float tile[24 * 24];
  const int pitch = 16 + 2 * radius;
  for (int y = threadIdx.y; y < pitch; y += 16)
    for (int x = threadIdx.x; x < pitch; x += 16) tile[y * pitch + x] = in[y * 4096 + x];
  if (Waits) __syncthreads();
  const int centre = (threadIdx.y + radius) * pitch + threadIdx.x + radius;
  out[threadIdx.y * 16 + threadIdx.x] = tile[centre + radius * pitch]; // expect: shared-race
}

// Here a small pitch fits the array too, but makes the rows overlap.
__global__ void ownCellOnly(const float *in, float *out, int pitch) {
  __shared__ float tile[16 * 17];
  tile[threadIdx.y * pitch + threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.y * pitch + threadIdx.x];
}

void launch(float *data, int size) {
  blur<true><<<1, dim3(16, 16)>>>(data, data + 65536, size); // expect: unguarded-size
  blur<false><<<1, dim3(16, 16)>>>(data, data + 65536, size);
  ownCellOnly<<<1, dim3(16, 16)>>>(data, data + 65536, size); // expect: unguarded-size
}
