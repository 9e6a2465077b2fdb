__global__ void doubleUp(int *out) {
  __shared__ int cells[64];
  for (unsigned step = threadIdx.x; step < 64; step *= 2) // expect: stuck-loop
    cells[threadIdx.x] = step;
  out[threadIdx.x] = cells[threadIdx.x];
}

void launch(int *out) { doubleUp<<<1, 64>>>(out); }
