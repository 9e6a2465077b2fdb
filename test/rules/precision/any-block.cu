// A block of one thread has no race, which does not make the race a matter of sizes.
__global__ void broadcast(float *x) {
  __shared__ float first[1024];
  first[threadIdx.x] = x[threadIdx.x];
  x[threadIdx.x] /= first[0]; // expect: shared-race (warning)
}
void runBroadcast(float *x, int threads) { broadcast<<<1, threads>>>(x); }

// Only the first of two sections is cleared, whichever read gets to the second first.
__global__ void twoSums(const float *x, float *out, int n) {
  __shared__ float sums[128];
  sums[threadIdx.x] = 0;
  for (int i = threadIdx.x; i < n; i += 64) {
    sums[threadIdx.x] += x[i];
    sums[threadIdx.x + 64] += x[i] * x[i]; // expect: uninitialized-read (warning)
  }
  out[threadIdx.x] = sums[threadIdx.x] / sums[threadIdx.x + 64];
}
void runTwoSums(const float *x, float *out, int n) { twoSums<<<1, 64>>>(x, out, n); }
