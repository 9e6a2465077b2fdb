// A launch carries what the host has put in device variables and tensor maps.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s -- -arch=sm_90 2>&1 | grep -v scenario | FileCheck %s
#include <cuda.h>

struct Filter {
  int taps;
  int radius;
};
__constant__ Filter filter;
__device__ int rounds;

// CHECK-LABEL: kernel filtered
// CHECK:      variable filter{{.*}} = 5
// CHECK-NEXT: variable filter{{.*}} = radius
// CHECK-NEXT: variable rounds = 9
// CHECK-NEXT: if radius <= 8
// CHECK:      variable filter{{.*}} = 7
// CHECK-NEXT: variable filter{{.*}} = radius
// CHECK-NEXT: if radius <= 8
__global__ void filtered() {
  __shared__ int cells[32];
  cells[threadIdx.x] = filter.taps + filter.radius + rounds++;
}
void launchFiltered(int radius) {
  if (radius > 8) {
    return;
  }
  const Filter given{5, radius};
  const int nine = 9, seven = 7;
  cudaMemcpyToSymbol(filter, &given, sizeof given);
  cudaMemcpyToSymbolAsync(rounds, &nine, sizeof nine);
  filtered<<<1, 32>>>();
  cudaMemcpyToSymbol(filter, &seven, sizeof seven);
  filtered<<<1, 32>>>();
}

// CHECK-LABEL: kernel mapped
// CHECK:      cluster (2, 1, 1)
// CHECK:      tensor map at byte 128 of operands, with a box of 1024 bytes
// CHECK-NOT:  limit
struct Operands {
  alignas(128) int rows;
  alignas(128) CUtensorMap map;
};
__global__ void mapped(const __grid_constant__ Operands operands) {
  __shared__ int cells[32];
  cells[threadIdx.x] = operands.rows;
}
static CUtensorMap encode(void *data) {
  void *entry;
  cudaDriverEntryPointQueryResult found;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000, cudaEnableDefault, &found);
  CUtensorMap map{};
  if (found != cudaDriverEntryPointSuccess) {
    return map;
  }
  const cuuint64_t extents[] = {4096, 4096}, strides[] = {8192};
  const cuuint32_t box[] = {64, 16}, steps[] = {1, 2};
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(entry)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, data, extents, strides, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}
struct Setup {
  cudaLaunchConfig_t config;
  cudaLaunchAttribute attribute;
};
static Setup inPairs() {
  Setup setup;
  setup.attribute.id = cudaLaunchAttributeClusterDimension;
  setup.attribute.val.clusterDim = {2, 1, 1};
  setup.config = {2, 32, 0, nullptr, &setup.attribute, 1};
  return setup;
}
void launchMapped(void *data) {
  Operands operands{4096, encode(data)};
  void *arguments[] = {&operands};
  const Setup setup = inPairs();
  cudaLaunchKernelExC(&setup.config, (const void *)mapped, arguments);
}

// CHECK-LABEL: kernel configured
// CHECK: limit: the attributes of this launch
__global__ void configured() {
  __shared__ int cells[32];
  cells[threadIdx.x] = 0;
}
void launchConfigured(const cudaLaunchConfig_t *config) { cudaLaunchKernelEx(config, configured); }
