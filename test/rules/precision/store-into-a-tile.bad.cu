// What the warp stores is not known, so the other store cannot be taken to agree with it.
#include <mma.h>

using namespace nvcuda;

__global__ void patchTile(float *out) {
  __shared__ __align__(32) float tile[256];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, out[0]);
  if (threadIdx.x < 32) wmma::store_matrix_sync(tile, sums, 16, wmma::mem_row_major); // expect: shared-race
  if (threadIdx.x == 40) tile[3] = 1; // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}

void run(float *out) { patchTile<<<1, 64>>>(out); }
