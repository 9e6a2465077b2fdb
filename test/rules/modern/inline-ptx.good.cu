// Vector stores, a reduction and a predicated load in inline PTX, with a barrier between them.
#include "harness.cuh"

__global__ void mirror(const int *in, int *out) {
  __shared__ __align__(8) int pairs[256];
  uint32_t tid, base;
  asm("mov.u32 %0, %%tid.x;" : "=r"(tid));
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(base) : "l"(pairs));
  asm volatile("st.shared.v2.u32 [%0], {%1, %1};" ::"r"(base + 8 * tid), "r"(in[tid]));
  asm volatile("red.shared.add.u32 [%0+4], 0;" ::"r"(base + 8 * tid));
  asm volatile("bar.sync 0;" ::: "memory");
  int value = 0;
  asm volatile("{ .reg .pred inside; .reg .u32 cell;"
               "  setp.lt.u32 inside, %2, 100;"
               "  sub.u32 cell, 99, %2;"
               "  mad.lo.u32 cell, cell, 8, %1;"
               "  @inside ld.shared.u32 %0, [cell+4]; }"
               : "+r"(value) : "r"(base), "r"(tid));
  out[tid] = value;
}

int main() {
  int *out = deviceOutput();
  mirror<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return i < 100 ? input(99 - i) : 0; });
}
