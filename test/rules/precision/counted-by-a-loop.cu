// A size that a loop derives from an argument is no more fixed than the argument.

__global__ void pad(const float *in, float *out, int n) { // expect-proved: n <= 128
  __shared__ float tile[128];
  int size = 1;
  while (size < n) size *= 2;
  if (threadIdx.x == 0) {
    tile[size - 1] = *in;
    *out = tile[size - 1];
  }
}

void run(const float *in, float *out, int n) { pad<<<1, 128>>>(in, out, n); } // expect: unguarded-size
