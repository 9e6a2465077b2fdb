// The block meets before the wait, which covers only the waiting thread's own cp.async.
#include "harness.cuh"

__global__ void mirror(const int *in, int *out) {
  __shared__ int tile[128];
  const int tid = threadIdx.x;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;"
               ::"r"(sharedAddress(&tile[tid])), "l"(in + tid), "r"(tid < 100 ? 4 : 0));
  asm volatile("cp.async.commit_group;");
  __syncthreads();
  asm volatile("cp.async.wait_group %0;" ::"n"(0) : "memory");
  out[tid] = tile[127 - tid];  // expect: async-copy-race
}

int main() {
  int *out = deviceOutput();
  mirror<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return 127 - i < 100 ? input(127 - i) : 0; });
}
