// Every launch that a list or a loop makes is kept, or is covered by one with unknowns.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s 2>&1 | grep -v scenario | FileCheck %s
#include <array>
#include <cstdlib>
#include <vector>

#define KERNEL(name, ...)                                                                          \
  __global__ void name(__VA_ARGS__) {                                                              \
    extern __shared__ char cells[];                                                                \
    cells[threadIdx.x] = 0;                                                                        \
  }
bool failed();

// CHECK-LABEL:   kernel listed
// CHECK-COUNT-6: launch at
// CHECK:         block (1024, 1, 1)
KERNEL(listed)
void launchListed() {
  int sizes[] = {16, 32, 64, 128, 256, 512, 1024};
  for (int i = 0; i < 7; ++i) {
    listed<<<1, sizes[i], 1024>>>();
    if (failed()) {
      return;
    }
  }
}

// CHECK-LABEL: kernel contained
// CHECK: argument n = 768
// CHECK: argument n = 5120
// CHECK: argument n = 77
// CHECK: argument n = 11
// CHECK: argument n = 13
// CHECK-NOT: launch at
KERNEL(contained, int n)
static const std::vector<int> kWidths = {768, 5120};
void launchContained() {
  std::vector<int> widths = kWidths;
  widths.push_back(77);
  for (int width : widths) {
    contained<<<1, 32, 32>>>(width);
  }
  for (int width : std::array{11, 13}) {
    contained<<<1, 32, 32>>>(width);
  }
}

// CHECK-LABEL: kernel sorted
// CHECK-NOT: argument n = {{[35]}}
KERNEL(sorted, int n)
void shuffle(std::vector<int>::iterator first, std::vector<int>::iterator last);
void launchSorted() {
  std::vector<int> widths{5, 3};
  shuffle(widths.begin(), widths.end());
  sorted<<<1, 32, 32>>>(widths[0]);
}

// CHECK-LABEL: kernel doubling
// CHECK: dynamic bytes 16384
KERNEL(doubling)
void launchDoubling() {
  for (int bytes = 32; bytes <= 16384; bytes *= 2) {
    doubling<<<1, 32, bytes>>>();
  }
}

// CHECK-LABEL: kernel repeated
// CHECK:     launch at
// CHECK-NOT: launch at
KERNEL(repeated)
void launchRepeated(int trips) {
  for (int i = 0; i < trips; ++i) {
    repeated<<<1, 32, 32>>>();
  }
}

// CHECK-LABEL: kernel stepping
// CHECK:      argument n = 4
// CHECK:      argument n = (trip * 2) + 6
// CHECK-NEXT: if ((trip * 2) + 6) < 5000
KERNEL(stepping, int n)
void launchStepping() {
  for (int i = 0; i < 5000; i += 2) {
    stepping<<<1, 32, 32>>>(i);
  }
}

// CHECK-LABEL: kernel halving
// CHECK: argument n = ((count / 2) / 2) >> trip
KERNEL(halving, int n)
void launchHalving(int count) {
  for (; count > 1; count /= 2) {
    halving<<<1, 32, 32>>>(count);
  }
}

// CHECK-LABEL: kernel alternating
// CHECK:     argument to = non-null
// CHECK-NOT: launch at
KERNEL(alternating, float *from, float *to)
void launchAlternating(int trips) {
  float *from, *to;
  cudaMalloc(&from, 4);
  cudaMalloc(&to, 4);
  for (int i = 0; i < trips; ++i) {
    alternating<<<1, 32, 32>>>(from, to);
    std::swap(from, to);
  }
}

// CHECK-LABEL: kernel late
// CHECK: block (512, 1, 1)
KERNEL(late)
void launchLate() {
  for (int i = 0; i < 5000; ++i) {
    late<<<1, 32, 1024>>>();
    if (i == 4000) {
      late<<<1, 512, 1024>>>();
    }
  }
}

// The extremes of a long series stay fixed values.
// CHECK-LABEL: kernel many
// CHECK: argument n = 49
// CHECK: argument n = repetition <
KERNEL(many, int n)
void launchMany() {
  for (int i = 0; i < 50; ++i) {
    many<<<1, 32, 32>>>(i * 7 % 50);
  }
}

// CHECK-LABEL: kernel countdown
// CHECK-NEXT: launch at {{.*}}:[[@LINE+7]]{{$}}
KERNEL(countdown)
void launchCountdown(unsigned count) {
  for (int device = count - 1; device >= 0; --device) {
    if (device > count) {
      abort();
    }
    countdown<<<1, 32, 32>>>();
  }
}
