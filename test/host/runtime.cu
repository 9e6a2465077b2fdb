// The runtime and the driver offer many ways to launch a kernel, and to raise its limit.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s 2>&1 | grep -v scenario | FileCheck %s
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s -- -DCUDA_API_PER_THREAD_DEFAULT_STREAM \
// RUN:   2>&1 | grep -v scenario | FileCheck %s
#include <cuda.h>
#include <functional>
#include <mutex>

#define KERNEL(name, ...)                                                                          \
  __global__ void name(__VA_ARGS__) {                                                              \
    extern __shared__ char cells[];                                                                \
    cells[threadIdx.x] = 0;                                                                        \
  }
constexpr auto kLimit = cudaFuncAttributeMaxDynamicSharedMemorySize;

// CHECK-LABEL: kernel node
// CHECK:      block (96, 1, 1)
// CHECK-NEXT: dynamic bytes 200
// CHECK-NEXT: argument n = 3
KERNEL(node, int n)
void addNode(cudaGraph_t graph) {
  int n = 3;
  void *arguments[] = {&n};
  cudaKernelNodeParams parameters = {};
  parameters.func = (void *)node;
  parameters.gridDim = 1;
  parameters.blockDim = 96;
  parameters.sharedMemBytes = 200;
  parameters.kernelParams = arguments;
  cudaGraphNode_t added;
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &parameters);
}

// CHECK-LABEL: kernel driven
// CHECK:      block (8, 4, 2)
// CHECK-NEXT: dynamic bytes 60000
// CHECK-NEXT: opt-in bytes 65536
// CHECK-NEXT: argument n = 4
KERNEL(driven, int n)
void launchDriven() {
  cudaFunction_t handle;
  cudaGetFuncBySymbol(&handle, (const void *)driven);
  cuFuncSetAttribute(handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 65536);
  int n = 4;
  void *arguments[] = {&n};
  cuLaunchKernel(handle, 1, 1, 1, 8, 4, 2, 60000, nullptr, arguments, nullptr);
}

// CHECK-LABEL: kernel cooperative
// CHECK: block (64, 1, 1)
KERNEL(cooperative)
void launchCooperative() { cudaLaunchCooperativeKernel((void *)cooperative, 1, 64, nullptr, 64, 0); }

// CHECK-LABEL: kernel child
// CHECK:      block (48, 1, 1)
// CHECK-NEXT: dynamic bytes 48
KERNEL(child)
__device__ void startChild(int threads) { child<<<1, threads, threads>>>(); }
__global__ void parent() {
  if (threadIdx.x == 0) {
    startChild(48);
  }
}

// CHECK-LABEL: kernel bound
// CHECK:      block (256, 1, 1)
// CHECK-NEXT: dynamic bytes 768
// CHECK-NOT:  launch at
KERNEL(bound)
static void repeat(std::function<void(int)> work) { work(256); }
void launchBound() {
  int width = 3;
  const std::function<void(int)> work = [&](int threads) { bound<<<1, threads, width * threads>>>(); };
  repeat(work);
}

// CHECK-LABEL: kernel occupied
// CHECK: block (threads, 1, 1)
// CHECK: if (threads % 32) == 0
// CHECK: where the device chooses threads from 32 to 256
KERNEL(occupied)
void launchOccupied() {
  int blocks, threads;
  cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, occupied, 0, 256);
  occupied<<<1, threads, threads>>>();
}

// CHECK-LABEL: kernel described
// CHECK: block (32, 1, 1)
KERNEL(described)
const cudaDeviceProp *currentDevice();
void launchDescribed() { described<<<1, currentDevice()->warpSize, 32>>>(); }

// CHECK-LABEL: kernel conditional
// CHECK: opt-in bytes 49152 < bytes ? bytes : -1
KERNEL(conditional)
void launchConditional(int bytes) {
  if (bytes > 48 * 1024) {
    cudaFuncSetAttribute(conditional, kLimit, bytes);
  }
  conditional<<<1, 32, bytes>>>();
}

// CHECK-LABEL: kernel once
// CHECK:     opt-in bytes 70000
// CHECK-NOT: launch at
KERNEL(once)
void launchOnce() {
  static std::once_flag flag;
  std::call_once(flag, [] { cudaFuncSetAttribute(once, kLimit, 70000); });
  once<<<1, 32, 70000>>>();
}

// The first call opts in for the kernel that it picks, and a later one may pick the other.
// CHECK-LABEL: kernel variant<true>
// CHECK:     opt-in bytes masked ? 70000 : -1
// CHECK-NOT: opaque
template <bool> KERNEL(variant)
void launchVariant(bool masked) {
  auto *kernel = masked ? variant<true> : variant<false>;
  static const cudaError_t raised = cudaFuncSetAttribute(kernel, kLimit, 70000);
  kernel<<<1, 32, 70000>>>();
}

// CHECK-LABEL: kernel instance<1>
// CHECK:     opt-in bytes 80000
// CHECK-LABEL: kernel instance<2>
// CHECK-NOT: opt-in
template <int> KERNEL(instance)
static const cudaError_t kRaised = cudaFuncSetAttribute(instance<1>, kLimit, 80000);
void launchInstances() {
  instance<1><<<1, 32, 80000>>>();
  instance<2><<<1, 32, 80000>>>();
}
