// Threads past the last row load that row again, and store what its owner stores.
__global__ void clampedRows(const unsigned *packed, const unsigned *table, unsigned *out) {
  __shared__ unsigned tile[40];
  const unsigned row = min(threadIdx.x, 39u);
  tile[row] = table[packed[row] & 255] ^ (packed[row] >> 8);
  __syncthreads();
  out[threadIdx.x] = tile[39 - row];
}

// The same, but each looks up a key of its own.
__global__ void clampedRowsOwnKeys(const unsigned *packed, const unsigned *table, unsigned *out) {
  __shared__ unsigned tile[24];
  const unsigned row = min(threadIdx.x, 23u);
  tile[row] = table[packed[threadIdx.x] & 255] ^ (packed[row] >> 8); // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = tile[23 - row];
}

// Only algebra shows that these are the same.
__global__ void equalByAlgebra(const unsigned *in, unsigned *out) {
  __shared__ unsigned cell;
  cell = in[0] + threadIdx.x + (64 - threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = cell;
}

void launch(unsigned *a, unsigned *b, unsigned *c) {
  clampedRows<<<1, 64>>>(a, b, c);
  clampedRowsOwnKeys<<<1, 64>>>(a, b, c);
  equalByAlgebra<<<1, 64>>>(a, b);
}
