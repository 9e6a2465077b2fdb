// The first thread of each row initialises the mbarrier, and all of them give the same count.
#include <cuda/barrier>

__global__ void swapRows(float *x) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  __shared__ float rows[4][32];
  if (threadIdx.x == 0) init(&ready, blockDim.x * blockDim.y);
  __syncthreads();
  rows[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
  ready.arrive_and_wait();
  x[threadIdx.y * 32 + threadIdx.x] = rows[3 - threadIdx.y][threadIdx.x];
}

void run(float *x) { swapRows<<<1, dim3(32, 4)>>>(x); }
