#define HALVE(x) x >> 1

struct Stream {
  __device__ Stream &operator<<(int) { return *this; }
};

__device__ void dropped(unsigned long mask, int *steps, int choice) {
  mask << 2;                                   // expect: no-op-shift (error)
  if (choice) (steps[0] >> 1);                 // expect: no-op-shift
  for (int i = 0; i < 4; ++i, mask >> 1) {}    // expect: no-op-shift
  HALVE(choice);                               // expect: no-op-shift
  [&] { choice >> 1; }();                      // expect: no-op-shift
  switch (choice) {
  case 1: mask >> 1;                           // expect: no-op-shift
  }
}

__device__ int used(unsigned long mask, int *steps, int choice, Stream stream) {
  mask <<= 2;
  (void)(steps[0] >> 1);
  for (int i = 0; mask >> i; ++i) {}
  steps[1] = HALVE(choice);
  stream << choice;
  steps[2] = ({ choice >> 1; });
  return (++choice, choice >> 1);
}

template <int N> __global__ void neverInstantiated(int step) {
  step >> N; // expect: no-op-shift
}

template <class T> __device__ void mayBeAStream(T sink) { sink << 1; }

template <class T> struct Halver {
  T value;
  __device__ void halve() {
    value >> 1; // expect: no-op-shift
  }
};

__global__ void instantiates() {
  mayBeAStream(Stream());
  Halver<int>{8}.halve();
  Halver<short>{8}.halve();
}
