// Thread 0 clears the flag, and nothing keeps the others from setting it first. That it then sets
// the flag too, as they do, makes the first store no safer.

__global__ void anyNegative(const int *x, int *result) {
  __shared__ bool found;
  if (threadIdx.x == 0) found = false; // expect: shared-race
  for (int i = 0; i < 4; ++i)
    if (threadIdx.x % 8 == 0 || x[i * 128 + threadIdx.x] < 0) found = true; // expect: shared-race
  __syncthreads();
  result[threadIdx.x] = found;
}

void run(const int *x, int *result) { anyNegative<<<1, 128>>>(x, result); }
