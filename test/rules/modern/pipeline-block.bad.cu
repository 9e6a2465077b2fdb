// A stage of a block-scope cuda::pipeline is read after it was released.
#include "harness.cuh"
#include <cooperative_groups.h>
#include <cuda/pipeline>
#pragma nv_diag_suppress static_var_with_dynamic_init

__global__ void sumMirrored(const int *in, int *out, int steps) {
  __shared__ int tile[2][128];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cooperative_groups::this_thread_block();
  auto pipe = cuda::make_pipeline(block, &state);
  int sum = 0;
  for (int step = 0, fetched = 0; step < steps; ++step) {
    for (; fetched < steps && fetched < step + 2; ++fetched) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, &tile[fetched % 2][0], in + fetched * 128, sizeof(tile[0]), pipe);  // expect: async-copy-race or shared-race
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    pipe.consumer_release();
    sum += tile[step % 2][127 - threadIdx.x];  // expect: async-copy-race or shared-race
  }
  out[threadIdx.x] = sum;
}

int main() {
  int *out = deviceOutput();
  sumMirrored<<<1, 128>>>(deviceInput(), out, 4);
  return verify(out, 128, [](int i) { return input(127 - i) + input(255 - i) + input(383 - i) + input(511 - i); });
}
