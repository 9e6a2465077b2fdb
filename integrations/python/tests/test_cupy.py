import cupy
import numpy as np
import pytest

import smemlint

DATA = np.zeros(64, np.float32)

SOURCE = r"""
extern "C" __global__ void mirror(float *x) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
#ifdef MENDED
  __syncthreads();
#endif
  x[threadIdx.x] = tile[63 - threadIdx.x]; // shared-race
}

extern "C" __global__ void count(const float *x, int *counts) {
  __shared__ int tally;
  if (threadIdx.x == 0) tally = 0;
  __syncthreads();
#ifdef MENDED
  if (x[threadIdx.x] > 0) atomicAdd(&tally, 1);
#else
  if (x[threadIdx.x] > 0) tally += 1; // missing-atomic
#endif
  __syncthreads();
  counts[blockIdx.x] = tally;
}

extern "C" __global__ void reverse(float *x, int n) {
  __shared__ float tile[64];
  if (threadIdx.x < n) tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[63 - threadIdx.x]; // uninitialized-read
}

extern "C" __global__ void stage(const float *x) {
  extern __shared__ float cells[];
  cells[threadIdx.x] = x[threadIdx.x];
}

template <int N> __global__ void clear() {
  __shared__ float tile[N];
  tile[threadIdx.x] = 0; // out-of-bounds
}
"""


def kernel(name, *options):
    return cupy.RawKernel(SOURCE, name, options)


def test_missing_barrier(expect):
    expect(smemlint.check(kernel("mirror"), (1,), (64,), (DATA,)), "shared-race")
    assert smemlint.check(kernel("mirror", "-DMENDED"), (1,), (64,), (DATA,)).findings == []


def test_missing_atomic(expect):
    expect(smemlint.check(kernel("count"), (1,), (64,), (DATA, DATA)), "missing-atomic")
    mended = kernel("count", "--use_fast_math", "-D MENDED")
    assert smemlint.check(mended, (1,), (64,), (DATA, DATA)).findings == []


def test_overrun_in_a_template(expect):
    expect(smemlint.check(kernel("clear<32>"), (1,), (64,), ()), "out-of-bounds")
    assert smemlint.check(kernel("clear<64>"), (1,), (64,), ()).findings == []


def test_unwritten_read(expect):
    expect(smemlint.check(kernel("reverse"), 1, 64, (DATA, np.int32(60))), "uninitialized-read")
    assert smemlint.check(kernel("reverse"), 1, 64, (DATA, 64)).findings == []


def test_too_few_dynamic_bytes(expect):
    result = smemlint.check(kernel("stage"), 1, 64, (DATA,), 64)  # dynamic-size-too-small
    expect(result, "dynamic-size-too-small")
    assert smemlint.check(kernel("stage"), 1, 64, (DATA,), 256).findings == []


def test_lines_of_a_formatted_string(expect):
    size = 16
    source = f"""
    #include <cupy/complex.cuh>
    extern "C" __global__ void formatted() {{
      __shared__ float tile[{size}];
      tile[threadIdx.x + {size}] = complex<float>(1, 2).real(); // formatted
    }}"""
    result = smemlint.check(cupy.RawKernel(source, "formatted"), 1, 1, ())
    expect(result, "out-of-bounds", "formatted")


def test_what_cannot_be_checked_raises():
    with pytest.raises(smemlint.SmemlintError, match="names no kernel"):
        smemlint.check(kernel("absent"), 1, 64, ())
    broken = cupy.RawKernel('extern "C" __global__ void k() { undeclared(); }', "k")
    with pytest.raises(smemlint.SmemlintError, match="undeclared"):
        smemlint.check(broken, 1, 64, ())
