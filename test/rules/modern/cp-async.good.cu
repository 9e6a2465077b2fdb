// Each thread waits for its own cp.async, zero fill included, and then the block meets.
#include "harness.cuh"

__global__ void mirror(const int *in, int *out) {
  __shared__ int tile[128];
  const int tid = threadIdx.x;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;"
               ::"r"(sharedAddress(&tile[tid])), "l"(in + tid), "r"(tid < 100 ? 4 : 0));
  asm volatile("cp.async.commit_group;");
  asm volatile("cp.async.wait_group %0;" ::"n"(0) : "memory");
  __syncthreads();
  out[tid] = tile[127 - tid];
}

int main() {
  int *out = deviceOutput();
  mirror<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return 127 - i < 100 ? input(127 - i) : 0; });
}
