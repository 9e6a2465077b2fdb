// Counts how often a width can be halved.
// It never ends unless it is built with -DSMEMLINT_ITERATION_CAP=N.
#include <cstdio>

__global__ void countHalvings(int *out, unsigned width) {
  unsigned half = width;
  int trips = 0;
  while (half > 1) { // expect: stuck-loop
    half = width / 2;
    ++trips;
#ifdef SMEMLINT_ITERATION_CAP
    if (trips == SMEMLINT_ITERATION_CAP) {
      printf("iteration cap reached\n");
      break;
    }
#endif
  }
  *out = trips;
}

int main() {
  int *device = nullptr;
  static int result[1];
  if (cudaMalloc(&device, sizeof(result)) != cudaSuccess) return 2;
  countHalvings<<<1, 1>>>(device, 64);
  if (cudaGetLastError() != cudaSuccess) return 2;
  if (cudaMemcpy(result, device, sizeof(result), cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
  return result[0] == 6 ? 0 : 1;
}
