// What the programs in this folder share. Each exits with 0 if its kernel's output is right.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cuda_runtime.h>

constexpr int kCapacity = 4096;

inline int input(int i) { return i * 13 % 101 + 1; }

inline int *deviceInput() {
  static int host[kCapacity];
  for (int i = 0; i < kCapacity; ++i) host[i] = input(i);
  int *device = nullptr;
  cudaMalloc(&device, sizeof(host));
  cudaMemcpy(device, host, sizeof(host), cudaMemcpyHostToDevice);
  return device;
}

inline int *deviceOutput() {
  int *device = nullptr;
  cudaMalloc(&device, kCapacity * sizeof(int));
  cudaMemset(device, 0, kCapacity * sizeof(int));
  return device;
}

template <typename Expected> int verify(const int *device, int count, Expected expected) {
  static int host[kCapacity];
  cudaMemcpy(host, device, sizeof(host), cudaMemcpyDeviceToHost);
  if (const cudaError_t error = cudaGetLastError()) {
    printf("%s\n", cudaGetErrorString(error));
    return 1;
  }
  for (int i = 0; i < count; ++i) {
    if (host[i] != expected(i)) {
      printf("out[%d] is %d, not %d\n", i, host[i], expected(i));
      return 1;
    }
  }
  return 0;
}

__device__ inline uint32_t sharedAddress(const void *pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}
