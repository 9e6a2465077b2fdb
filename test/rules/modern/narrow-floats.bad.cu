// A half2 is read from an odd element of a half array.
#include "harness.cuh"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

__global__ void sumNeighbours(const int *in, int *out) {
  __shared__ __align__(4) half halves[130];
  __shared__ __align__(4) __nv_bfloat16 brains[128];
  __shared__ __align__(4) __nv_fp8_e4m3 bytes[128];
  const int tid = threadIdx.x;
  const float value = in[tid] % 8;
  halves[tid] = __float2half(value);
  brains[tid] = __float2bfloat16(value);
  bytes[tid] = __nv_fp8_e4m3(value);
  __syncthreads();
  if (tid >= 32) return;
  const half2 h = *reinterpret_cast<half2 *>(&halves[4 * tid + 1]);  // expect: misaligned-access
  const __nv_bfloat162 b = reinterpret_cast<__nv_bfloat162 *>(brains)[2 * tid + 1];
  const float4 f = float4(reinterpret_cast<__nv_fp8x4_e4m3 *>(bytes)[tid]);
  out[tid] = int(__low2float(__hadd2(h, h)) + __high2float(b) + f.z);
}

int main() {
  int *out = deviceOutput();
  sumNeighbours<<<1, 128>>>(deviceInput(), out);
  return verify(out, 32, [](int i) { return 2 * (input(4 * i) % 8) + input(4 * i + 3) % 8 + input(4 * i + 2) % 8; });
}
