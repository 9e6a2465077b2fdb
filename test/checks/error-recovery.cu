// Clang takes a type that it cannot find for int, and a shift of it for arithmetic.
// RUN: not smemlint --format=json %s | FileCheck %s --implicit-check-not=no-op-shift

typedef missing::Stream Stream;
using Alias = Stream;

struct Holder {
  Alias stream;
};

Stream &logger();

__device__ int lengthOf(missing::Span cells) { return sizeof(cells) / sizeof(int); }

void prints(Stream first, Holder &holder, missing::Log second) {
  first << 1;
  holder.stream << 2 << 3;
  logger() << 4;
  second << 5;
  auto third = missing::open();
  third << 6;
  auto &fourth = logger();
  fourth << 7;
  missing::out << 8;
}

__global__ void kernel(int *out, int step) {
  step >> 1;
  // CHECK: no-op-shift
  // CHECK: "line": [[@LINE-2]]
}
