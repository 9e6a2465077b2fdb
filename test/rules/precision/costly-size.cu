// The launch counts words as bytes. That is too little at any size, though the runs are too long
// for every argument to be tried.
template <int kRounds>
__global__ void clearBins(int *out, int height, int width, int side, int items, int batches) {
  extern __shared__ int bins[];
  const int count = (1 + (height - 1) / side) * (1 + (width - 1) / side) * 16;
  for (int batch = 0; batch < batches * kRounds; ++batch) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) bins[i] = 0;
    __syncthreads();
    for (int item = threadIdx.x; item < 8 * items; item += blockDim.x) atomicAdd(&bins[item % count], 1);
    __syncthreads();
    if (threadIdx.x == 0) out[batch] = bins[0];
    __syncthreads();
  }
}

template <int... kRounds> void launchAll(int *out, int height, int width, int side, int items, int batches) {
  const int words = (1 + (height - 1) / side) * (1 + (width - 1) / side) * 16;
  (clearBins<kRounds><<<1, 512, words>>>(out, height, width, side, items, batches), ...); // expect: dynamic-size-too-small
}
void launch(int *out, int height, int width, int side, int items, int batches) {
  if (height / side < 8 && width / side < 8) launchAll<1, 2, 3, 4, 5, 6, 7, 8>(out, height, width, side, items, batches);
}
