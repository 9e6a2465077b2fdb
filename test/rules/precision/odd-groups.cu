// Threads work in groups of 7, so the size must be a multiple of that. No power of two is one.
__global__ void mixGroups(const int *in, int *out, int size) { // expect-proved: size % 7 == 0
  __shared__ int cells[128];
  const int i = blockIdx.x * 126 + threadIdx.x;
  if (threadIdx.x >= 126 || i >= size) return;
  cells[threadIdx.x] = in[i];
  __syncthreads();
  int mixed = 0;
  for (int member = 0; member < 7; ++member) mixed ^= cells[threadIdx.x / 7 * 7 + member];
  out[i] = mixed;
}

void launch(const int *in, int *out, int size) {
  mixGroups<<<size / 126 + 2, 128>>>(in, out, size); // expect: unguarded-size
}
