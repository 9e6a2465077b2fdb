// Values reach a launch through locals, members, globals and helpers.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s 2>&1 | FileCheck %s
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <unistd.h>
#include <vector>

#define KERNEL(name, ...)                                                                          \
  __global__ void name(__VA_ARGS__) {                                                              \
    extern __shared__ char cells[];                                                                \
    cells[threadIdx.x] = 0;                                                                        \
  }

// CHECK-LABEL: kernel members
// CHECK:      grid (4, 1, 1)
// CHECK-NEXT: block (8, 16, 1)
// CHECK-NEXT: dynamic bytes 512
KERNEL(members)

// CHECK-LABEL: kernel globals
// CHECK:      block (96, 1, 1)
// CHECK-NEXT: dynamic bytes 700
int threadsPerBlock = 96;
int scratchBytes;
static void configure() { scratchBytes = 700; }
KERNEL(globals)

// CHECK-LABEL: kernel helpers
// CHECK:      grid (4, 1, 1)
// CHECK-NEXT: block (128, 1, 1)
// CHECK-NEXT: dynamic bytes 1024
static unsigned nextPowerOfTwo(unsigned n) {
  unsigned power = 1;
  while (power < n) {
    power *= 2;
  }
  return power;
}
static void pick(int n, int &threads, int *blocks) {
  threads = std::min(nextPowerOfTwo(n / 5), 256U);
  *blocks = (int)ceil((float)n / threads);
}
KERNEL(helpers)

// CHECK-LABEL: kernel structs
// CHECK:      argument shape.rows = 3
// CHECK-NEXT: argument shape.strides[0] = 10
// CHECK-NEXT: argument shape.strides[1] = 20
// CHECK-NEXT: argument shape.scale = 0.5
// CHECK-NEXT: argument shape.bias = null
// CHECK-NEXT: argument out = non-null
struct Shape {
  int rows;
  long strides[2];
  float scale = 0.5F;
  float *bias = nullptr;
};
KERNEL(structs, Shape shape, float *out)

// CHECK-LABEL: kernel firstCall
// CHECK:     dynamic bytes 400
// CHECK:     argument n = 100
// CHECK:     dynamic bytes 400
// CHECK:     argument n = 900
KERNEL(firstCall, int n)
static void launchWithStaticSize(int n) {
  static const size_t bytes = n * sizeof(int);
  firstCall<<<1, 32, bytes>>>(n);
}

// CHECK-LABEL: kernel properties
// CHECK:      block (32, 9, 1)
// CHECK-NEXT: dynamic bytes 49152
KERNEL(properties)

// CHECK-LABEL: kernel sized
// CHECK: dynamic bytes 300
KERNEL(sized)

// CHECK-LABEL: kernel copied
// CHECK: dynamic bytes 900
struct Plan {
  std::vector<int> others;
  int bytes[2] = {0, 900};
};
KERNEL(copied)
void launchCopied() {
  const Plan plan;
  const Plan copy = plan;
  copied<<<1, 32, copy.bytes[1]>>>();
}

// CHECK-LABEL: kernel series
// CHECK: block (64, 1, 1)
// CHECK: block (192, 1, 1)
KERNEL(series)

// A default is a launch of its own, beside what the command line may put in its place.
// CHECK-LABEL: kernel defaulted
// CHECK: block (160, 1, 1)
// CHECK: block (width, 1, 1)
// CHECK-NOT: opaque
KERNEL(defaulted)

// A long table of settings, asked twice.
// CHECK-LABEL: kernel tabled
// CHECK:      block (192, 1, 1)
// CHECK-NEXT: dynamic bytes 999
struct Settings {
  int threads;
  int bytes;
};
#define ROW(n) if (key == (n)) return {192, n};
#define TEN(row, n) row(n##0) row(n##1) row(n##2) row(n##3) row(n##4) \
                    row(n##5) row(n##6) row(n##7) row(n##8) row(n##9)
#define TEN_ROWS(n) TEN(ROW, n)
#define HUNDRED_ROWS(n) TEN_ROWS(n##0) TEN_ROWS(n##1) TEN_ROWS(n##2) TEN_ROWS(n##3) TEN_ROWS(n##4) \
                        TEN_ROWS(n##5) TEN_ROWS(n##6) TEN_ROWS(n##7) TEN_ROWS(n##8) TEN_ROWS(n##9)
static Settings settingsFor(int key) {
  HUNDRED_ROWS(1) HUNDRED_ROWS(2) HUNDRED_ROWS(3) HUNDRED_ROWS(4) HUNDRED_ROWS(5)
  HUNDRED_ROWS(6) HUNDRED_ROWS(7) HUNDRED_ROWS(8) HUNDRED_ROWS(9)
  return {};
}
KERNEL(tabled)
void launchTabled() { tabled<<<1, settingsFor(999).threads, settingsFor(999).bytes>>>(); }

int main(int argc, char **argv) {
  dim3 block(16);
  block.y = 8;
  std::swap(block.x, block.y);
  members<<<4, block, block.x * block.y * sizeof(float)>>>();

  configure();
  globals<<<1, threadsPerBlock, scratchBytes>>>();

  int threads, blocks;
  pick(500, threads, &blocks);
  helpers<<<blocks, threads, threads * sizeof(double)>>>();

  float *out;
  cudaMalloc(&out, 4);
  structs<<<1, 1, 1>>>({3, {10, 20}}, out + 1);

  launchWithStaticSize(100);
  launchWithStaticSize(900);

  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  properties<<<1, dim3(device.warpSize, device.major), device.sharedMemPerBlock>>>();

  std::vector<char> bytes(300);
  bytes[0] = 1;
  sized<<<1, 32, bytes.size()>>>();

  for (int width : {64, 192}) {
    series<<<1, width, width>>>();
  }

  int width = 160;
  if (argc > 1) {
    width = atoi(argv[1]);
  }
  for (int option; (option = getopt(argc, argv, "w:")) >= 0;) {
    width = atoi(optarg);
  }
  defaulted<<<1, width, width>>>();
}
