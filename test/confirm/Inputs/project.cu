// A static template kernel with struct arguments, in a file with its own main, a macro from the
// command line, a header from an include folder, and a call to a function of another file.
#include <shape.cuh>

namespace app {
namespace {
struct Tag {};

template <typename T, int Step>
static __global__ void shift(Tag, Shape shape, T scale, const T *in, T *out) {
  __shared__ T row[WIDTH];
  if (threadIdx.x < shape.width) {
    row[threadIdx.x] = in[threadIdx.x] * scale + shape.bias[0];
  }
#ifdef FIXED
  __syncthreads();
#endif
  if (threadIdx.x + Step < shape.width) {
    out[threadIdx.x] = row[threadIdx.x + Step];
  }
}
} // namespace
} // namespace app

float *allocateElsewhere();

int main() {
  float *data = allocateElsewhere();
  app::shift<float, 32><<<2, WIDTH>>>({}, Shape{'x', WIDTH, data}, 2.0F, data, data + WIDTH);
}
