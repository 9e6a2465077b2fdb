"""CuPy's classes cannot be changed, so subclasses that report their launches take their place."""

from __future__ import annotations

from typing import Any

import cupy

from smemlint._hooks import Observer, has_gpu
from smemlint._launch import Launch

OPT_IN = "max_dynamic_shared_size_bytes"


def checked_classes(observe: Observer) -> list[type]:
    original = cupy.RawKernel

    class RawKernel(cupy.RawKernel):  # type: ignore[misc]
        opt_in_bytes: int | None = None
        compiled: Any = None  # the function of a RawModule that this stands for

        def __setattr__(self, name: str, value: Any) -> None:
            if name != OPT_IN:
                super().__setattr__(name, value)
                return
            self.opt_in_bytes = value
            if has_gpu():
                getattr(original, OPT_IN).__set__(self.compiled or self, value)

        def __call__(self, grid: Any, block: Any, args: Any, **keywords: Any) -> None:
            size = keywords.get("shared_mem", 0)
            if observe(
                self, Launch(grid, block, tuple(args), size, opt_in_bytes=self.opt_in_bytes)
            ):
                original.__call__(self.compiled or self, grid, block, args, **keywords)

    class RawModule(cupy.RawModule):  # type: ignore[misc]
        def get_function(self, name: str) -> Any:
            if not self.code:
                return super().get_function(name)
            kernel = RawKernel(self.code, name, self.options, self.backend)
            kernel.compiled = super().get_function(name) if has_gpu() else None
            return kernel

    return [RawKernel, RawModule]
