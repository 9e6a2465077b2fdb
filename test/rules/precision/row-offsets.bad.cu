// A row's length is the difference of two loaded offsets. It is not always 0.

__global__ void reverseRow(const unsigned *offsets, float *x) {
  __shared__ float row[128];
  __shared__ unsigned length;
  if (threadIdx.x == 0) length = offsets[blockIdx.x + 1] - offsets[blockIdx.x];
  __syncthreads();
  for (unsigned k = 0; k < min(length, 128U); k += 128) {
    row[threadIdx.x] = x[threadIdx.x];       // expect: shared-race
    x[threadIdx.x] = row[127 - threadIdx.x]; // expect: shared-race
  }
}
void run(const unsigned *offsets, float *x) { reverseRow<<<8, 128>>>(offsets, x); }
