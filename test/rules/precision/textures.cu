// What a texture holds is input data.

__global__ void count(cudaTextureObject_t labels, int *out) { // expect-proved: indexes from data within the 256 bytes of 'bins'
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[tex1Dfetch<int>(labels, out[threadIdx.x])], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}
void run(cudaTextureObject_t labels, int *out) { count<<<1, 64>>>(labels, out); }
