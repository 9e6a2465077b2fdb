import numpy as np
import pytest
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.nvidia.ampere import async_copy

import smemlint

DATA = np.zeros(128, np.float32)
HALVES = np.zeros(128, np.float16)


@gluon.jit
def stage(source, target, WAITS: gl.constexpr):
    layout: gl.constexpr = gl.BlockedLayout([1], [32], [4], [0])
    index = gl.arange(0, 128, layout=layout)
    tile = gl.allocate_shared_memory(gl.float32, [128], gl.SwizzledSharedLayout(1, 1, 1, [0]))
    async_copy.async_copy_global_to_shared(tile, source + index)
    async_copy.commit_group()
    if WAITS:
        async_copy.wait_group(0)
    gl.store(target + index, tile.load(layout))  # async-copy-race


def test_missing_asynchronous_wait(expect):
    expect(smemlint.check(stage, 1, 128, (DATA, DATA, False)), "async-copy-race")
    assert smemlint.check(stage, 1, 128, (DATA, DATA), WAITS=True).findings == []


@triton.jit
def multiply(a, b, c, depth, SIDE: tl.constexpr, STEP: tl.constexpr):
    side = tl.arange(0, SIDE)
    step = tl.arange(0, STEP)
    total = tl.zeros((SIDE, SIDE), tl.float32)
    for k in range(0, depth, STEP):
        left = tl.load(a + side[:, None] * depth + k + step[None, :])
        right = tl.load(b + (k + step[:, None]) * SIDE + side[None, :])
        total += tl.dot(left, right)
    tl.store(c + side[:, None] * SIDE + side[None, :], total)


def test_excess_of_capacity(expect):
    args = (HALVES, HALVES, DATA, 1024, 64, 128)
    options = {"architecture": "sm_86", "num_warps": 4}
    result = smemlint.check(multiply, 1, None, args, num_stages=6, **options)  # capacity-exceeded
    expect(result, "capacity-exceeded")
    assert smemlint.check(multiply, 1, None, args, num_stages=3, **options).findings == []


@triton.jit
def total(x, out, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + tl.program_id(0), tl.sum(tl.load(x + index, mask=index < n)))


def test_a_reduction_is_silent_and_fully_checked():
    result = smemlint.check(
        total, lambda meta: (triton.cdiv(1000, meta["BLOCK"]),), None, (DATA, DATA, 1000), BLOCK=512
    )
    assert result.findings == []
    assert [kernel.status for kernel in result.kernels] == ["checked"]


def test_the_block_must_fit_the_warps():
    with pytest.raises(ValueError, match="num_warps"):
        smemlint.check(stage, 1, 128, (DATA, DATA, True), num_warps=8)
