// One fault is one finding, its consequences are silent, and unrelated faults are all reported.

__global__ void oneBarrierForTwoArrays(float *data) {
  __shared__ float left[64], right[64];
  left[threadIdx.x] = data[threadIdx.x];       // expect-related
  right[threadIdx.x] = data[64 + threadIdx.x]; // expect-related
  float sum = left[63 - threadIdx.x];          // expect: shared-race
  sum += right[threadIdx.x ^ 1];               // expect-related
  data[threadIdx.x] = sum;
}

__global__ void twoBarriersForTwoArrays(float *data) {
  __shared__ float left[64], right[64];
  left[threadIdx.x] = data[threadIdx.x];
  right[threadIdx.x] = left[63 - threadIdx.x]; // expect: shared-race
  data[threadIdx.x] = right[63 - threadIdx.x]; // expect: shared-race
}

// Either barrier mends the race on `whole`, but that does not make the other two races one.
__global__ void oneRaceSpansTwo(float *data) {
  __shared__ float whole[64], early[64], late[64];
  whole[threadIdx.x] = data[threadIdx.x];
  early[threadIdx.x] = data[64 + threadIdx.x];
  late[threadIdx.x] = early[63 - threadIdx.x]; // expect: shared-race
  float sum = late[63 - threadIdx.x];          // expect: shared-race
  sum += whole[63 - threadIdx.x];              // expect-related
  data[threadIdx.x] = sum;
}

__global__ void twoRacesOnOneArray(float *data) {
  __shared__ float cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  const float first = cells[63 - threadIdx.x]; // expect: shared-race
  __syncthreads();
  cells[threadIdx.x] = first;
  data[threadIdx.x] = cells[63 - threadIdx.x]; // expect: shared-race
}

// Each step needs a barrier, but the code has one cause: it was written with none.
__global__ void racesOfOnePhase(float *data) {
  __shared__ float cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  const float first = cells[63 - threadIdx.x]; // expect: shared-race
  cells[threadIdx.x] = first;                  // expect-related
  data[threadIdx.x] = cells[63 - threadIdx.x]; // expect-related
}

__global__ void raceThenLockstep(int *data) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x < 32) {
    sums[threadIdx.x] += sums[threadIdx.x + 32]; // expect: shared-race
    data[threadIdx.x] = sums[threadIdx.x ^ 1];   // expect: warp-race
  }
}

__global__ void overrunBesideRace(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  const int first = cells[63 - threadIdx.x]; // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = first + cells[threadIdx.x + 1]; // expect: out-of-bounds
}

__global__ void overrunCausesRace(int *data) {
  __shared__ int tile[9][8];
  tile[threadIdx.y][threadIdx.x] = data[threadIdx.y * 16 + threadIdx.x]; // expect: out-of-bounds
  __syncthreads();
  *data = tile[0][0];
}

__global__ void divergenceCausesRace(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x < 32) __syncthreads(); // expect: divergent-barrier
  data[threadIdx.x] = cells[63 - threadIdx.x];
}

__global__ void raceBeforeDivergence(int *data) {
  __shared__ int cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[63 - threadIdx.x]; // expect: shared-race
  __syncthreads();
  if (threadIdx.x < 32) __syncthreads(); // expect: divergent-barrier
}

__global__ void lostUpdateThenRacyRead(int *data) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  ++count;                   // expect: missing-atomic
  data[threadIdx.x] = count; // expect: shared-race
}

__global__ void shortInTwoLaunches(int *data) {
  extern __shared__ int cells[];
  cells[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = cells[blockDim.x - 1 - threadIdx.x];
}

// One instance has a single warp, but one barrier mends both.
template <int Threads> __global__ void oneWarpOrMany(int *data) {
  __shared__ int cells[Threads];
  cells[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = cells[Threads - 1 - threadIdx.x]; // expect: shared-race
}

void launch(float *f, int *i) {
  oneWarpOrMany<32><<<1, 32>>>(i);
  oneWarpOrMany<64><<<1, 64>>>(i);
  oneBarrierForTwoArrays<<<1, 64>>>(f);
  twoBarriersForTwoArrays<<<1, 64>>>(f);
  oneRaceSpansTwo<<<1, 64>>>(f);
  twoRacesOnOneArray<<<1, 64>>>(f);
  racesOfOnePhase<<<1, 64>>>(f);
  raceThenLockstep<<<1, 64>>>(i);
  overrunBesideRace<<<1, 64>>>(i);
  overrunCausesRace<<<1, dim3(16, 8)>>>(i);
  divergenceCausesRace<<<1, 64>>>(i);
  raceBeforeDivergence<<<1, 64>>>(i);
  lostUpdateThenRacyRead<<<1, 64>>>(i);
  shortInTwoLaunches<<<1, 128, 128>>>(i); // expect: dynamic-size-too-small
  shortInTwoLaunches<<<1, 64, 64>>>(i);   // expect-related
}

// Launches that share their size are one finding. One that writes another is a second.
template <int Threads> __global__ void stageAll(float *x) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = x[threadIdx.x];
}
void runStageAll(float *x) {
  const int bytes = 32 * sizeof(float);
  stageAll<128><<<1, 128, bytes>>>(x); // expect: dynamic-size-too-small
  stageAll<256><<<1, 256, bytes>>>(x);
  stageAll<512><<<1, 512, 512 * sizeof(short)>>>(x); // expect: dynamic-size-too-small
}

// The second launch would need `width >= 64`, which is no news once the race is reported.
__global__ void folded(int *data, int width) {
  __shared__ int cells[64];
  cells[threadIdx.x % width] = data[threadIdx.x]; // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = cells[0];
}
void runFolded(int *data, int width) {
  folded<<<1, 64>>>(data, 32);
  folded<<<1, 64>>>(data, width);
}
