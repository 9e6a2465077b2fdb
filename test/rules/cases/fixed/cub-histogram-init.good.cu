// InitHistogram and then Composite, as in CUB's own snippet. The sorting variant synchronises inside.
#include <cub/block/block_histogram.cuh>
__global__ void k(const unsigned char *in, unsigned *out) { // expect-partial
  using Histogram = cub::BlockHistogram<unsigned char, 128, 4, 256>;
  __shared__ Histogram::TempStorage storage;
  __shared__ unsigned bins[256];
  unsigned char samples[4];
  for (int i = 0; i < 4; ++i) samples[i] = in[threadIdx.x * 4 + i];
  Histogram(storage).InitHistogram(bins);
  Histogram(storage).Composite(samples, bins);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x] + bins[threadIdx.x + 128];
}
void run(const unsigned char *in, unsigned *out) { k<<<1, 128>>>(in, out); }
