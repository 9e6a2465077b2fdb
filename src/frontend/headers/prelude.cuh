// Read before every CUDA file: Clang's view of the toolkit, and what nvcc has on top of it.
#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

// Clang has these for the device only.
#define SMEMLINT_MIN_MAX(Result, Left, Right)                                                      \
  static inline __host__ Result min(Left a, Right b) { return b < a ? b : a; }     \
  static inline __host__ Result max(Left a, Right b) { return a < b ? b : a; }
#define SMEMLINT_INTEGER_MIN_MAX(Type)                                                             \
  SMEMLINT_MIN_MAX(Type, Type, Type)                                                               \
  SMEMLINT_MIN_MAX(unsigned Type, unsigned Type, unsigned Type)                                    \
  SMEMLINT_MIN_MAX(unsigned Type, Type, unsigned Type)                                             \
  SMEMLINT_MIN_MAX(unsigned Type, unsigned Type, Type)
SMEMLINT_INTEGER_MIN_MAX(int)
SMEMLINT_INTEGER_MIN_MAX(long)
SMEMLINT_INTEGER_MIN_MAX(long long)
SMEMLINT_MIN_MAX(float, float, float)
SMEMLINT_MIN_MAX(double, double, double)
SMEMLINT_MIN_MAX(double, float, double)
SMEMLINT_MIN_MAX(double, double, float)
#undef SMEMLINT_INTEGER_MIN_MAX
#undef SMEMLINT_MIN_MAX
