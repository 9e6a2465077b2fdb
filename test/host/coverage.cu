// A kernel's launches admit all that the code can do, whichever way it gets there.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s 2>&1 | grep -v scenario | FileCheck %s
#include <climits>
#include <cstdlib>

#define KERNEL(name, ...)                                                                          \
  __global__ void name(__VA_ARGS__) {                                                              \
    extern __shared__ char cells[];                                                                \
    cells[threadIdx.x] = 0;                                                                        \
  }

// CHECK-LABEL: kernel named
// CHECK:      block (warp_size, 1, 1)
// CHECK-NEXT: dynamic bytes cc
// CHECK-NEXT: if cc < 4
KERNEL(named)
void launchNamed(int cc, int warp_size) {
  if (cc < 4) {
    named<<<1, warp_size, cc>>>();
  }
}

// Another file may call the wrapper too.
// CHECK-LABEL: kernel exported
// CHECK: block (64, 1, 1)
// CHECK: block (threads, 1, 1)
// CHECK: where threads is opaque
KERNEL(exported)
void startExported(int threads) { exported<<<1, threads, threads>>>(); }
void callExported() { startExported(64); }

// CHECK-LABEL: kernel local
// CHECK:     block (64, 1, 1)
// CHECK-NOT: launch at
KERNEL(local)
static void startLocal(int threads) { local<<<1, threads, threads>>>(); }
void callLocal() { startLocal(64); }

// CHECK-LABEL: kernel handedOver
// CHECK: block (64, 1, 1)
// CHECK: block (threads, 1, 1)
KERNEL(handedOver)
static void startHandedOver(int threads) { handedOver<<<1, threads, threads>>>(); }
void schedule(void (*task)(int));
void callHandedOver() {
  startHandedOver(64);
  schedule(startHandedOver);
}

// CHECK-LABEL: kernel givenAway
// CHECK: limit: the kernel is handed to code that is not in sight
KERNEL(givenAway)
void launchElsewhere(void (*kernel)());
void callGivenAway() {
  givenAway<<<1, 32, 32>>>();
  launchElsewhere(givenAway);
}

// CHECK-LABEL: kernel recursive
// CHECK: dynamic bytes 64
// CHECK: dynamic bytes bytes
KERNEL(recursive)
static void startRecursive(int bytes) {
  recursive<<<1, 32, bytes>>>();
  if (bytes < 4096) {
    startRecursive(2 * bytes);
  }
}
void callRecursive() { startRecursive(32); }

// CHECK-LABEL: kernel remembered
// CHECK:      dynamic bytes earlier n * 4
// CHECK-NEXT: argument n = n
KERNEL(remembered, int n)
void launchRemembered(int n) {
  static const size_t bytes = n * sizeof(int);
  remembered<<<1, 32, bytes>>>(n);
}

// CHECK-LABEL: kernel caught
// CHECK:     dynamic bytes n
// CHECK-NOT: if
KERNEL(caught)
void launchCaught(int n) {
  try {
    if (n > 128) {
      throw n;
    }
  } catch (int) {
  }
  caught<<<1, 32, n>>>();
}

// CHECK-LABEL: kernel beforeExit
// CHECK-NEXT: launch at {{.*}}:[[@LINE+3]]{{$}}
KERNEL(beforeExit)
static int test() {
  beforeExit<<<1, 32, 32>>>();
  return 0;
}
void launchBeforeExit() { exit(test()); }

// CHECK-LABEL: kernel narrowed
// CHECK: dynamic bytes ((n + 128) & 255) + -128
KERNEL(narrowed)
void launchNarrowed(int n) { narrowed<<<1, 32, static_cast<signed char>(n)>>>(); }

// CHECK-LABEL: kernel huge
// CHECK:     if k <= 128
// CHECK:     if 2147483647 < n
// CHECK-NOT: not seen
KERNEL(huge, long n, int k)
void launchHuge(long n, int k) {
  if (k <= 128 && n > INT_MAX) {
    huge<<<1, 32, 32>>>(n, k);
  }
}

// A guard on a member does not outlive a call that may write it.
// CHECK-LABEL: kernel overwritten
// CHECK-NOT: if
KERNEL(overwritten)
struct Plan {
  int bytes;
};
void revise(Plan *plan);
void launchOverwritten(Plan *plan) {
  if (plan->bytes <= 128) {
    revise(plan);
    overwritten<<<1, 32, plan->bytes>>>();
  }
}

// CHECK-LABEL: kernel overridden
// CHECK:     block (96, 1, 1)
// CHECK-NOT: launch at
KERNEL(overridden)
struct Stage {
  virtual void start(int threads) = 0;
};
struct Overriding : Stage {
  void start(int threads) override { overridden<<<1, threads, threads>>>(); }
};
void launchOverridden() {
  Stage *stage = new Overriding;
  stage->start(96);
}

// CHECK-LABEL: kernel derived
// CHECK: block (160, 1, 1)
KERNEL(derived)
template <typename Whole> struct Part {
  void widen() { static_cast<Whole *>(this)->threads = 160; }
};
struct Whole : Plan, Part<Whole> {
  int threads = 32;
};
void launchDerived() {
  Whole whole;
  whole.widen();
  derived<<<1, whole.threads, 1024>>>();
}
