// A thread-scope cuda::pipeline, with a block barrier before other threads' copies are read.
#include "harness.cuh"
#include <cuda/pipeline>

__global__ void sumMirrored(const int *in, int *out) {
  __shared__ int tile[2][128];
  const int tid = threadIdx.x;
  auto pipe = cuda::make_pipeline();
  for (int stage = 0; stage < 2; ++stage) {
    pipe.producer_acquire();
    cuda::memcpy_async(&tile[stage][tid], in + stage * 128 + tid, sizeof(int), pipe);
    pipe.producer_commit();
  }
  int sum = 0;
  for (int stage = 0; stage < 2; ++stage) {
    pipe.consumer_wait();
    __syncthreads();
    sum += tile[stage][127 - tid];
    pipe.consumer_release();
  }
  out[tid] = sum;
}

int main() {
  int *out = deviceOutput();
  sumMirrored<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(127 - i) + input(255 - i); });
}
