// An mbarrier expects the bytes of both bulk copies.
#include "mbarrier.cuh"

__global__ void addHalves(const int *in, int *out) {
  __shared__ __align__(16) int tile[2][128];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    initBarrier(&full, 1);
    arriveAndExpect(&full, sizeof(tile));
    BULK_LOAD(tile[0], in, sizeof(tile[0]), &full);
    BULK_LOAD(tile[1], in + 128, sizeof(tile[1]), &full);
  }
  __syncthreads();
  WAIT(&full, 0);
  out[threadIdx.x] = tile[0][threadIdx.x] + tile[1][threadIdx.x];
}

int main() {
  int *out = deviceOutput();
  addHalves<<<1, 128>>>(deviceInput(), out);
  return verify(out, 128, [](int i) { return input(i) + input(128 + i); });
}
