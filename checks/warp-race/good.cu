// Sums 32 values within one warp.

__global__ void warpSum(int *out) {
  __shared__ volatile int sums[32];
  const int lane = threadIdx.x;
  sums[lane] = lane;
  __syncwarp();
  for (int step = 16; step > 0; step /= 2) {
    if (lane < step) sums[lane] += sums[lane + step];
    __syncwarp();
  }
  if (lane == 0) *out = sums[0];
}

int main() {
  int *device = nullptr;
  static int result[1];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  warpSum<<<1, 32>>>(device);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  return result[0] == 496 ? 0 : 1;
}
