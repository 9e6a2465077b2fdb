// The kernel has no barrier at all; a long loop lies between the store and the read.
__global__ void scramble(int *out) { // expect-partial
  __shared__ int cells[128];
  const int t = threadIdx.x;
  int sum = 0;
  cells[t] = out[t];
  for (unsigned x = 12345; x != 77; x = x * 1664525u + 1013904223u) sum += cells[t] ^ x;
  out[t] = sum + cells[127 - t]; // expect: shared-race
}
void run(int *out) { scramble<<<1, 128>>>(out); }
