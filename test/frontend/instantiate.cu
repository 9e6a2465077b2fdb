// RUN: %status 2 smemlint --format=json %s | FileCheck %s --check-prefix=NONE
// NONE: "name": "tiles::fill"
// NONE: "status": "uninstantiated"

// RUN: %status 1 smemlint --format=json --block 64 --instantiate 'tiles::fill<float, 32>' --instantiate 'tiles::fill<int, 64>' %s | FileCheck %s
// CHECK: "rule": "out-of-bounds"
// CHECK: "kernel": "tiles::fill<float, 32>"
// CHECK: "name": "tiles::fill<int, 64>"
// CHECK: "errors": []

// RUN: %status 2 smemlint --instantiate 'tiles::fill<32>' %s 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: --instantiate

// RUN: %status 2 smemlint --instantiate 'tiles::fil<int, 32>' %s 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: --instantiate 'tiles::fil<int, 32>' names no kernel

namespace tiles {
template <class T, int kSize> __global__ void fill(T *data) {
  __shared__ T tile[kSize];
  tile[threadIdx.x] = data[0];
}
} // namespace tiles
