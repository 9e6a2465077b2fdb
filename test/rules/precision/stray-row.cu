// A count above 256 takes a store out of its member and into the next. That is a size to guard,
// and no race.
__global__ void markRounds(const int *counts, const float *scores, int *out, int rounds) {
  __shared__ struct {
    bool marks[256];
    int done;
  } state;
  const int count = counts[blockIdx.x];
  if (threadIdx.x == 0) state.done = 0;
  __syncthreads();
  while (state.done < rounds) {
    for (int item = 0; item * blockDim.x < count; ++item) {
      const int own = item * blockDim.x + threadIdx.x;
      if (own < count && scores[own] > 0) state.marks[own] = false;
    }
    __syncthreads();
    if (threadIdx.x == 0) ++state.done;
    __syncthreads();
  }
  out[threadIdx.x] = state.done;
}

void launch(const int *counts, const float *scores, int *out, int rounds) {
  markRounds<<<4, 256>>>(counts, scores, out, rounds); // expect: unguarded-size
}
