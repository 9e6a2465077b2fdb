// A long parse that is going to be repeated stops early. The second one must lose no instance.
// RUN: %status 1 smemlint --format=json %s | FileCheck %s --implicit-check-not=skipped --implicit-check-not=uninstantiated

struct Forward {
  template <int kStep> static __device__ int at(int i) { return i * kStep; }
};

template <int kDepth, int kPath> struct Tree {
  static constexpr int kLeaves =
      Tree<kDepth - 1, 2 * kPath>::kLeaves + Tree<kDepth - 1, 2 * kPath + 1>::kLeaves;
};
template <int kPath> struct Tree<0, kPath> {
  static constexpr int kLeaves = 1;
};

template <class Order, int kDepth> __global__ void mirror(int *out) {
  __shared__ int cells[64];
  // The keyword `template` is missing.
  cells[Order::at<1>(threadIdx.x)] = Tree<kDepth, 0>::kLeaves + threadIdx.x;
  // CHECK: "rule": "shared-race"
  // CHECK: "line": [[#@LINE+1]],
  out[threadIdx.x] = cells[63 - threadIdx.x];
}

// CHECK-DAG: "name": "mirror<Forward, 15>"
// CHECK-DAG: "name": "mirror<Forward, 2>"
void run(int *out) {
  mirror<Forward, 15><<<1, 64>>>(out);
  mirror<Forward, 2><<<1, 64>>>(out);
}
