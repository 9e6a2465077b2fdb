// The size is right for 32 lanes alone, and their number comes from code that is out of sight.

struct Device { int lanes; };
const Device &device();

__global__ void rows(float *data, int n) {
  extern __shared__ float tile[];
  const int warp = (threadIdx.y * blockDim.x + threadIdx.x) / 32, lane = (threadIdx.y * blockDim.x + threadIdx.x) % 32;
  for (int i = 0; i < n; ++i) tile[warp * 36 + lane + (i > 0 && lane == 23 && warp == 7 ? 12 : 0)] = data[i];
}

void run(float *data, int n) {
  const int lanes = device().lanes;
  if (8 * lanes > 256 || lanes < 31) return;
  rows<<<1, dim3(lanes, 8), 8 * (lanes + 4) * sizeof(float)>>>(data, n);
}
