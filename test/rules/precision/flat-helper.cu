// No launch is in sight. The helper serves blocks of any shape, and the kernel means one row.
__device__ int flatThread() { return threadIdx.x + blockDim.x * threadIdx.y; }

__global__ void takeWork(int *counter, int *out) {
  __shared__ int base;
  __shared__ int cells[256];
  if (threadIdx.x == 0) base = atomicAdd(counter, 256);
  cells[flatThread()] = out[threadIdx.x];
  __syncthreads();
  out[base + threadIdx.x] = cells[flatThread() ^ 1];
}
