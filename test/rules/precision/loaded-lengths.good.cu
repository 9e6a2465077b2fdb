// Both kernels fail only for a loaded length beyond their block, which nothing shows to be meant.

__global__ void sortKeys(const int *lengths, int *keys) {
  __shared__ int tile[128];
  tile[threadIdx.x] = keys[threadIdx.x];
  __syncthreads();
  int depth = 0;
  for (int rest = lengths[blockIdx.x] - 1; rest > 0; rest >>= 1) ++depth;
  for (int level = 0; level < depth; ++level) {
    const int other = threadIdx.x ^ (1 << level);
    const int key = tile[other];
    __syncthreads();
    tile[threadIdx.x] = min(tile[threadIdx.x], key);
    __syncthreads();
  }
  keys[threadIdx.x] = tile[threadIdx.x];
}

__global__ void sumWarps(const int *lengths, const float *in, float *out) {
  __shared__ float sums[32];
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = in[threadIdx.x];
  __syncthreads();
  const int warps = (lengths[blockIdx.x] + 31) / 32;
  if (threadIdx.x < 32) out[threadIdx.x] = threadIdx.x < warps ? sums[threadIdx.x] : 0;
}

void run(const int *lengths, int *keys, float *data) {
  sortKeys<<<4, 128>>>(lengths, keys);
  sumWarps<<<4, 128>>>(lengths, data, data + 128);
}
