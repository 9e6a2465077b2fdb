// wmma loads tiles that the other warp may still be filling.
#include "harness.cuh"
#include <mma.h>
namespace wmma = nvcuda::wmma;

__global__ void timesIdentity(const int *in, int *out) {
  __shared__ __align__(32) half a[16][16], identity[16][16];
  __shared__ __align__(32) float product[16][32];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) {
    a[i / 16][i % 16] = __int2half_rn(in[i]);  // expect: shared-race
    identity[i / 16][i % 16] = __int2half_rn(i / 16 == i % 16);  // expect: shared-race
  }
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, &a[0][0], 16);  // expect: shared-race
  wmma::load_matrix_sync(right, &identity[0][0], 16);  // expect: shared-race
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(&product[0][threadIdx.x / 32 * 16], sum, 32, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < 512; i += blockDim.x) out[i] = int(product[i / 32][i % 32]);
}

int main() {
  int *out = deviceOutput();
  timesIdentity<<<1, 64>>>(deviceInput(), out);
  return verify(out, 512, [](int i) { return input(i / 32 * 16 + i % 16); });
}
