// A warp reuses its CUB storage with no __syncwarp() in between.
#include "harness.cuh"
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_reduce.cuh>

__global__ void thereAndBack(const int *in, int *out) {
  using Exchange = cub::WarpExchange<int, 2>;
  using Reduce = cub::WarpReduce<int>;
  __shared__ Exchange::TempStorage exchange[2];
  __shared__ Reduce::TempStorage reduce[2];
  const int warp = threadIdx.x / 32;
  int items[2] = {in[2 * threadIdx.x], in[2 * threadIdx.x + 1]};
  Exchange(exchange[warp]).BlockedToStriped(items, items);
  Exchange(exchange[warp]).StripedToBlocked(items, items);  // expect: cub-storage-reuse
  const int lanes = Reduce(reduce[warp]).Sum(1);
  out[threadIdx.x] = items[1] + (threadIdx.x % 32 == 0 ? lanes : 0);
}

int main() {
  int *out = deviceOutput();
  thereAndBack<<<1, 64>>>(deviceInput(), out);
  return verify(out, 64, [](int i) { return input(2 * i + 1) + (i % 32 == 0 ? 32 : 0); });
}
