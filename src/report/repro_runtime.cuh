// Launches one kernel with made-up input. Written by `smemlint --emit-repro`.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace smemlint_repro {

enum Kind { kEnd, kValue, kIntegerBuffer, kFloatBuffer };

/// One scalar of a kernel parameter.
struct Scalar {
  Kind kind;
  unsigned parameter;
  unsigned offset;
  unsigned bytes; ///< Of a value, or of one element of a buffer.
  uint64_t bits;  ///< Of a value.
};

struct Launch {
  dim3 grid;
  dim3 block;
  dim3 cluster;
  size_t dynamicBytes;
  bool optIn;
  bool findSharedAddresses;
};

constexpr size_t kPatternBytes = 1 << 20;
constexpr size_t kBufferBytes = 32 * kPatternBytes;
constexpr size_t kLeadBytes = kPatternBytes; ///< Before the pointer, for negative offsets.

/// The range of the input: small values are safe as indices, and wide ones pass thresholds.
enum Spread { kSmall, kWide };

inline void require(cudaError_t error, const char *step) {
  if (error != cudaSuccess) {
    printf("smemlint-repro: %s failed: %s\n", step, cudaGetErrorString(error));
    exit(1);
  }
}

inline uint64_t floatBits(float value, unsigned bytes) {
  uint64_t bits = 0;
  if (bytes == sizeof(double)) {
    const double wide = value;
    memcpy(&bits, &wide, sizeof wide);
    return bits;
  }
  memcpy(&bits, &value, sizeof value);
  return bits >> (8 * (sizeof value - bytes)); // The top of a float is a fair half or bfloat16.
}

inline uint64_t inputElement(const Scalar &buffer, Spread spread, uint32_t index) {
  const uint32_t mixed = ((index + 1) * 2654435761U) >> 16;
  if (buffer.kind == kIntegerBuffer) {
    return mixed % (spread == kSmall ? 16 : 100);
  }
  const float unit = (mixed % 1000 + 1) / 1000.0F;
  return floatBits(spread == kSmall ? unit : 2000 * unit - 1000, buffer.bytes);
}

inline char *makeBuffer(const Scalar &buffer, Spread spread) {
  static char pattern[kPatternBytes];
  for (uint32_t index = 0; index < kPatternBytes / buffer.bytes; ++index) {
    const uint64_t element = inputElement(buffer, spread, index);
    memcpy(pattern + index * buffer.bytes, &element, buffer.bytes);
  }
  char *memory = nullptr;
  require(cudaMalloc(&memory, kBufferBytes), "allocating a buffer");
  require(cudaMemcpy(memory, pattern, kPatternBytes, cudaMemcpyHostToDevice), "filling a buffer");
  for (size_t filled = kPatternBytes; filled < kBufferBytes; filled *= 2) {
    require(cudaMemcpy(memory + filled, memory, filled, cudaMemcpyDeviceToDevice),
            "filling a buffer");
  }
  return memory + kLeadBytes;
}

/// Not `__isShared`: nvcc takes any pointer that is loaded from an argument's buffer to be global.
static __device__ bool isSharedAddress(uint64_t word) {
  unsigned shared = 0;
  asm("{ .reg .pred p; isspacep.shared p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(shared) : "l"(word));
  return shared != 0;
}

static __global__ void findSharedAddress(const uint64_t *words, size_t count, long long *found) {
  const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count && isSharedAddress(words[index])) {
    *found = index * sizeof *words;
  }
}

inline void reportSharedAddress(const Scalar &buffer, const char *memory) {
  constexpr size_t kWords = (kBufferBytes - kLeadBytes) / sizeof(uint64_t);
  long long offset = -1;
  long long *found = nullptr;
  require(cudaMalloc(&found, sizeof offset), "the search");
  require(cudaMemcpy(found, &offset, sizeof offset, cudaMemcpyHostToDevice), "the search");
  findSharedAddress<<<kWords / 256, 256>>>((const uint64_t *)memory, kWords, found);
  require(cudaMemcpy(&offset, found, sizeof offset, cudaMemcpyDeviceToHost), "the search");
  if (offset >= 0) {
    printf("smemlint-repro: shared address left in global memory, at byte %lld of argument %u\n",
           offset, buffer.parameter + 1);
  }
}

inline void launchKernel(const void *kernel, const Launch &launch, void **parameters) {
  if (launch.optIn) {
    // If this fails, so does the launch.
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         (int)launch.dynamicBytes);
  }
  cudaFuncAttributes limits;
  require(cudaFuncGetAttributes(&limits, kernel), "loading the kernel");

  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {launch.cluster.x, launch.cluster.y, launch.cluster.z};
  cudaLaunchConfig_t config = {launch.grid, launch.block, launch.dynamicBytes, nullptr, &cluster};
  config.numAttrs = launch.cluster.x * launch.cluster.y * launch.cluster.z > 1 ? 1 : 0;

  const cudaError_t error = cudaLaunchKernelExC(&config, kernel, parameters);
  if (error != cudaSuccess && launch.dynamicBytes > (size_t)limits.maxDynamicSharedSizeBytes) {
    printf("smemlint-repro: launch refused: %zu dynamic bytes, with a limit of %d\n",
           launch.dynamicBytes, limits.maxDynamicSharedSizeBytes);
    exit(1);
  }
  require(error, "the launch");
  require(cudaDeviceSynchronize(), "the kernel");
}

inline void runOnce(const void *kernel, const Launch &launch, const Scalar *scalars,
                    char **parameters, Spread spread) {
  for (const Scalar *scalar = scalars; scalar->kind != kEnd; ++scalar) {
    char *place = parameters[scalar->parameter] + scalar->offset;
    if (scalar->kind == kValue) {
      memcpy(place, &scalar->bits, scalar->bytes);
    } else {
      const char *buffer = makeBuffer(*scalar, spread);
      memcpy(place, &buffer, sizeof buffer);
    }
  }
  launchKernel(kernel, launch, (void **)parameters);
  for (const Scalar *scalar = scalars; scalar->kind != kEnd; ++scalar) {
    if (scalar->kind != kValue) {
      char *buffer = nullptr;
      memcpy(&buffer, parameters[scalar->parameter] + scalar->offset, sizeof buffer);
      if (launch.findSharedAddresses) {
        reportSharedAddress(*scalar, buffer);
      }
      require(cudaFree(buffer - kLeadBytes), "freeing a buffer");
    }
  }
}

/// Parameters are built as bytes, so that a struct needs neither a constructor nor a name.
template <typename... Parameters>
int replay(void (*kernel)(Parameters...), const Launch &launch, const Scalar *scalars) {
  char *parameters[] = {(char *)calloc(1, sizeof(Parameters))..., nullptr};
  runOnce((const void *)kernel, launch, scalars, parameters, kSmall);
  runOnce((const void *)kernel, launch, scalars, parameters, kWide);
  printf("smemlint-repro: finished\n");
  return 0;
}

} // namespace smemlint_repro
