// A release store and an acquire load of a flag order the data behind it.
#include "harness.cuh"
#include <cuda/atomic>

__global__ void handOver(const int *in, int *out) {
  __shared__ int message, flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  cuda::atomic_ref<int, cuda::thread_scope_block> ready(flag);
  if (threadIdx.x == 63) {
    message = in[0];
    ready.store(1, cuda::memory_order_release);
  } else if (threadIdx.x < 32) {
    while (ready.load(cuda::memory_order_acquire) == 0) {}
    out[threadIdx.x] = message;
  }
}

int main() {
  int *out = deviceOutput();
  handOver<<<1, 64>>>(deviceInput(), out);
  return verify(out, 32, [](int) { return input(0); });
}
