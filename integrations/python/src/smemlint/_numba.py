"""Has Numba compile a kernel to LLVM IR."""

from __future__ import annotations

import functools
import inspect
import itertools
import math
from collections.abc import Iterator
from types import CellType, FunctionType, SimpleNamespace
from typing import Any
from unittest import mock

import numba
from numba import cuda, types

from smemlint._launch import Launch, Unit, folder_of

SHARED_SPACE = 3
_array_numbers = itertools.count()
# Every shared array compiled so far, as a device function is compiled only once.
_arrays: list[dict[str, Any]] = []


def compile_launch(kernel: Any, launch: Launch) -> Unit:
    if numba.config.ENABLE_CUDASIM:
        raise TypeError("Numba's simulator compiles nothing: unset NUMBA_ENABLE_CUDASIM")
    if not isinstance(kernel, cuda.dispatcher.CUDADispatcher):
        raise TypeError(f"expected a function decorated with cuda.jit, not {kernel!r}")
    values = [
        value.value if isinstance(value, cuda.args.ArgHint) else value for value in launch.args
    ]
    names = list(inspect.signature(kernel.py_func).parameters)
    if len(values) != len(names):
        raise TypeError(f"{kernel.__name__} takes {len(names)} arguments, not {len(values)}")
    kinds = tuple(kernel.typeof_pyval(value) for value in values)
    if kernel.specialized or (not kernel._can_compile and len(kernel.signatures) == 1):
        kinds = tuple(kernel.signatures[0])
    compiled = _compile(kernel, kinds, launch.capability)

    # The first parameter is for a result.
    parameters: list[dict[str, Any]] = [{"name": "result"}]
    arguments = []
    for name, kind, value in zip(names, kinds, values, strict=True):
        count = len(compiled.target_context.get_arg_packer([kind]).argument_types)
        scalars = list(_flatten(name, kind, value))
        for part, scalar in scalars if len(scalars) == count else [(name, None)] * count:
            if scalar is not None:
                arguments.append({"parameter": len(parameters), **scalar})
            parameters.append({"name": part})

    modules = {f"{n}.ll": text for n, text in enumerate(dict.fromkeys(compiled.library.llvm_strs))}
    description = {
        "language": "python",
        "module": list(modules),
        "libraries": [folder_of(numba), folder_of(cuda)],
        "arrays": [a for a in _arrays if any(f'"{a["symbol"]}"' in m for m in modules.values())],
        "kernels": [
            {
                "symbol": compiled.fndesc.llvm_func_name,
                "name": kernel.__name__,
                "parameters": parameters,
                "launches": [launch.describe(arguments)],
            }
        ],
    }
    return Unit(description, modules)


def _compile(kernel: Any, kinds: tuple[Any, ...], capability: int) -> Any:
    from numba.cuda import cudaimpl

    allocate = cudaimpl._generic_array

    def note_array(context: Any, builder: Any, **array: Any) -> Any:
        if array["addrspace"] == SHARED_SPACE:
            array["symbol_name"] = f"shared_{next(_array_numbers)}"
            shape = [int(n) for n in array["shape"]] if math.prod(array["shape"]) > 0 else []
            _arrays.append(
                {"symbol": array["symbol_name"], "element": str(array["dtype"]), "shape": shape}
            )
        return allocate(context, builder, **array)

    device = SimpleNamespace(compute_capability=divmod(capability, 10))
    with (
        mock.patch.object(cuda.dispatcher, "get_current_device", lambda: device),
        mock.patch.object(cudaimpl, "_generic_array", note_array),
    ):
        return _with_lines(kernel, capability).compile_device(kinds, types.void)


@functools.cache
def _with_lines(dispatcher: Any, capability: int) -> Any:
    """A copy that keeps line numbers, as do the device functions that it names."""
    return _copy(dispatcher, {})


def _copy(value: Any, copies: dict[Any, Any]) -> Any:
    if not isinstance(value, cuda.dispatcher.CUDADispatcher):
        return value
    if value not in copies:
        original = value.py_func
        scope = dict(original.__globals__)
        cells = [CellType() for _ in original.__closure__ or ()]
        function = FunctionType(
            original.__code__, scope, original.__name__, original.__defaults__, tuple(cells)
        )
        copies[value] = cuda.jit(function, device=True, lineinfo=True)
        for name in scope.keys() & original.__code__.co_names:
            scope[name] = _copy(scope[name], copies)
        for cell, captured in zip(cells, original.__closure__ or (), strict=True):
            cell.cell_contents = _copy(captured.cell_contents, copies)
    return copies[value]


def _flatten(name: str, kind: Any, value: Any) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """The name of each parameter that Numba makes of an argument, and its value if known."""
    if isinstance(kind, types.Array):
        yield from _flatten_array(name, value)
    elif isinstance(kind, types.BaseTuple):
        for index, (part, item) in enumerate(zip(kind, value, strict=True)):
            yield from _flatten(f"{name}[{index}]", part, item)
    elif isinstance(kind, types.Integer | types.Boolean):
        yield name, {"value": int(value)}
    elif isinstance(kind, types.Float) and kind.bitwidth >= 32 and math.isfinite(value):
        yield name, {"type": f"f{kind.bitwidth}", "value": float(value)}


def _flatten_array(name: str, array: Any) -> Iterator[tuple[str, dict[str, Any] | None]]:
    import numpy

    layout = getattr(array, "__cuda_array_interface__", None) or array.__array_interface__
    shape = layout["shape"]
    itemsize = numpy.dtype(layout["typestr"]).itemsize
    packed = [itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    yield f"{name}.meminfo", {"type": "pointer", "value": 0}
    yield f"{name}.parent", {"type": "pointer", "value": 0}
    yield f"{name}.size", {"value": math.prod(shape)}
    yield f"{name}.itemsize", {"value": itemsize}
    yield name, {"type": "pointer", "value": 1}
    for axis, extent in enumerate(shape):
        yield f"{name}.shape[{axis}]", {"value": extent}
    for axis, stride in enumerate(layout.get("strides") or packed):
        yield f"{name}.strides[{axis}]", {"value": stride}
