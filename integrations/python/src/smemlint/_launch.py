"""A launch, and the description of it that the smemlint program reads (docs/modules.md)."""

from __future__ import annotations

import operator
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FRAMEWORKS = ("numba", "numba_cuda", "cupy", "triton")


@dataclass(frozen=True)
class Launch:
    grid: Any
    block: Any
    args: tuple[Any, ...]
    shared_bytes: int = 0
    architecture: str = "sm_90"
    opt_in_bytes: int | None = None
    keywords: dict[str, Any] = field(default_factory=dict)

    @property
    def capability(self) -> int:
        """90 for sm_90a."""
        digits = self.architecture.removeprefix("sm_").rstrip("af")
        if not digits.isdigit():
            raise ValueError(f"architecture must be like 'sm_90', not {self.architecture!r}")
        return int(digits)

    def describe(self, arguments: list[dict[str, Any]]) -> dict[str, Any]:
        file, line = _caller()
        description = {
            "grid": _extents("grid", self.grid),
            "block": _extents("block", self.block),
            "sharedBytes": operator.index(self.shared_bytes),
            "arguments": arguments,
            "file": file,
            "line": line,
        }
        if self.opt_in_bytes is not None:
            description["optInBytes"] = operator.index(self.opt_in_bytes)
        return description


@dataclass(frozen=True)
class Unit:
    """The description, and by their names the files that it refers to."""

    description: dict[str, Any]
    files: dict[str, str]


def _extents(name: str, shape: Any) -> list[int]:
    try:
        return [operator.index(n) for n in (shape if isinstance(shape, Iterable) else [shape])]
    except TypeError:
        raise TypeError(f"{name} must be an integer or a tuple of them, not {shape!r}") from None


def user_frames() -> list[tuple[str, int]]:
    """The file and line of each active call outside this package and the frameworks."""
    return [
        (str(Path(frame.f_code.co_filename).absolute()), line)
        for frame, line in traceback.walk_stack(None)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in (*FRAMEWORKS, "smemlint")
    ]


def _caller() -> tuple[str, int]:
    return user_frames()[0]


def folder_of(module: Any) -> str:
    return str(Path(module.__file__).parent)
