// The loop's barriers order the two stores, unless it has no trip. That takes an input, so this is
// no error.
__global__ void reuse(const float *in, float *out, int count) {
  __shared__ float cells[64];
  cells[threadIdx.x] = in[threadIdx.x];
  float sum = 0;
  for (int base = 0; base < count - 63; base += 64) {
    __syncthreads();
    sum += cells[63 - threadIdx.x] * in[base + threadIdx.x];
    __syncthreads();
  }
  cells[63 - threadIdx.x] = sum + threadIdx.x; // expect: shared-race (warning)
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x];
}

void launch(const float *in, float *out, int count) {
  if (count > 0) reuse<<<1, 64>>>(in, out, count);
}
