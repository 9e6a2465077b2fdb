from __future__ import annotations

import importlib
from collections.abc import Sequence
from typing import Any

from smemlint._launch import FRAMEWORKS, Launch, Unit
from smemlint._program import analyse
from smemlint._result import Result


def check(
    kernel: Any,
    grid: Any,
    block: Any,
    args: Sequence[Any],
    shared_bytes: int = 0,
    *,
    architecture: str = "sm_90",
    opt_in_bytes: int | None = None,
    **keywords: Any,
) -> Result:
    """Checks one launch of a Numba, CuPy, Triton or Gluon kernel, without running it.

    `args` are as for the launch, but NumPy arrays can stand in for those on the GPU. `opt_in_bytes`
    is the limit that the program sets to use more than 48 KiB. Triton and Gluon also take their
    keywords, such as `num_stages`; their `block` may be None, and they choose the bytes themselves.

    Raises SmemlintError if the kernel cannot be checked.
    """
    launch = Launch(grid, block, tuple(args), shared_bytes, architecture, opt_in_bytes, keywords)
    return analyse(compile_launch(kernel, launch))


def compile_launch(kernel: Any, launch: Launch) -> Unit:
    packages = (kind.__module__.partition(".")[0] for kind in type(kernel).__mro__)
    framework = next((package for package in packages if package in FRAMEWORKS), None)
    if framework is None:
        raise TypeError(f"expected a Numba, CuPy, Triton or Gluon kernel, not {kernel!r}")
    if launch.keywords and framework != "triton":
        raise TypeError(f"unexpected keyword argument {next(iter(launch.keywords))!r}")
    adapter = importlib.import_module(f"smemlint._{framework.removesuffix('_cuda')}")
    unit: Unit = adapter.compile_launch(kernel, launch)
    return Unit({"architecture": launch.architecture, **unit.description}, unit.files)
