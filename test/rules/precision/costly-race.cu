// The flags race at any size, and long runs leave no budget to try every argument.
template <int kItems>
__global__ void suppress(const float *scores, int *out, int images, int classes, int stride, int boxes) {
  extern __shared__ bool kept[];
  for (int image = 0; image < images; ++image) {
    const int first = (image * classes + blockIdx.x) * stride;
    for (int item = 0; item < kItems; ++item) {
      const int own = threadIdx.x + item * blockDim.x;
      kept[own] = first + own < first + boxes && scores[first + own] > 0; // expect: shared-race
    }
    for (int best = first; best < first + boxes;) {
      __syncthreads();
      do ++best;
      while (best < first + boxes && !kept[best - first]);
    }
    out[first + threadIdx.x] = kept[threadIdx.x];
  }
}

template <int... kItems>
void launchAll(const float *scores, int *out, int images, int classes, int stride, int boxes) {
  if (boxes > 512) return;
  (suppress<kItems><<<classes, 512, 512 * kItems>>>(scores, out, images, classes, stride, boxes), ...);
}
void launch(const float *scores, int *out, int images, int classes, int stride, int boxes) {
  launchAll<1, 2, 3, 4, 5, 6, 7, 8>(scores, out, images, classes, stride, boxes);
}
