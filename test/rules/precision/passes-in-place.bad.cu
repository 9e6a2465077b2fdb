// Both passes change cells that they have read, but they lack a barrier and not atomics.

__device__ void butterfly(float *cell, int step) {
  const float a = cell[0], b = cell[step], c = cell[2 * step], d = cell[3 * step]; // expect: warp-race
  cell[0] = a + b + c + d;        // expect: warp-race
  cell[step] = a - b + c - d;     // expect: warp-race
  cell[2 * step] = a + b - c - d; // expect: warp-race
  cell[3 * step] = a - b - c + d; // expect: warp-race
}

__global__ void transform(float *data) {
  __shared__ float tile[16];
  for (int i = 0; i < 4; ++i) tile[4 * i + threadIdx.x] = data[4 * i + threadIdx.x];
  __syncwarp(0xf);
  butterfly(tile + 4 * threadIdx.x, 1);
  butterfly(tile + threadIdx.x, 4);
  for (int i = 0; i < 4; ++i) data[4 * i + threadIdx.x] = tile[4 * i + threadIdx.x];
}

void run(float *data) { transform<<<1, 4>>>(data); }
