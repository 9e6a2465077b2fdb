// All threads clamp one cell, and then read it. That is one fault.

__global__ void pick(const float *values, float *out, int n) {
  __shared__ int chosen;
  if (threadIdx.x == 0) chosen = static_cast<int>(values[0]);
  __syncthreads();
  chosen = min(chosen, n - 1); // expect: missing-atomic
  out[threadIdx.x] = values[chosen];
}

// Here an atomic would not be enough.
__global__ void largest(const int *values, int *out) {
  __shared__ int best;
  if (threadIdx.x == 0) best = 0;
  __syncthreads();
  best = max(best, values[threadIdx.x]); // expect: missing-atomic
  out[threadIdx.x] = values[*static_cast<volatile int *>(&best)]; // expect: shared-race
}

void run(const float *values, float *out, int *numbers, int n) {
  pick<<<1, 128>>>(values, out, n);
  largest<<<1, 128>>>(numbers, numbers + 128);
}
