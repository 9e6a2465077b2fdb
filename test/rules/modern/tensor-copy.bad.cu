// A tensor copy's tile is read before the wait on its mbarrier.
#include "mbarrier.cuh"
#include <cuda.h>

__global__ void copyBox(const __grid_constant__ CUtensorMap map, int *out) {
  __shared__ __align__(128) int tile[8][16];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    initBarrier(&full, 1);
    arriveAndExpect(&full, sizeof(tile));
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3}], [%4];" ::"r"(sharedAddress(tile)), "l"(&map), "r"(16),
                 "r"(0), "r"(sharedAddress(&full)) : "memory");
  }
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x / 16][threadIdx.x % 16];  // expect: async-copy-race
  WAIT(&full, 0);
}

int main() {
  decltype(&cuTensorMapEncodeTiled) encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", reinterpret_cast<void **>(&encode),
                                   12000, cudaEnableDefault);
  const cuuint64_t extents[] = {64, 64}, rowBytes[] = {64 * sizeof(int)};
  const cuuint32_t box[] = {16, 8}, steps[] = {1, 1};
  CUtensorMap map;
  if (!encode || encode(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, deviceInput(), extents, rowBytes, box,
                        steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                        CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
    return 1;
  int *out = deviceOutput();
  copyBox<<<1, 128>>>(map, out);
  return verify(out, 128, [](int i) { return input(i / 16 * 64 + 16 + i % 16); });
}
