// `exit` in a helper ends the thread, like a return from the kernel.

__device__ void leaveIf(bool done) {
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p exit; }" ::"r"(int(done)));
}

__global__ void mirror(int *data) {
  __shared__ int tile[64];
  leaveIf(threadIdx.x >= 64);
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
  __syncthreads();
  tile[threadIdx.x + 1] = 0;  // expect: out-of-bounds
}

void launch(int *data) { mirror<<<1, 128>>>(data); }
