// Each faulty kernel is followed by a near miss.
#include <cuda_pipeline_primitives.h>

__device__ void fetch(double *to, const double *from) {
  __pipeline_memcpy_async(to, from, sizeof(double)); // expect-related
  __pipeline_commit();
}

__global__ void waitsOnlyForItself(const double *in, double *out) {
  __shared__ double tile[8][16];
  fetch(&tile[threadIdx.y][threadIdx.x], &in[threadIdx.y * 16 + threadIdx.x]);
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.y * 16 + threadIdx.x] = tile[7 - threadIdx.y][threadIdx.x]; // expect: async-copy-race
}

__global__ void readsOnlyItsOwn(const double *in, double *out) {
  __shared__ double tile[8][16];
  fetch(&tile[threadIdx.y][threadIdx.x], &in[threadIdx.y * 16 + threadIdx.x]);
  __pipeline_wait_prior(0);
  out[threadIdx.y * 16 + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
}

__global__ void readsThePendingStage(const double *in, double *out) {
  __shared__ double stages[2][64];
  fetch(&stages[0][threadIdx.x], &in[threadIdx.x]);
  fetch(&stages[1][threadIdx.x], &in[64 + threadIdx.x]);
  __pipeline_wait_prior(1);
  out[threadIdx.x] = stages[1][threadIdx.x]; // expect: async-copy-race (error)
}

__global__ void readsTheFinishedStage(const double *in, double *out) {
  __shared__ double stages[2][64];
  fetch(&stages[0][threadIdx.x], &in[threadIdx.x]);
  fetch(&stages[1][threadIdx.x], &in[64 + threadIdx.x]);
  __pipeline_wait_prior(1);
  out[threadIdx.x] = stages[0][threadIdx.x];
  __pipeline_wait_prior(0);
}

// No copy is in flight here: the barrier after the reads is what is missing.
__global__ void copiesOverLiveData(const double *in, double *out) {
  __shared__ double tile[64];
  double sum = 0;
  for (int step = 0; step < 4; ++step) {
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[step * 64 + threadIdx.x], 8); // expect: shared-race
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    sum += tile[63 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}

void launch(double *d) {
  waitsOnlyForItself<<<1, dim3(16, 8)>>>(d, d);
  readsOnlyItsOwn<<<1, dim3(16, 8)>>>(d, d);
  readsThePendingStage<<<1, 64>>>(d, d);
  readsTheFinishedStage<<<1, 64>>>(d, d);
  copiesOverLiveData<<<1, 64>>>(d, d);
}
