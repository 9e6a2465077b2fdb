import numpy as np
import pytest
from numba import cuda, float32, int32

import smemlint

DATA = np.zeros(64, np.float32)


def mirror(synchronised):
    @cuda.jit
    def kernel(x):
        tile = cuda.shared.array(64, float32)
        t = cuda.threadIdx.x
        tile[t] = x[t]
        if synchronised:
            cuda.syncthreads()
        x[t] = tile[63 - t]  # shared-race

    return kernel


def test_missing_barrier(expect):
    finding = expect(smemlint.check(mirror(False), 1, 64, (DATA,)), "shared-race")
    assert finding.variable == "tile"
    assert "cuda.syncthreads()" in str(finding)
    assert smemlint.check(mirror(True), 1, 64, (DATA,)).findings == []


@cuda.jit
def count_positive(x, counts, atomically):
    tally = cuda.shared.array(1, int32)
    if cuda.threadIdx.x == 0:
        tally[0] = 0
    cuda.syncthreads()
    if x[cuda.grid(1)] > 0:
        if atomically:
            cuda.atomic.add(tally, 0, 1)
        else:
            tally[0] += 1  # missing-atomic
    cuda.syncthreads()
    counts[cuda.blockIdx.x] = tally[0]


def test_missing_atomic(expect):
    counts = np.zeros(2, np.int32)
    expect(smemlint.check(count_positive, 2, 32, (DATA, counts, False)), "missing-atomic")
    assert smemlint.check(count_positive, 2, 32, (DATA, counts, True)).findings == []


@cuda.jit(device=True)
def put(tile, row, column):
    tile[row, column] = 1  # out-of-bounds


@cuda.jit
def fill(x):
    tile = cuda.shared.array((4, 8), float32)
    put(tile, cuda.threadIdx.y, cuda.threadIdx.x)


def test_overrun_in_a_device_function(expect):
    finding = expect(smemlint.check(fill, 1, (8, 5), (DATA,)), "out-of-bounds")
    assert "tile[4, 0], past the end of 'float32 tile[4, 8]'" in finding.message
    assert smemlint.check(fill, 1, (8, 4), (DATA,)).findings == []


def test_overrun_into_the_next_row(expect):
    finding = expect(smemlint.check(fill, 1, (9, 1), (DATA,)), "out-of-bounds")
    assert "index 8 in a dimension of 8" in finding.message


@cuda.jit
def reverse(x, out):
    tile = cuda.shared.array(64, float32)
    t = cuda.threadIdx.x
    if t < x.shape[0]:
        tile[t] = x[t]
    cuda.syncthreads()
    out[t] = tile[-1 - t]  # uninitialized-read


def test_unwritten_read_depends_on_the_shape_of_an_argument(expect):
    expect(smemlint.check(reverse, 1, 64, (DATA[:60], DATA)), "uninitialized-read")
    assert smemlint.check(reverse, 1, 64, (DATA, DATA)).findings == []


@cuda.jit
def stage(x):
    cells = cuda.shared.array(0, float32)
    cells[cuda.threadIdx.x] = x[cuda.threadIdx.x]


def test_too_few_dynamic_bytes(expect):
    result = smemlint.check(stage, 1, 64, (DATA,), shared_bytes=64)  # dynamic-size-too-small
    assert "needs 256 bytes for 'cells'" in expect(result, "dynamic-size-too-small").message
    assert smemlint.check(stage, 1, 64, (DATA,), shared_bytes=256).findings == []


def test_large_sizes_need_the_opt_in():
    assert not smemlint.check(stage, 1, 64, (DATA,), 65536)
    assert smemlint.check(stage, 1, 64, (DATA,), 65536, opt_in_bytes=65536)


@cuda.jit
def leave_early(x):
    tile = cuda.shared.array(64, float32)
    t = cuda.threadIdx.x
    if t >= x.size:
        return
    tile[t] = x[t]
    cuda.syncthreads()
    x[t] = tile[0]


@cuda.jit
def skip_barrier(x):
    if cuda.threadIdx.x < x.size:
        cuda.syncthreads()  # divergent-barrier


def test_only_an_explicit_return_excuses_a_missed_barrier(expect):
    assert smemlint.check(leave_early, 1, 64, (DATA[:40],)).findings == []
    expect(smemlint.check(skip_barrier, 1, 64, (DATA[:40],)), "divergent-barrier")


@cuda.jit
def silenced(x):
    tile = cuda.shared.array(4, float32)
    tile[cuda.threadIdx.x] = 0  # NOLINT(out-of-bounds)


def test_nolint():
    assert smemlint.check(silenced, 1, 5, (DATA,)).findings == []


def test_the_users_kernel_is_left_uncompiled():
    smemlint.check(fill, 1, (8, 4), (DATA,))
    assert not fill.overloads
    assert not put.overloads


def test_bad_launches_are_refused():
    with pytest.raises(TypeError, match="takes 1 arguments, not 2"):
        smemlint.check(stage, 1, 64, (DATA, DATA))
    with pytest.raises(TypeError, match="grid must be an integer"):
        smemlint.check(stage, 1.5, 64, (DATA,))
    with pytest.raises(smemlint.SmemlintError, match="block' must have at most 1024 threads"):
        smemlint.check(stage, 1, 2048, (DATA,))
