"""Hands the source of a CuPy RawKernel to smemlint's C++ front end."""

from __future__ import annotations

import math
import numbers
from pathlib import Path
from typing import Any

import cupy
import numpy

from smemlint._launch import Launch, Unit, folder_of
from smemlint._strings import with_python_lines

# NVRTC's other options do not change what the source means.
MEANINGFUL_OPTIONS = ("-D", "-U", "-std", "--std", "--define-macro", "--undefine-macro")


def compile_launch(kernel: Any, launch: Launch) -> Unit:
    if not isinstance(kernel, cupy._core.raw.RawKernel) or not kernel.code:
        raise TypeError(f"expected a RawKernel that has its source, not {kernel!r}")
    arguments = [
        {"parameter": index, **scalar}
        for index, value in enumerate(launch.args)
        if (scalar := _describe(value)) is not None
    ]
    description = {
        "language": "cuda",
        "source": "kernel.cu",
        "flags": [*_flags(kernel.options), "-isystem", f"{folder_of(cupy)}/_core/include"],
        "kernels": [{"symbol": kernel.name, "launches": [launch.describe(arguments)]}],
    }
    return Unit(description, {"kernel.cu": with_python_lines(kernel.code)})


def _flags(options: tuple[str, ...]) -> list[str]:
    flags = []
    words = iter(options)
    for option in words:
        if option.startswith(("-I", "--include-path=")):
            folder = option.removeprefix("-I").removeprefix("--include-path=").strip()
            flags.append(f"-I{Path(folder or next(words, '.')).absolute()}")
        elif option in MEANINGFUL_OPTIONS:
            flags += [option, next(words, "")]
        elif option.startswith(MEANINGFUL_OPTIONS):
            flags += option.split(maxsplit=1) if option[2:3] == " " else [option]
    return flags


def _describe(value: Any) -> dict[str, Any] | None:
    if value is None:
        return {"type": "pointer", "value": 0}
    if isinstance(value, numbers.Integral | numpy.bool_):
        return {"value": int(value)}
    if isinstance(value, numpy.float32) and math.isfinite(value):
        return {"type": "f32", "value": float(value)}
    # CuPy passes a NumPy array of one structure by value.
    is_stand_in = isinstance(value, numpy.ndarray) and (value.size != 1 or not value.dtype.names)
    if is_stand_in or hasattr(value, "__cuda_array_interface__"):
        return {"type": "pointer", "value": 1}
    return None
