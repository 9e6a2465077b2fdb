// The first exchange leaves a 1 in the cell, but the store that the others race with wrote a 0.

__global__ void raise(int *x) {
  __shared__ int flag;
  if (threadIdx.x == 0) flag = 0; // expect: shared-race or missing-atomic
  atomicExch(&flag, 1);           // expect: shared-race or missing-atomic
  __syncthreads();
  x[threadIdx.x] = flag;
}
void run(int *x) { raise<<<1, 64>>>(x); }
