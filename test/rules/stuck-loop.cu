// Each faulty kernel is followed by a near miss.

template <class T> __device__ T sumOf(const T *values, int count) {
  T sum = 0;
  for (int i = 0, j = 0; i < count; ++j) sum += values[j]; // expect: stuck-loop (error)
  return sum;
}

__global__ void stepsTheWrongCounter(float *data) { *data = sumOf(data, 8); }

__global__ void sumsNothing(float *data) { *data = sumOf(data, 0); }

__global__ void restartsEachTrip(int *data) {
  for (unsigned step = 1; step < 64; step = 2 * threadIdx.y) data[step] = 1; // expect: stuck-loop
}

__global__ void doublesEachTrip(int *data) {
  for (unsigned step = threadIdx.y + 1; step < 64; step *= 2) data[step] = 1;
}

__global__ void pollsACopy(int *flag) {
  const int seen = atomicAdd(flag, 0);
  while (seen == 0) flag[1] = 1; // expect: stuck-loop
}

__global__ void pollsTheFlag(int *flag, volatile int *other) {
  while (atomicAdd(flag, 0) == 0) {}
  while (*other == 0) {}
}

void launch(float *f, int *i) {
  stepsTheWrongCounter<<<1, 1>>>(f);
  sumsNothing<<<1, 1>>>(f);
  restartsEachTrip<<<1, dim3(8, 4)>>>(i);
  doublesEachTrip<<<1, dim3(8, 4)>>>(i);
  pollsACopy<<<1, 1>>>(i);
  pollsTheFlag<<<1, 1>>>(i, i);
}
