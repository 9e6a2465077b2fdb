// Launches one kernel as a witness says, and makes up the rest of its input. Written by
// `smemlint --emit-repro`.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <cxxabi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace smemlint_repro {

enum Kind { kEnd, kValue, kIntegerBuffer, kFloatBuffer, kTensorMap };

/// One scalar of a kernel parameter or of a device variable.
struct Scalar {
  Kind kind;
  unsigned parameter;
  unsigned offset;
  unsigned bytes; ///< Of a value, or of one element of a buffer. A tensor map's rank, or 0.
  uint64_t bits;  ///< Of a value. The bytes of a tensor map's box.
};

/// Values in the buffer that a scalar points to. A list ends with 0 bytes.
struct Datum {
  unsigned bytes;
  unsigned parameter;
  unsigned slot; ///< The scalar's offset.
  int64_t offset;
  unsigned count;
  uint64_t bits;
  unsigned pointerStride; ///< If not 0, a pointer lies at `offset` in each element of this size.
};

/// Says that the scalars of `parameter` belong to a device variable. A list ends with no symbol.
struct Variable {
  const void *symbol;
  unsigned parameter;
};

struct Launch {
  dim3 grid;
  dim3 block;
  dim3 cluster;
  size_t dynamicBytes;
  bool optIn;
  bool findSharedAddresses;
};

struct Witness {
  Launch launch;
  const Scalar *scalars;
  const Datum *data;
  const Variable *variables;
};

constexpr size_t kPatternBytes = 1 << 20;
constexpr size_t kLeadBytes = kPatternBytes; ///< Before the pointer, for negative offsets.
constexpr size_t kUsualBufferBytes = 32 * kPatternBytes;
constexpr size_t kLargestBufferBytes = 1024 * kPatternBytes;
constexpr size_t kMaxParameters = 1024;
constexpr size_t kMaxParameterBytes = 32768;

/// The range of the input: small values are safe as indices, and wide ones pass thresholds.
enum Spread { kSmall, kWide };

[[noreturn]] inline void fail(const char *step, const char *reason) {
  printf("smemlint-repro: %s failed: %s\n", step, reason);
  exit(1);
}

inline void require(cudaError_t error, const char *step) {
  if (error != cudaSuccess) {
    fail(step, cudaGetErrorString(error));
  }
}

/// Spares the program from linking the driver's library.
template <typename Function> Function *driverFunction(const char *name) {
  void *function = nullptr;
#if CUDART_VERSION >= 12050
  require(cudaGetDriverEntryPointByVersion(name, &function, 12050, cudaEnableDefault), name);
#else
  require(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), name);
#endif
  if (function == nullptr) {
    fail(name, "the driver lacks it");
  }
  return (Function *)function;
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
  // Buffers are equal in one run, and differ in the other.
  index += spread == kSmall ? 0 : 37 * buffer.parameter + buffer.offset;
  const uint32_t mixed = ((index + 1) * 2654435761U) >> 16;
  if (buffer.kind == kIntegerBuffer) {
    return mixed % (spread == kSmall ? 16 : 100);
  }
  const float unit = (mixed % 1000 + 1) / 1000.0F;
  return floatBits(spread == kSmall ? unit : 2000 * unit - 1000, buffer.bytes);
}

