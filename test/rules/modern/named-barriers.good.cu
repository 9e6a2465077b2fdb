// A producer warp and a consumer warp hand a buffer back and forth on two named barriers.
#include "harness.cuh"

__global__ void relay(const int *in, int *out) {
  __shared__ int buffer[32];
  const int lane = threadIdx.x % 32;
  for (int step = 0; step < 3; ++step) {
    if (threadIdx.x < 32) {
      buffer[lane] = in[step * 32 + lane];
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[step * 32 + lane] = buffer[lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

int main() {
  int *out = deviceOutput();
  relay<<<1, 64>>>(deviceInput(), out);
  return verify(out, 96, [](int i) { return input(i); });
}
