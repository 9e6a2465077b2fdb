// Read before every CUDA file: Clang's view of the toolkit, and what nvcc has on top of it.
#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

#include <assert.h>
#include <new>
#include <stdio.h>
#include <time.h>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDA_API_VER_MAJOR__ __CUDACC_VER_MAJOR__
#define __CUDA_API_VER_MINOR__ __CUDACC_VER_MINOR__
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

// To a kernel, managed memory is device memory. Clang ignores the attribute.
#undef __managed__
#define __managed__ __device__

// Cache hints do not change what is accessed. Clang has only some of them, for only some types.
template <class T> struct __smemlint_same { typedef T type; };
#define SMEMLINT_LOAD(name)                                                                        \
  template <class T> __device__ __forceinline__ T name(const T *address) { return *address; }
#define SMEMLINT_STORE(name)                                                                       \
  template <class T>                                                                               \
  __device__ __forceinline__ void name(T *address, typename __smemlint_same<T>::type value) {      \
    *address = value;                                                                              \
  }
SMEMLINT_LOAD(__ldca)
SMEMLINT_LOAD(__ldcg)
SMEMLINT_LOAD(__ldcs)
SMEMLINT_LOAD(__ldcv)
SMEMLINT_LOAD(__ldg)
SMEMLINT_LOAD(__ldlu)
SMEMLINT_STORE(__stcg)
SMEMLINT_STORE(__stcs)
SMEMLINT_STORE(__stwb)
SMEMLINT_STORE(__stwt)
#undef SMEMLINT_LOAD
#undef SMEMLINT_STORE
