// There are too many inputs to try each, but none of them moves the store.
struct Limits {
  int of[20];
};

__global__ void mark(Limits limits, int *out) {
  __shared__ int marks[32];
  int passed = 0;
#pragma unroll
  for (int i = 0; i < 20; ++i) {
    if (limits.of[i] <= 0) return;
    passed += limits.of[i];
  }
  marks[threadIdx.x / 2] = 1; // expect: out-of-bounds
  out[threadIdx.x] = passed;
}

void launch(Limits limits, int *out) { mark<<<1, 128>>>(limits, out); }
