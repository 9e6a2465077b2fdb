// A width that is divided by the vector's length is meant to be a multiple of it.
__global__ void twoRowsOfVectors(const float4 *a, const float4 *b, float4 *out, int width) {
  extern __shared__ float4 rows[];
  float4 *second = rows + width / 4;
  for (int i = threadIdx.x * 4; i < width; i += blockDim.x * 4) {
    rows[i / 4] = a[i / 4];
    second[i / 4] = b[i / 4];
  }
  __syncthreads();
  out[threadIdx.x] = second[0];
}

// These rows overlap whatever the width.
__global__ void secondRowTooEarly(const float4 *a, const float4 *b, float4 *out, int width) {
  extern __shared__ float4 rows[];
  float4 *second = rows + width / 8;
  for (int i = threadIdx.x * 4; i < width; i += blockDim.x * 4) {
    rows[i / 4] = a[i / 4];
    second[i / 4] = b[i / 4]; // expect: shared-race or warp-race
  }
  __syncthreads();
  out[threadIdx.x] = second[0];
}

// This one is written for any width, and its tail lands on the last whole vector.
__global__ void tailOneTooEarly(const float *in, float *out, int width) {
  extern __shared__ float cells[];
  const int whole = width / 4 * 4;
  for (int i = threadIdx.x; i < whole; i += blockDim.x) cells[i] = in[i];
  if (whole + threadIdx.x < width) cells[whole - 1 + threadIdx.x] = 0; // expect: warp-race or shared-race
  __syncthreads();
  out[threadIdx.x] = cells[0];
}

// Each thread has two channels, so a group has an even number, and the groups fit the block.
__global__ void lastPairOfGroup(const float *in, float *out, int channels, int groups) {
  __shared__ float totals[64];
  if (threadIdx.x * 2 % channels == channels - 2)
    totals[threadIdx.x * 2 / channels] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < groups) out[threadIdx.x] = totals[threadIdx.x * 16 / 15];
}

void launch(float4 *data, int width, int groups) {
  lastPairOfGroup<<<1, 60>>>(&data->x, &data->x, width, groups); // expect: unguarded-size
  twoRowsOfVectors<<<1, 64, 16 * width>>>(data, data + 4096, data, width); // expect: unguarded-size
  secondRowTooEarly<<<1, 64, 16 * width>>>(data, data + 4096, data, width); // expect: unguarded-size
  tailOneTooEarly<<<1, 64, 4 * width>>>(&data->x, &data->x, width); // expect: unguarded-size
}
