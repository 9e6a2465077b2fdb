// What nvcc accepts, and Clang only after a repair of the text. The race shows that lines stay.
// RUN: %status 1 smemlint --format=json %s -- -arch=sm_100a | FileCheck %s --implicit-check-not=skipped --implicit-check-not=uninstantiated --implicit-check-not=unknown-call
// RUN: %if nvcc %{ nvcc -arch=sm_100a -w --fdevice-syntax-only -ptx %s -o %t.ptx %}

#include <cuda.h>
#include <utility>

#define UNROLL #pragma unroll

template <int N> struct Order {
  using Index = int;
  template <bool kForward> __device__ int at(int i) const { return kForward ? i : N - 1 - i; }
  template <int kStep> static __device__ int scale(int i) { return i * kStep; }
};

template <class Layout, int N> __global__ void keywords(int *out) {
  __shared__ int cells[N];
  const auto order = Order<N>();
  constexpr bool kForward = N > 4;
  cells[order.at<kForward>(threadIdx.x)] = Layout::scale<N>(1);
  // CHECK: "rule": "shared-race"
  // CHECK: "line": [[#@LINE+1]],
  out[threadIdx.x] = cells[order.at<false>(threadIdx.x)];
}

struct Scale {
  __device__ float apply(float value) const;
};
float Scale::apply(float value) const { return 2 * value; }

__device__ void wait();
void wait() { __syncthreads(); }

template <class T> __host__ __device__ T twice(T value);
template <class T> inline T twice(T value) { return value + value; }

struct Empty {
  Empty() {}
  float cells[32];
};
struct Holder {
  Empty inner;
};

struct Fragment {
  static constexpr int kRegisters = 4;
  float value[kRegisters];
};
template <class F> __device__ float first(const F (&fragments)[2]) {
  static_assert(fragments[0].kRegisters == 4);
  using Sum = decltype(std::declval<float>() + sizeof(std::declval<F>()));
  return Sum(fragments[0].value[0]);
}

template <bool kHint> __device__ int hinted(int value) {
  if constexpr (kHint) {
    asm volatile("add.s32 %0, %1, %2;" : "=r"(value) : "r"(value));
  }
  return value;
}

// CHECK: "name": "lenient"
__global__ void lenient(float *out, float2 *pairs, ulonglong2 *wide) {
  __shared__ Holder holder;
  const Fragment fragments[2] = {};
  void *raw = holder.inner.cells;
  raw += 4 * threadIdx.x;
  *static_cast<float *>(raw + 0) = first(fragments) + hinted<false>(1);
  wait();
  UNROLL
  for (int i = 0; i < 2; ++i) {
    out[threadIdx.x] += Scale().apply(twice(holder.inner.cells[31 - threadIdx.x]));
  }
  pairs[threadIdx.x] = __ffma2_rn(pairs[32], pairs[33], pairs[34]);
  atomicExch(wide, wide[1]);
}

void run(int *out, float *values) {
  alignas(64) CUtensorMap map{};
  keywords<Order<2>, 64> << <1, 64 >> > (out);
  lenient<<<1, 32>>>(values, nullptr, nullptr);
}

// CHECK: "errors": []
