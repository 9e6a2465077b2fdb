"""Sees each launch that a framework is about to make."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any
from unittest import mock

from smemlint._launch import Launch

# Is given each kernel and launch, and returns whether the launch is to be made.
Observer = Callable[[Any, Launch], bool]


@functools.cache
def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


class Hooks:
    """Patches each framework when it is imported, which the program under test does in its own
    time: frameworks read the environment then."""

    def __init__(self, observe: Observer) -> None:
        self._observe = observe
        self._patches = contextlib.ExitStack()
        self._tuning = False
        self._pending: dict[str, Callable[[Any], None]] = {
            "numba.cuda": self._patch_numba,
            "cupy": self._patch_cupy,
            "triton": self._patch_triton,
        }

    def install(self) -> None:
        for name in self._pending.keys() & sys.modules.keys():
            self._pending.pop(name)(sys.modules[name])
        sys.meta_path.insert(0, self)

    def remove(self) -> None:
        sys.meta_path.remove(self)
        self._patches.close()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._pending:
            return None
        specs = (f.find_spec(name, path, target) for f in sys.meta_path if f is not self)
        spec = next((spec for spec in specs if spec is not None), None)
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_patch(module: ModuleType) -> None:
                load(module)
                # numba-cuda imports the same name again, from its own folder.
                if patch := self._pending.pop(name, None):
                    patch(module)

            self._replace(spec.loader, "exec_module", load_and_patch)
        return spec

    def _replace(self, owner: Any, name: str, value: Any) -> None:
        self._patches.enter_context(mock.patch.object(owner, name, value))

    def _patch_numba(self, cuda: Any) -> None:
        if sys.modules["numba"].config.ENABLE_CUDASIM:
            raise RuntimeError("--smemlint cannot see launches under NUMBA_ENABLE_CUDASIM")
        call = cuda.dispatcher.CUDADispatcher.call

        def checked(kernel: Any, args: Any, grid: Any, block: Any, stream: Any, size: int) -> None:
            if self._observe(kernel, Launch(grid, block, tuple(args), size)):
                call(kernel, args, grid, block, stream, size)

        self._replace(cuda.dispatcher.CUDADispatcher, "call", checked)

    def _patch_triton(self, triton: Any) -> None:
        run = triton.runtime.JITFunction.run
        measure = triton.runtime.Autotuner._bench

        def checked(kernel: Any, *args: Any, grid: Any, warmup: bool, **keywords: Any) -> Any:
            launch = Launch(grid, None, args, keywords=dict(keywords))
            if warmup or self._tuning or self._observe(kernel, launch):
                return run(kernel, *args, grid=grid, warmup=warmup, **keywords)
            return None

        # The autotuner expects some configurations to exceed the capacity, and drops them.
        def unchecked(*args: Any, **keywords: Any) -> Any:
            with mock.patch.object(self, "_tuning", True):
                return measure(*args, **keywords)

        self._replace(triton.runtime.JITFunction, "run", checked)
        self._replace(triton.runtime.Autotuner, "_bench", unchecked)

    def _patch_cupy(self, cupy: Any) -> None:
        from smemlint._cupy_classes import checked_classes

        for replacement in checked_classes(self._observe):
            self._replace(cupy, replacement.__name__, replacement)
