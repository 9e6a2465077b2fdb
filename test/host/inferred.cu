// With no launch in sight, the block's shape comes from the kernel itself.
// RUN: smemlint --show-launches --checks=-*,no-op-shift %s 2>&1 | FileCheck %s
#include <cassert>

// CHECK-LABEL: kernel byExtent
// CHECK-NEXT: no launch found
// CHECK-NEXT: scenario: block (96,1,1) inferred
__global__ void byExtent() {
  __shared__ int cells[96];
  cells[threadIdx.x] = 0;
}

// CHECK-LABEL: kernel byTile
// CHECK: scenario: block (16,16,1) inferred
__global__ void byTile() {
  __shared__ int tile[16][17];
  tile[threadIdx.y][threadIdx.x] = 0;
}

// CHECK-LABEL: kernel byRowsOfTile
// CHECK: scenario: block (32,8,1) inferred
__global__ void byRowsOfTile() {
  __shared__ int tile[32][32];
  for (int row = 0; row < 32; row += 8) {
    tile[threadIdx.y + row][threadIdx.x] = 0;
  }
}

// CHECK-LABEL: kernel byBounds
// CHECK: scenario: block (384,1,1) inferred
__global__ void __launch_bounds__(384) byBounds() {
  extern __shared__ int cells[];
  cells[threadIdx.x] = 0;
}

// CHECK-LABEL: kernel byAssertion
// CHECK: scenario: block (160,1,1) inferred
__global__ void byAssertion() {
  extern __shared__ int cells[];
  assert(blockDim.x == 160);
  cells[threadIdx.x] = 0;
}
