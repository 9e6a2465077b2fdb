// What is known only at run time stays related and guarded, and never passes for a constant.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s 2>&1 | FileCheck %s
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define KERNEL(name, ...)                                                                          \
  __global__ void name(__VA_ARGS__) {                                                              \
    extern __shared__ char cells[];                                                                \
    cells[threadIdx.x] = 0;                                                                        \
  }

// CHECK-LABEL: kernel related
// CHECK:      block (n, 1, 1)
// CHECK-NEXT: dynamic bytes n * 4
// CHECK-NEXT: argument count = n
// CHECK-NEXT: if n <= 96, by line [[@LINE+5]]
// CHECK-NEXT: if (n % 48) == 0, by line [[@LINE+7]]
// CHECK-NEXT: scenario: block (96,1,1) {{.*}} 384 dynamic bytes, assuming n = 96
KERNEL(related, int count)
void launchRelated(int n) {
  if (n > 96) {
    return;
  }
  assert(n % 48 == 0 && "whole rows");
  related<<<1, n, n * sizeof(float)>>>(n);
}

// CHECK-LABEL: kernel escaped
// CHECK: block (threads, 1, 1)
KERNEL(escaped)
void launchEscaped() {
  int threads = 64;
  scanf("%d", &threads);
  escaped<<<1, threads, 1024>>>();
}

// CHECK-LABEL: kernel counted
// CHECK: dynamic bytes total
KERNEL(counted)
void launchCounted() {
  int total = 0;
  for (int i = 0; i < 100000; ++i) {
    total += i > 50000 ? 1 : 0;
  }
  counted<<<1, 32, total>>>();
}

// CHECK-LABEL: kernel captured
// CHECK: dynamic bytes {{.*}}total
KERNEL(captured)
void launchCaptured(const std::vector<int> &sizes) {
  int total = 0;
  std::for_each(sizes.begin(), sizes.end(), [&](int size) { total += size; });
  captured<<<1, 32, total>>>();
}

// CHECK-LABEL: kernel reassigned
// CHECK: block (tunedThreads, 1, 1)
KERNEL(reassigned)
int tunedThreads = 64;
void tune(int threads) { tunedThreads = threads; }
void launchReassigned() { reassigned<<<1, tunedThreads, 1024>>>(); }

// The device pass sees only the device's side of this function.
// CHECK-LABEL: kernel perSide
// CHECK: block (width(), 1, 1)
KERNEL(perSide)
__host__ __device__ constexpr int width() {
#ifdef __CUDA_ARCH__
  return 32;
#else
  return 64;
#endif
}
void launchPerSide() { perSide<<<1, width(), 1024>>>(); }

// CHECK-LABEL: kernel retried
// CHECK: dynamic bytes {{.*}}bytes + 32
KERNEL(retried)
void launchRetried() {
  int bytes = 0;
again:
  if (rand() % 2 == 0) {
    bytes += 32;
    goto again;
  }
  retried<<<1, 32, bytes>>>();
}

// The same query gives the same unknown.
// CHECK-LABEL: kernel queried
// CHECK:      dynamic bytes columnsOf(table) * 2
// CHECK-NEXT: argument columns = columnsOf(table)
KERNEL(queried, int columns)
struct Table;
int columnsOf(const Table *table);
void launchQueried(const Table *table) {
  queried<<<1, 32, 2 * columnsOf(table)>>>(columnsOf(table));
}

// CHECK-LABEL: kernel doubled
// CHECK:     scenario: block (256,1,1) {{.*}} 256 dynamic bytes
// CHECK:     scenario: block (32,1,1) {{.*}} 32 dynamic bytes
KERNEL(doubled, int columns)
void launchDoubled(int columns) {
  int threads = 32;
  while (threads < columns && threads < 1024) {
    threads *= 2;
  }
  doubled<<<1, threads, threads>>>(columns);
}

// A size that the kernel cannot relate to anything is not given a value.
// CHECK-LABEL: kernel unrelated
// CHECK: scenario: {{.*}} unknown dynamic bytes
KERNEL(unrelated, int n)
void launchUnrelated(int n, int cells) { unrelated<<<1, 32, cells * sizeof(int)>>>(n); }

// CHECK-LABEL: kernel afterKernel
// CHECK: dynamic bytes *count
KERNEL(afterKernel, int *count)
__global__ void countCells(int *count) { *count = 64; }
void launchAfterKernel() {
  int *count;
  cudaMallocManaged(&count, sizeof(int));
  *count = 0;
  countCells<<<1, 1>>>(count);
  cudaDeviceSynchronize();
  afterKernel<<<1, 32, *count>>>(nullptr);
}

// CHECK-LABEL: kernel clamped
// CHECK: block (min(block.x, 256), 1, 1)
KERNEL(clamped)
void launchClamped(dim3 block) {
  if (block.x > 256) {
    block.x = 256;
  }
  clamped<<<1, block.x, block.x>>>();
}
