// Launches are found through wrappers, lambdas, switches, kernel pointers and the runtime's calls.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=WRAPPED < %t
#include <cstdlib>
#include <functional>
#include <utility>

template <int N> __global__ void fill(int n) {
  extern __shared__ char cells[];
  cells[threadIdx.x] = n;
}

// CHECK-LABEL: kernel fill<1>
// CHECK: block (64, 1, 1)
// CHECK-LABEL: kernel fill<2>
// CHECK: block (128, 1, 1)
void switched(int threads) {
#define CASE(size, tag)                                                                            \
  case size:                                                                                       \
    fill<tag><<<1, threads, threads>>>(0);                                                         \
    break
  switch (threads) {
    CASE(64, 1);
    CASE(128, 2);
  default:
    abort();
  }
}

// CHECK-LABEL: kernel fill<3>
// CHECK: if n < 100
// CHECK-LABEL: kernel fill<4>
// CHECK: if 100 <= n
void pointed(int n) {
  auto *kernel = n < 100 ? fill<3> : fill<4>;
  kernel<<<1, 32, 32>>>(n);
}

// WRAPPED-LABEL: kernel fill<5>
// WRAPPED:      launch at {{.*}}dispatch.cu:[[@LINE+6]]
// WRAPPED-NEXT: called from {{.*}}dispatch.cu:[[@LINE+8]]
// WRAPPED:      block (48, 1, 1)
// WRAPPED-NEXT: dynamic bytes 96
// WRAPPED-NEXT: argument n = 7
template <typename Kernel, typename... Args> void start(Kernel kernel, int n, Args &&...args) {
  kernel<<<1, n, 2 * n>>>(std::forward<Args>(args)...);
}
template <typename Body> void withFlag(Body body) { body(std::true_type{}); }
void wrapped() { withFlag([threads = 48](auto flag) { start(fill<decltype(flag)::value ? 5 : 0>, threads, 7); }); }

// CHECK-LABEL: kernel fill<6>
// CHECK:      block (8, 4, 1)
// CHECK-NEXT: dynamic bytes 60000
// CHECK-NEXT: opt-in bytes 60000
// CHECK-NEXT: argument n = 11
void packed() {
  int n = 11;
  void *arguments[] = {&n};
  cudaFuncSetAttribute(fill<6>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000);
  cudaLaunchKernel((void *)fill<6>, 1, dim3(8, 4), arguments, 60000, nullptr);
}

// CHECK-LABEL: kernel fill<7>
// CHECK:      block (96, 1, 1)
// CHECK-NEXT: cluster (2, 1, 1)
// CHECK-NEXT: dynamic bytes 0
// CHECK-NEXT: argument n = 12
void configured() {
  cudaLaunchConfig_t config = {};
  config.gridDim = 4;
  config.blockDim = dim3(96);
  cudaLaunchAttribute attributes[1];
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim.x = 2;
  attributes[0].val.clusterDim.y = 1;
  attributes[0].val.clusterDim.z = 1;
  config.attrs = attributes;
  config.numAttrs = 1;
  cudaLaunchKernelEx(&config, fill<7>, 12L);
}

// CHECK-LABEL: kernel fill<8>
// CHECK: block (224, 1, 1)
void measure(const std::function<void()> &work);
void deferred() {
  int threads = 224;
  measure([&] { fill<8><<<1, threads, threads>>>(0); });
}

// Dead code still tells the shape that its kernel is meant for.
// CHECK-LABEL: kernel fill<9>
// CHECK: launch at {{.*}} (not seen to be reached)
// CHECK: block (512, 1, 1)
void dead() {
  int threads = 256;
  if (threads == 512) {
    fill<9><<<1, threads, threads>>>(0);
  }
}

// CHECK-LABEL: kernel fill<10>
// CHECK: block (40, 1, 1)
struct Runner {
  explicit Runner(int warps) : threads(8 * warps) {}
  void operator()() const { fill<10><<<1, threads, threads>>>(0); }
  int threads;
};
void functor() { Runner(5)(); }