/// A sum over the words, so that those that a kernel leaves alone drop out of a difference.
inline uint64_t digestOf(const char *memory, size_t bytes) {
  uint64_t sum = 0;
  for (size_t index = 0; index < bytes / sizeof sum; ++index) {
    const uint64_t word = (((const uint64_t *)memory)[index] + index) * 0x9e3779b97f4a7c15;
    sum += (word ^ word >> 29) * (2 * index + 1);
  }
  return sum;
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

/// The offset of a shared address in some global memory, or -1.
inline long long sharedAddressIn(const void *memory, size_t bytes) {
  const size_t words = bytes / sizeof(uint64_t);
  long long offset = -1;
  long long *found = nullptr;
  require(cudaMalloc(&found, sizeof offset), "the search");
  require(cudaMemcpy(found, &offset, sizeof offset, cudaMemcpyHostToDevice), "the search");
  findSharedAddress<<<words / 256 + 1, 256>>>((const uint64_t *)memory, words, found);
  require(cudaMemcpy(&offset, found, sizeof offset, cudaMemcpyDeviceToHost), "the search");
  return offset;
}

/// Compilers mangle internal linkage differently, and a reproducer renames `main`. Neither shows here.
inline const char *spellSymbol(const char *symbol) {
  char *text = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  while (char *renamed = text != nullptr ? strstr(text, "smemlintUnusedMain(") : nullptr) {
    const char *rest = strchr(renamed, ')') + 1;
    memcpy(renamed, "main", strlen("main"));
    memmove(renamed + strlen("main"), rest, strlen(rest) + 1);
  }
  return text != nullptr ? text : symbol;
}

/// Looks a kernel up among those that were compiled with this file, for when no name reaches it.
inline const void *kernelWithSymbol(const char *symbol) {
#if CUDART_VERSION >= 12080
  cudaKernel_t neighbour = nullptr;
  require(cudaGetKernel(&neighbour, (const void *)findSharedAddress), "finding the kernel");
  CUlibrary library = nullptr;
  unsigned count = 0;
  driverFunction<decltype(cuKernelGetLibrary)>("cuKernelGetLibrary")(&library, neighbour);
  driverFunction<decltype(cuLibraryGetKernelCount)>("cuLibraryGetKernelCount")(&count, library);
  CUkernel *kernels = (CUkernel *)calloc(count, sizeof(CUkernel));
  driverFunction<decltype(cuLibraryEnumerateKernels)>("cuLibraryEnumerateKernels")(kernels, count,
                                                                                   library);
  for (unsigned index = 0; index < count; ++index) {
    const char *name = "";
    driverFunction<decltype(cuKernelGetName)>("cuKernelGetName")(&name, kernels[index]);
    if (strcmp(spellSymbol(name), spellSymbol(symbol)) == 0) {
      return kernels[index];
    }
  }
  fail("finding the kernel", "nvcc built none with its symbol");
#else
  fail("finding the kernel", "one that has no name of its own needs CUDA 12.8");
#endif
}

/// The arguments, variables and buffers of one launch.
class Input {
public:
  Input(const Witness &witness, Spread spread) : witness_(witness), spread_(spread) {
    // Parameters are built as bytes, so that a struct needs neither a constructor nor a name.
    static char storage[kMaxParameters][kMaxParameterBytes];
    for (size_t index = 0; index < kMaxParameters; ++index) {
      parameters_[index] = storage[index];
    }
    size_t pointers = 0;
    for (const Scalar *scalar = witness.scalars; scalar->kind != kEnd; ++scalar) {
      pointers += scalar->kind != kValue;
    }
    usualBytes_ = pointers > 32 ? kLeadBytes + kPatternBytes : kUsualBufferBytes;
    for (const Scalar *scalar = witness.scalars; scalar->kind != kEnd; ++scalar) {
      if (scalar->kind == kValue) {
        store(*scalar, &scalar->bits, scalar->bytes);
      } else if (scalar->kind == kTensorMap) {
        storeTensorMap(*scalar);
      } else if (!hasInitialiser(*scalar)) {
        const char *memory = makeBuffer(*scalar, witness.data);
        store(*scalar, &memory, sizeof memory);
      }
    }
  }

  void **parameters() { return parameters_; }

  /// Stands for all that the kernel has changed in the buffers.
  uint64_t digest() const {
    uint64_t sum = 0;
    for (const Buffer *buffer = buffers_; buffer != nullptr; buffer = buffer->next) {
      require(cudaMemcpy(staging(), buffer->memory, buffer->bytes, cudaMemcpyDeviceToHost),
              "reading a result");
      sum = sum * 31 + digestOf(staging(), buffer->bytes) - buffer->digest;
    }
    return sum;
  }

  void reportSharedAddresses() const {
    for (const Buffer *buffer = buffers_; buffer != nullptr; buffer = buffer->next) {
      const long long at = sharedAddressIn(buffer->memory + kLeadBytes, buffer->bytes - kLeadBytes);
      if (at >= 0) {
        printf("smemlint-repro: shared address left in global memory, at byte %lld of argument %u\n",
               at, buffer->parameter + 1);
      }
    }
    for (const Variable *variable = witness_.variables; variable->symbol != nullptr; ++variable) {
      void *memory = nullptr;
      size_t bytes = 0;
      require(cudaGetSymbolAddress(&memory, variable->symbol), "the search");
      require(cudaGetSymbolSize(&bytes, variable->symbol), "the search");
      if ((uintptr_t)memory % sizeof(void *) == 0 && sharedAddressIn(memory, bytes) >= 0) {
        printf("smemlint-repro: shared address left in a device variable\n");
      }
    }
  }

private:
  /// None is freed: a variable may point to it still.
  struct Buffer {
    char *memory;
    size_t bytes;
    uint64_t digest; ///< Before the launch.
    unsigned parameter;
    const Buffer *next;
  };

  static char *staging() {
    static char *const memory = (char *)malloc(kLargestBufferBytes);
    return memory;
  }

  const void *symbolOf(const Scalar &scalar) const {
    const Variable *variable = witness_.variables;
    while (variable->symbol != nullptr && variable->parameter != scalar.parameter) {
      ++variable;
    }
    return variable->symbol;
  }

  void store(const Scalar &scalar, const void *value, size_t bytes) {
    if (const void *symbol = symbolOf(scalar)) {
      require(cudaMemcpyToSymbol(symbol, value, bytes, scalar.offset), "setting a variable");
    } else {
      memcpy((char *)parameters_[scalar.parameter] + scalar.offset, value, bytes);
    }
  }

  /// Whether it is a variable's pointer that points somewhere already.
  bool hasInitialiser(const Scalar &pointer) const {
    void *value = nullptr;
    if (const void *symbol = symbolOf(pointer)) {
      require(cudaMemcpyFromSymbol(&value, symbol, sizeof value, pointer.offset),
              "reading a variable");
    }
    return value != nullptr;
  }

  static bool liesIn(const Datum &datum, const Scalar &pointer) {
    return datum.parameter == pointer.parameter && datum.slot == pointer.offset;
  }

  void fill(const Scalar &pointer, size_t bytes) const {
    for (uint32_t index = 0; index < kPatternBytes / pointer.bytes; ++index) {
      const uint64_t element = inputElement(pointer, spread_, index);
      memcpy(staging() + index * pointer.bytes, &element, pointer.bytes);
    }
    for (size_t at = kPatternBytes; at < bytes; at += kPatternBytes) {
      memcpy(staging() + at, staging(), kPatternBytes);
    }
  }

  static void overlay(const Datum &datum, uint64_t bits, size_t bytes) {
    const size_t step = datum.pointerStride != 0 ? datum.pointerStride : datum.bytes;
    const size_t count = datum.pointerStride != 0 ? bytes / step : datum.count;
    for (size_t index = 0; index < count; ++index) {
      const size_t at = kLeadBytes + datum.offset + index * step;
      if (at <= bytes - datum.bytes) {
        memcpy(staging() + at, &bits, datum.bytes);
      }
    }
  }

  char *makeBuffer(const Scalar &pointer, const Datum *data) {
    static const Datum none{};
    size_t bytes = usualBytes_;
    const char *inner = nullptr; // All the pointers in one buffer lead to one other.
    for (const Datum *datum = data; datum->bytes != 0; ++datum) {
      if (!liesIn(*datum, pointer)) {
        continue;
      }
      const int64_t end = kLeadBytes + datum->offset + int64_t{datum->bytes} * datum->count;
      while (end > (int64_t)bytes && bytes < kLargestBufferBytes) {
        bytes *= 2;
      }
      if (datum->pointerStride != 0 && inner == nullptr) {
        inner = makeBuffer({kIntegerBuffer, pointer.parameter, 0, sizeof(int)}, &none);
      }
    }
    fill(pointer, bytes);
    for (const Datum *datum = data; datum->bytes != 0; ++datum) {
      if (liesIn(*datum, pointer)) {
        overlay(*datum, datum->pointerStride != 0 ? (uint64_t)inner : datum->bits, bytes);
      }
    }
    char *memory = nullptr;
    require(cudaMalloc(&memory, bytes), "allocating a buffer");
    require(cudaMemcpy(memory, staging(), bytes, cudaMemcpyHostToDevice), "filling a buffer");
    buffers_ = new Buffer{memory, bytes, digestOf(staging(), bytes), pointer.parameter, buffers_};
    return memory + kLeadBytes;
  }

  /// smemlint-confirm reads it off the kernel's PTX.
  static unsigned rankOfCopies() {
    const char *rank = getenv("SMEMLINT_TENSOR_RANK");
    return rank != nullptr && atoi(rank) > 0 ? atoi(rank) : 2;
  }

  /// Only a box's size matters to shared memory, so its shape is made up. What lies outside the
  /// tensor is read as zeros.
  void storeTensorMap(const Scalar &scalar) {
    static const Datum none{};
    const unsigned rank = scalar.bytes != 0 ? scalar.bytes : rankOfCopies();
    constexpr unsigned kMaxRank = 5;
    constexpr unsigned kMaxBoxExtent = 256;
    constexpr unsigned kRowElements = 16 / sizeof(uint64_t); // A row is a multiple of 16 bytes.
    cuuint64_t extents[kMaxRank];
    cuuint64_t strides[kMaxRank];
    cuuint32_t box[kMaxRank];
    const cuuint32_t steps[kMaxRank] = {1, 1, 1, 1, 1};
    uint64_t left = scalar.bits / sizeof(uint64_t);
    uint64_t stride = sizeof(uint64_t);
    for (unsigned axis = 0; axis < rank && axis < kMaxRank; ++axis) {
      const unsigned unit = axis == 0 ? kRowElements : 1;
      for (box[axis] = kMaxBoxExtent; box[axis] > unit && left % box[axis] != 0;) {
        box[axis] -= unit;
      }
      left /= box[axis];
      extents[axis] = box[axis];
      strides[axis] = stride *= box[axis];
    }
    CUtensorMap map;
    void *tensor = makeBuffer({kIntegerBuffer, scalar.parameter, 0, sizeof(int)}, &none);
    if (left != 1 ||
        driverFunction<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled")(
            &map, CU_TENSOR_MAP_DATA_TYPE_UINT64, rank, tensor, extents, strides, box,
            steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
            CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
      fail("making a tensor map", "no box of its rank has its size");
    }
    store(scalar, &map, sizeof map);
  }

  const Witness &witness_;
  Spread spread_;
  size_t usualBytes_ = 0;
  void *parameters_[kMaxParameters];
  const Buffer *buffers_ = nullptr;
};

inline void launchKernel(const void *kernel, const Launch &launch, void **parameters) {
  if (launch.optIn) {
    // If this fails, so does the launch.
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         (int)launch.dynamicBytes);
  }
#ifdef SMEMLINT_MONITOR
  smemlint_monitor::start(kernel, launch.dynamicBytes);
#endif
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
  const cudaError_t outcome = cudaDeviceSynchronize();
#ifdef SMEMLINT_MONITOR
  smemlint_monitor::report(launch.block.x * launch.block.y * launch.block.z);
#endif
  require(outcome, "the kernel");
}

inline int replayAt(const void *kernel, const Witness &witness) {
  const Spread spreads[] = {kSmall, kWide};
  for (const Spread spread : spreads) {
    Input input(witness, spread);
    launchKernel(kernel, witness.launch, input.parameters());
    if (witness.launch.findSharedAddresses) {
      input.reportSharedAddresses();
    }
    printf("smemlint-repro: result %016llx\n", (unsigned long long)input.digest());
  }
  printf("smemlint-repro: finished\n");
  return 0;
}

template <typename... Parameters> int replay(void (*kernel)(Parameters...), const Witness &witness) {
  return replayAt((const void *)kernel, witness);
}

inline int replaySymbol(const char *symbol, const Witness &witness) {
  return replayAt(kernelWithSymbol(symbol), witness);
}

} // namespace smemlint_repro
