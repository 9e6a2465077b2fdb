// Correct kernels whose correctness rests on their data, each beside a faulty twin.

// At most one lane finds the key, and a flag carries that out of the search loop.
__global__ void findSlot(const int *keys, int key, int count, int *out) {
  __shared__ int slot;
  int found = -1;
  for (int i = threadIdx.x; i < count; i += blockDim.x)
    if (keys[i] == key) found = i;
  if (found != -1) slot = found;
  __syncthreads();
  out[threadIdx.x] = slot;
}

// Nothing keeps more threads from passing the test than the array has room for.
__global__ void collect(const float *in, int *out) {
  __shared__ int flags[64], kept[16];
  flags[threadIdx.x] = 0;
  if (in[threadIdx.x] > 0.99f) flags[threadIdx.x] = 1;
  __syncthreads();
  int before = 0;
  for (int i = 0; i < threadIdx.x; ++i) before += flags[i];
  if (flags[threadIdx.x]) kept[before] = threadIdx.x; // expect: out-of-bounds (warning)
  __syncthreads();
  out[threadIdx.x] = kept[0];
}

// A plain and an atomic store of one constant agree.
__global__ void raiseFlag(int *out) {
  __shared__ int flag;
  if (threadIdx.x == 1) flag = 1;
  if (threadIdx.x == 40) atomicExch(&flag, 1);
  __syncthreads();
  out[threadIdx.x] = flag;
}
__global__ void raiseOtherFlag(int *out) {
  __shared__ int flag;
  if (threadIdx.x == 1) flag = 1;
  if (threadIdx.x == 40) atomicExch(&flag, 2); // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = flag;
}

// The first warp copies its cells onto themselves while the second reads them.
__global__ void replicate(const int *in, int *out) {
  __shared__ int table[64];
  if (threadIdx.x < 32) table[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  table[threadIdx.x] = table[threadIdx.x % 32];
  __syncthreads();
  out[threadIdx.x] = table[63 - threadIdx.x];
}

// A node that is reached through a pointer in memory may itself be shared.
struct Node { Node *next; };
__global__ void link(Node *const *tails) {
  __shared__ Node pool[64];
  tails[threadIdx.x]->next = &pool[threadIdx.x];
}

// Every case of a switch on data is reached.
__global__ void byDirection(const unsigned char *directions, int *out) {
  __shared__ int cells[66];
  cells[threadIdx.x + 1] = threadIdx.x;
  switch (directions[threadIdx.x]) {
  case 10: out[threadIdx.x] = cells[threadIdx.x + 1]; break;
  case 55: out[threadIdx.x] = 2 * cells[threadIdx.x + 1]; break;
  case 100: out[threadIdx.x] = 3 * cells[threadIdx.x + 1]; break;
  case 145: out[threadIdx.x] = cells[(threadIdx.x ^ 32) + 1]; break; // expect: shared-race
  }
}

// The swap happens only if the argument is 0 or 1.
__global__ void exchange(int *values, unsigned ascending) {
  __shared__ int cells[64];
  cells[threadIdx.x] = values[threadIdx.x];
  if ((values[threadIdx.x] > values[threadIdx.x + 64]) == ascending)
    values[threadIdx.x] = cells[threadIdx.x ^ 32]; // expect: shared-race
}

void launch(int *ints, float *floats, unsigned char *bytes, Node **tails, int a, int b) {
  findSlot<<<1, 64>>>(ints, a, b, ints);
  collect<<<1, 64>>>(floats, ints);
  raiseFlag<<<1, 64>>>(ints);
  raiseOtherFlag<<<1, 64>>>(ints);
  replicate<<<1, 64>>>(ints, ints);
  link<<<1, 64>>>(tails);
  byDirection<<<1, 64>>>(bytes, ints);
  exchange<<<1, 64>>>(ints, a);
}

// The last step of the sort still swaps keys that other threads go on to read.
__global__ void mergeKeys(unsigned *keys) {
  __shared__ unsigned cells[256];
  cells[threadIdx.x] = keys[threadIdx.x];
  cells[threadIdx.x + 128] = keys[threadIdx.x + 128];
  for (unsigned stride = 128; stride > 0; stride /= 2) {
    __syncthreads();
    const unsigned at = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
    if (cells[at] > cells[at + stride]) {
      const unsigned larger = cells[at];
      cells[at] = cells[at + stride];
      cells[at + stride] = larger;
    }
  }
  keys[threadIdx.x] = cells[threadIdx.x + 128]; // expect: shared-race
}

void launchMerge(unsigned *keys) { mergeKeys<<<1, 128>>>(keys); }

// Rows past the end repeat the last one. The word is packed anew from its halves in each trip.
__global__ void clampRows(const unsigned short *in, unsigned *out) {
  __shared__ unsigned packed[100];
  unsigned word = out[threadIdx.x];
  for (int first = 0; first < 128; first += 64) {
    const int row = min(first + (int)threadIdx.x, 99);
    word = (word & 0xffff0000u) | in[2 * row];
    word = (word & 0xffffu) | (unsigned)in[2 * row + 1] << 16;
    packed[row] = word;
  }
  __syncthreads();
  out[threadIdx.x] = packed[threadIdx.x];
}

void launchClamp(unsigned short *in, unsigned *out) { clampRows<<<1, 64>>>(in, out); }
