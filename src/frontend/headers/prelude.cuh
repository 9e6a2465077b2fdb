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
static inline __host__ unsigned umin(unsigned a, unsigned b) { return min(a, b); }
static inline __host__ unsigned umax(unsigned a, unsigned b) { return max(a, b); }
static inline __host__ long long llmin(long long a, long long b) { return min(a, b); }
static inline __host__ long long llmax(long long a, long long b) { return max(a, b); }
static inline __host__ unsigned long long ullmin(unsigned long long a, unsigned long long b) {
  return min(a, b);
}
static inline __host__ unsigned long long ullmax(unsigned long long a, unsigned long long b) {
  return max(a, b);
}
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

// nvcc's atomic built-ins are GCC's with a scope. The widest scope stands for all.
enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define __nv_atomic_fetch_add(p, v, order, ...) __atomic_fetch_add(p, v, order)
#define __nv_atomic_add (void)__nv_atomic_fetch_add
#define __nv_atomic_fetch_sub(p, v, order, ...) __atomic_fetch_sub(p, v, order)
#define __nv_atomic_sub (void)__nv_atomic_fetch_sub
#define __nv_atomic_fetch_and(p, v, order, ...) __atomic_fetch_and(p, v, order)
#define __nv_atomic_and (void)__nv_atomic_fetch_and
#define __nv_atomic_fetch_or(p, v, order, ...) __atomic_fetch_or(p, v, order)
#define __nv_atomic_or (void)__nv_atomic_fetch_or
#define __nv_atomic_fetch_xor(p, v, order, ...) __atomic_fetch_xor(p, v, order)
#define __nv_atomic_xor (void)__nv_atomic_fetch_xor
#define __nv_atomic_fetch_min(p, v, order, ...) __atomic_fetch_min(p, v, order)
#define __nv_atomic_min (void)__nv_atomic_fetch_min
#define __nv_atomic_fetch_max(p, v, order, ...) __atomic_fetch_max(p, v, order)
#define __nv_atomic_max (void)__nv_atomic_fetch_max
#define __nv_atomic_load(p, out, order, ...) __atomic_load(p, out, order)
#define __nv_atomic_load_n(p, order, ...) __atomic_load_n(p, order)
#define __nv_atomic_store(p, v, order, ...) __atomic_store(p, v, order)
#define __nv_atomic_store_n(p, v, order, ...) __atomic_store_n(p, v, order)
#define __nv_atomic_exchange(p, v, out, order, ...) __atomic_exchange(p, v, out, order)
#define __nv_atomic_exchange_n(p, v, order, ...) __atomic_exchange_n(p, v, order)
#define __nv_atomic_compare_exchange(p, old, v, weak, success, failure, ...)                       \
  __atomic_compare_exchange(p, old, v, weak, success, failure)
#define __nv_atomic_compare_exchange_n(p, old, v, weak, success, failure, ...)                     \
  __atomic_compare_exchange_n(p, old, v, weak, success, failure)
#define __nv_atomic_thread_fence(...) __threadfence()

// Clang drops an assumption that reads a built-in variable, which it takes for a side effect.
#define __builtin_assume(...) ((__VA_ARGS__) ? (void)0 : __builtin_unreachable())
#define __assume __builtin_assume

// Clang needs no closure types of its own for lambdas that go to the device.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// The packed arithmetic of crt/sm_100_rt.h.
#define SMEMLINT_PAIRS(mode)                                                                       \
  static __device__ inline float2 __fadd2_##mode(float2 a, float2 b) {                             \
    return {__fadd_##mode(a.x, b.x), __fadd_##mode(a.y, b.y)};                                     \
  }                                                                                                \
  static __device__ inline float2 __fmul2_##mode(float2 a, float2 b) {                             \
    return {__fmul_##mode(a.x, b.x), __fmul_##mode(a.y, b.y)};                                     \
  }                                                                                                \
  static __device__ inline float2 __ffma2_##mode(float2 a, float2 b, float2 c) {                   \
    return {__fmaf_##mode(a.x, b.x, c.x), __fmaf_##mode(a.y, b.y, c.y)};                           \
  }
#if __CUDA_ARCH__ >= 1000
SMEMLINT_PAIRS(rd)
SMEMLINT_PAIRS(rn)
SMEMLINT_PAIRS(ru)
SMEMLINT_PAIRS(rz)
#endif
#undef SMEMLINT_PAIRS

// The 128-bit atomics of crt/sm_90_rt.h take any type of that size.
template <class T, bool = sizeof(T) == 16> struct __smemlint_wide {};
template <class T> struct __smemlint_wide<T, true> { typedef T type; };
#define SMEMLINT_WIDE_ATOMICS(scope)                                                               \
  template <class T>                                                                               \
  __device__ typename __smemlint_wide<T>::type atomicExch##scope(T *address, T value) {            \
    unsigned long long *from = (unsigned long long *)&value, *to = (unsigned long long *)address;  \
    for (int half = 0; half < 2; ++half) from[half] = atomicExch(to + half, from[half]);           \
    return value;                                                                                  \
  }                                                                                                \
  template <class T>                                                                               \
  __device__ typename __smemlint_wide<T>::type atomicCAS##scope(T *address, T old, T value) {      \
    unsigned long long *from = (unsigned long long *)&value, *to = (unsigned long long *)address;  \
    for (int half = 0; half < 2; ++half)                                                           \
      from[half] = atomicCAS(to + half, ((unsigned long long *)&old)[half], from[half]);           \
    return value;                                                                                  \
  }
#if __CUDA_ARCH__ >= 900
SMEMLINT_WIDE_ATOMICS()
SMEMLINT_WIDE_ATOMICS(_block)
SMEMLINT_WIDE_ATOMICS(_system)
#endif
#undef SMEMLINT_WIDE_ATOMICS

#include "repairs.cuh"
