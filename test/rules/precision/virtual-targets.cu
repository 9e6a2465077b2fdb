// The table of an object in shared memory says which method a call reaches.
#include <new>

struct Reader {
  __device__ virtual int read(const int *cells) const = 0;
};
template <int Stride> struct StridedReader : Reader {
  __device__ int read(const int *cells) const override { return cells[threadIdx.x * Stride]; }
};

template <int Stride> __global__ void readThrough(int *x) {
  __shared__ int cells[64 * Stride];
  __shared__ __align__(8) unsigned char room[sizeof(StridedReader<Stride>)];
  __shared__ Reader *reader;
  if (threadIdx.x == 0) reader = new (room) StridedReader<Stride>;
  cells[threadIdx.x * Stride] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = reader->read(cells);
}
void run(int *x) {
  readThrough<1><<<1, 64>>>(x);
  readThrough<4><<<1, 64>>>(x);
}
