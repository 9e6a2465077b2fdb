// Host code that does not compile loses only the facts that depend on it.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s > %t 2>&1 || true
// RUN: FileCheck %s < %t
#define KERNEL(name, ...)                                                                          \
  __global__ void name(__VA_ARGS__) {                                                              \
    extern __shared__ char cells[];                                                                \
    cells[threadIdx.x] = 0;                                                                        \
  }

// CHECK-LABEL: kernel badArgument
// CHECK:      block (96, 1, 1)
// CHECK-NEXT: dynamic bytes 384
// CHECK-NEXT: argument n = 5
KERNEL(badArgument, float *data, int n)
void launchBadArgument() {
  const int threads = 96;
  badArgument<<<1, threads, threads * sizeof(float), missingStream()>>>(missingData(), 5);
}

// CHECK-LABEL: kernel badAssignment
// CHECK: block (threads, 1, 1)
KERNEL(badAssignment)
void launchBadAssignment() {
  int threads = 64;
  threads = missingTuner();
  badAssignment<<<1, threads, 1024>>>();
}

// CHECK-LABEL: kernel badCall
// CHECK: dynamic bytes bytes
KERNEL(badCall)
void launchBadCall() {
  int bytes = 0;
  missingQuery(&bytes);
  badCall<<<1, 32, bytes>>>();
}

// CHECK-LABEL: kernel badLauncher
// CHECK: limit: the kernel is handed to code
KERNEL(badLauncher)
void launchBadLauncher() {
  badLauncher<<<1, 32, 32>>>();
  missingLauncher(badLauncher, 64);
}

// CHECK-LABEL: kernel amidErrors
// CHECK: block (48, 1, 1)
KERNEL(amidErrors)
struct Half : MissingBase {
  Missing member;
  int size = missing;
  Half() : member(1), size(member.x) {}
};
void launchAmidErrors(Missing argument, int n) {
  Half half;
  Half listed{1, 2};
  auto [first, second] = argument;
  for (auto item : argument.items()) {
    n += item;
  }
  switch (argument.kind) {
  case missing::A:
    n = half.size;
  }
  int table[missing] = {1, 2};
  while (missing(n) && table[0]) {
    [&](Missing inner) { return inner + first; }(second);
  }
  static Missing cached = new Missing[n];
  amidErrors<<<1, 48, 48>>>();
}
