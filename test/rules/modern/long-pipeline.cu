// A thread-scope pipeline counts its stages in conditional code, which a long loop must not upset.
#include <cuda/pipeline>

__global__ void sumMirrored(const int *in, int *out) {
  __shared__ int tile[128];
  auto pipe = cuda::make_pipeline();
  int sum = 0;
  for (int step = 0; step < 5000; ++step) {
    pipe.producer_acquire();
    cuda::memcpy_async(&tile[threadIdx.x], in + step * 128 + threadIdx.x, sizeof(int), pipe);
    pipe.producer_commit();
    pipe.consumer_wait();
    __syncthreads();
    sum += tile[127 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

void launch(const int *in, int *out) { sumMirrored<<<1, 128>>>(in, out); }
