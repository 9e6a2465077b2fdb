// Two warps store a matrix each with stmatrix, and read each other's after a barrier.
#include "harness.cuh"

__global__ void swapWarps(const int *in, int *out) {
  __shared__ __align__(16) int rows[2][8][4];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};"
               ::"r"(sharedAddress(rows[warp][lane % 8])), "r"(in[threadIdx.x]) : "memory");
  __syncthreads();
  out[threadIdx.x] = rows[warp ^ 1][lane / 4][lane % 4];
}

int main() {
  int *out = deviceOutput();
  swapWarps<<<1, 64>>>(deviceInput(), out);
  return verify(out, 64, [](int i) { return input(i ^ 32); });
}
