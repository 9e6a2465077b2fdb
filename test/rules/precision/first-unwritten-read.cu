// A sum that takes in many unwritten cells is reported where that begins.

__global__ void sumBoth(const float *in, float *out) {
  __shared__ float sums[2 * 64];
  sums[threadIdx.x] = 0;
  for (int half = 0; half < 2 && threadIdx.x == 0; ++half)
    sums[64 * half] += in[half]; // expect: uninitialized-read
  __syncthreads();
  if (threadIdx.x == 0) {
    float total = sums[64];
    for (int i = 65; i < 128; ++i) total += sums[i];
    *out = total;
  }
}

void run(const float *in, float *out) { sumBoth<<<1, 64>>>(in, out); }
