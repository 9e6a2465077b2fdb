// The first trip skips the work, so it takes three for two to race. No size is too large for a loop.
__global__ void claimSlots(int *total, int *slots, int tiles) {
  __shared__ int slot;
  for (int tile = 0; tile < tiles; ++tile) {
    if (tile == 0) continue;
    if (threadIdx.x == 0) slot = atomicAdd(total, 1); // expect: shared-race
    __syncthreads();
    slots[tile * 64 + threadIdx.x] = slot;
  }
}
void run(int *total, int *slots, int n) { claimSlots<<<1, 64>>>(total, slots, (n + 1023) / 1024); }
