import pytest

from smemlint._hooks import has_gpu

KERNELS = """
import cupy
import numpy as np
from numba import cuda
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

@cuda.jit
def clear(x):
    tile = cuda.shared.array(32, np.float32)
    tile[cuda.threadIdx.x] = 0
    x[0] = 1

stage = cupy.RawModule(code='''
extern "C" __global__ void stage() { extern __shared__ int cells[]; cells[threadIdx.x] = 0; }
''').get_function("stage")

@gluon.jit
def reserve(x, CELLS: gl.constexpr):
    tile = gl.allocate_shared_memory(gl.float32, [CELLS], gl.SwizzledSharedLayout(1, 1, 1, [0]))
    tile.slice(0, 128).store(gl.full([128], 1, gl.float32, gl.BlockedLayout([1], [32], [4], [0])))
"""

TESTS = """
from conftest import *

x = np.zeros(1, np.float32)

def test_numba_right(): clear[1, 32](x)
def test_numba_wrong(): clear[1, 33](x)
def test_cupy_right(): stage((1,), (32,), (), shared_mem=128)
def test_cupy_wrong(): stage((1,), (32,), (), shared_mem=32)
def test_gluon_right(): reserve[(1,)](x, 128)
def test_gluon_wrong(): reserve[(1,)](x, 65536)

def test_cupy_opts_in():
    stage.max_dynamic_shared_size_bytes = 65536
    stage((1,), (32,), (), shared_mem=65536)

def test_needs_a_result():
    clear[1, 32](x)
    assert x[0] == 1

def test_fails_by_itself(): assert False
"""


@pytest.mark.skipif(has_gpu(), reason="these launches are given NumPy's arrays")
def test_each_faulty_launch_fails_its_test(pytester):
    pytester.makeconftest(KERNELS)
    pytester.makepyfile(test_launches=TESTS)
    result = pytester.runpytest_subprocess("--smemlint", "-v")
    result.assert_outcomes(passed=4, failed=4, skipped=1)
    result.stdout.fnmatch_lines(
        [
            "*test_numba_wrong FAILED*",
            "*test_cupy_wrong FAILED*",
            "*test_gluon_wrong FAILED*",
            "*test_needs_a_result SKIPPED*",
            "*test_fails_by_itself FAILED*",
            "conftest.py:10: error: *[[]out-of-bounds]",
            "test_launches.py:8: error: *[[]dynamic-size-too-small]",
            "test_launches.py:10: error: *[[]capacity-exceeded]",
            "smemlint: 8 launches checked, * 3 faulty",
        ]
    )


def test_it_does_nothing_unless_asked(pytester):
    pytester.makepyfile("import cupy\ndef test(): assert 'cupy' in cupy.RawKernel.__module__")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_missing_program_stops_the_run(pytester, monkeypatch):
    monkeypatch.setenv("SMEMLINT", "/nowhere/smemlint")
    result = pytester.runpytest_subprocess("--smemlint")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*cannot find the program '/nowhere/smemlint'*"])
