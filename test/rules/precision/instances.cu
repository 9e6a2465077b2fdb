// The instances of a template share their search, but each is still checked for itself.

// Every instance needs the same rare argument, and only the seventh has a fault behind it.
template <int Variant> __global__ void behindRareArgument(int *out, int mode) {
  __shared__ int cells[64];
  if (mode != 4711) return;
  cells[threadIdx.x] = out[threadIdx.x];
  if (Variant != 7) __syncthreads();
  out[threadIdx.x] = cells[63 - threadIdx.x]; // expect: shared-race
}

// Rows past `Rows` are never loaded, but go into the sums. Only one instance writes those out.
template <int Rows, int Written> __global__ void paddedRows(const float *in, float *out) {
  __shared__ float scale[8];
  float sums[8] = {};
  if (threadIdx.x < Rows) scale[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int k = 0; k < 4; ++k)
    for (int row = 0; row < 8; ++row)
      sums[row] += scale[row] * in[k * 64 + threadIdx.x]; // expect: uninitialized-read
  for (int row = 0; row < Written; ++row)
    out[row * 64 + threadIdx.x] = __shfl_xor_sync(~0u, sums[row], 1);
}

// The same sums, but those from unloaded rows are left out, or replaced before they are written.
template <bool Replaces> __global__ void discardsPaddedRows(const float *in, float *out) {
  __shared__ float scale[8];
  float sums[8] = {};
  if (threadIdx.x < 5) scale[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  for (int row = 0; row < 8; ++row) sums[row] += scale[row] * in[threadIdx.x];
  for (int row = 5; Replaces && row < 8; ++row) sums[row] = in[row];
  for (int row = 0; row < (Replaces ? 8 : 5); ++row) out[row * 64 + threadIdx.x] = sums[row];
}

template <int... Variants> void launchAll(int *data, int mode) {
  (behindRareArgument<Variants><<<1, 64>>>(data, mode), ...);
}

void launch(int *data, float *values, int mode) {
  launchAll<1, 2, 3, 4, 5, 6, 7, 8, 9>(data, mode);
  paddedRows<4, 4><<<1, 64>>>(values, values + 512);
  paddedRows<5, 5><<<1, 64>>>(values, values + 512);
  paddedRows<6, 7><<<1, 64>>>(values, values + 512);
  discardsPaddedRows<false><<<1, 64>>>(values, values + 512);
  discardsPaddedRows<true><<<1, 64>>>(values, values + 512);
}
