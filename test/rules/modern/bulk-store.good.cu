// A tile is refilled only after wait_group.read says that the bulk store has read it.
#include "harness.cuh"

__global__ void copyOut(const int *in, int *out) {
  __shared__ __align__(16) int tile[128];
  for (int step = 0; step < 3; ++step) {
    tile[threadIdx.x] = in[step * 128 + threadIdx.x];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;"
                   ::"l"(out + step * 128), "r"(sharedAddress(tile)) : "memory");
      asm volatile("cp.async.bulk.commit_group;");
      asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
    __syncthreads();
  }
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

int main() {
  int *out = deviceOutput();
  copyOut<<<1, 128>>>(deviceInput(), out);
  return verify(out, 384, [](int i) { return input(i); });
}
