// Launched from elsewhere, with width = blockDim.x / groups and mask = width - 1. The loop has no barrier.
__global__ void groupSums(const float *v, float *out, unsigned groups, unsigned width, unsigned mask) { // expect-partial
  extern __shared__ float part[];
  const unsigned g = threadIdx.x / (blockDim.x / groups);
  part[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  for (unsigned step = width / 2; step > 0; step /= 2) {
    if ((threadIdx.x & mask) < step) part[threadIdx.x] += part[threadIdx.x + step]; // expect: shared-race or warp-race or missing-atomic
  }
  if ((threadIdx.x & mask) == 0) out[g] = part[threadIdx.x];
}
