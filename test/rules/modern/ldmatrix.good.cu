// ldmatrix.x2 takes row addresses from sixteen lanes; the other lanes' addresses are not used.
#include "harness.cuh"

__global__ void sumMatrices(const int *in, int *out) {
  __shared__ __align__(16) int rows[16][4];
  const int lane = threadIdx.x;
  rows[lane / 4][lane % 4] = in[lane];
  rows[8 + lane / 4][lane % 4] = in[32 + lane];
  __syncwarp();
  int first, second;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
               : "=r"(first), "=r"(second) : "r"(sharedAddress(rows) + lane * int(sizeof(rows[0]))) : "memory");
  out[lane] = first + second;
}

int main() {
  int *out = deviceOutput();
  sumMatrices<<<1, 32>>>(deviceInput(), out);
  return verify(out, 32, [](int i) { return input(i) + input(32 + i); });
}
