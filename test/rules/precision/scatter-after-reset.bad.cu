// A late reset can erase what another thread has scattered, wherever the data sends it.

__global__ void markSlots(const float *where, int *out, int n) {
  __shared__ int slots[256];
  slots[threadIdx.x] = -1;                                                // expect: shared-race
  slots[static_cast<int>(where[threadIdx.x] * (n - 1))] = threadIdx.x;    // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x];
}

void run(const float *where, int *out, int n) { markSlots<<<1, 256>>>(where, out, n); }
