// options: -- -arch=sm_90
#include "instructions.cuh"

__global__ void votesInTwoBranches(int *out) {
  __shared__ int packed[32];
  const unsigned before = (1u << threadIdx.x) - 1;
  if (threadIdx.x < 10) packed[__popc(__ballot_sync(~0u, true) & before)] = 1;
  else packed[__popc(__ballot_sync(~0u, true) & before)] = out[0];
  __syncwarp();
  out[1 + threadIdx.x] = packed[31 - threadIdx.x];
}

__global__ void maskNamesAbsentLanes(int *out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = 1;
  if (threadIdx.x < 8) __syncwarp(0xffff);  // expect: divergent-barrier (warning)
  __syncthreads();
  out[threadIdx.x] = tile[31 - threadIdx.x];
}

__global__ void maskNamesExitedLanes(int *out) {
  __shared__ int tile[8];
  if (threadIdx.x >= 8) return;
  tile[threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = tile[7 - threadIdx.x];
}

__global__ void electsALiveLane(int *out) {
  __shared__ int value;
  if (threadIdx.x < 4) return;
  uint32_t chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xfffffff0; selp.u32 %0, 1, 0, p; }" : "=r"(chosen));
  if (chosen) value = threadIdx.x;
  __syncwarp(0xfffffff0);
  out[threadIdx.x] = value;
}

void launch(int *out) {
  votesInTwoBranches<<<1, 32>>>(out);
  maskNamesAbsentLanes<<<1, 32>>>(out);
  maskNamesExitedLanes<<<1, 32>>>(out);
  electsALiveLane<<<1, 32>>>(out);
}
