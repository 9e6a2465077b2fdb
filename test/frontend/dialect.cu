// What nvcc accepts and Clang does not: every kernel is analysed, and there is no error.
// RUN: smemlint --format=json --checks=-*,no-op-shift %s -- -rdc=true | FileCheck %s --implicit-check-not=skipped --implicit-check-not=uninstantiated
// RUN: %if nvcc %{ nvcc -arch=sm_90 -rdc=true -w --fdevice-syntax-only -ptx %s -o %t.ptx %}

#include <cooperative_groups.h>
#include <cuda/barrier>

#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12
#error "not told of nvcc"
#endif

__managed__ int total;

// CHECK: "name": "cacheHints"
__global__ void cacheHints(float4 *out, const float4 *in, int *counts) {
  register int lane = threadIdx.x;
  const int narrowed{threadIdx.x};
  __stcs(out + lane, __ldlu(in + narrowed));
  __stcg(counts, 0);
  atomicAdd(&total, 1);
  assert(lane >= 0);
}

// CHECK: "name": "looseAsm"
__global__ void looseAsm(unsigned *out) {
  unsigned lane;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  asm volatile("{ .reg .u32 %spare; mov.u32 %spare, %laneid; }");
  asm("add.u32 %0, %1, %2;" : "=r"(out[0]) : "r"(lane) "r"(out[1]));
}

// CHECK: "name": "sharedBarrier"
__global__ void sharedBarrier() {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  barrier.arrive_and_wait();
}

template <class T> struct Cell {
  T value = 1;
};

// CHECK: "name": "sharedObjects<float>"
template <class T> __global__ void sharedObjects(T *out) {
  __shared__ Cell<T> cells[32];
  __shared__ Cell<int> first, second;
  cells[threadIdx.x].value = first.value = second.value = 2;
}

template <class T> struct Traits {
  template <int kWidth> static __device__ T convert(T a, T b) { return a + b; }
};

// CHECK: "name": "looseSyntax<int, 4>"
template <class T, int kWidth> __global__ void looseSyntax(T *out) {
  __device__ __shared__ T count;
#pragma unroll
  out[1] = Traits<T>::convert<kWidth>(out[0], 1);
  switch (out[0]) {
  case 0:
    int passedOver = 3;
    out[2] = passedOver;
  case 1:
    __nv_atomic_add(&count, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  }
}
template __global__ void looseSyntax<int, 4>(int *);

// CHECK: "name": "cluster"
__global__ void __cluster_dims__(2, 1, 1) cluster() { cooperative_groups::this_cluster().sync(); }

// CHECK: "name": "child"
// CHECK: "name": "parent"
static __global__ void child(int) {}
__global__ void parent() { child<<<1, 32>>>(1); }

void run(float *out, int n, size_t limit) {
  sharedObjects<<<max(n, 1u), min(limit, size_t{32})>>>(out);
}

// CHECK: "errors": []
