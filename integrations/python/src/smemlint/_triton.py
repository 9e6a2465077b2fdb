"""Has Triton compile a kernel of its own or of Gluon to LLVM IR."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.experimental.gluon._runtime import GluonASTSource
from triton.runtime.jit import JITFunction, MockTensor, create_function_from_signature

from smemlint._launch import Launch, Unit, folder_of

WARP_SIZE = 32


def compile_launch(kernel: Any, launch: Launch) -> Unit:
    if not isinstance(kernel, JITFunction):
        raise TypeError(
            f"expected a function decorated with triton.jit or gluon.jit, not {kernel!r}; "
            "of an autotuned kernel, check `kernel.fn` with the keywords of one configuration"
        )
    keywords = {name: _stand_in(value) for name, value in launch.keywords.items()}
    if launch.block is not None:
        threads = math.prod(launch.block) if isinstance(launch.block, tuple) else launch.block
        if threads != keywords.setdefault("num_warps", threads // WARP_SIZE) * WARP_SIZE:
            raise ValueError(f"a block of {threads} threads is not num_warps * {WARP_SIZE}")

    target = GPUTarget("cuda", launch.capability, WARP_SIZE)
    backend = make_backend(target)
    bind = create_function_from_signature(kernel.signature, kernel.params, backend)
    values, kinds, rest = bind(*map(_stand_in, launch.args), **keywords)
    options, signature, constants, hints = kernel._pack_args(backend, keywords, values, kinds, rest)
    source = (GluonASTSource if kernel.is_gluon() else ASTSource)(
        kernel, signature, constants, hints
    )
    compiled = triton.compile(source, target=target, options=options.__dict__)

    metadata = compiled.metadata
    boxes = iter(getattr(metadata, "tensordesc_meta", None) or [])
    scalars = [
        s for name in signature for s in _flatten(name, signature[name], values[name], boxes)
    ]
    grid = launch.grid(values) if callable(launch.grid) else launch.grid
    blocks, *more = grid if isinstance(grid, tuple | list) else [grid]
    stated = dataclasses.replace(
        launch,
        grid=[blocks * metadata.num_ctas, *more],
        block=metadata.num_warps * WARP_SIZE,
        shared_bytes=metadata.shared,
        opt_in_bytes=metadata.shared,
    ).describe([{"parameter": n, **scalar} for n, (_, scalar) in enumerate(scalars) if scalar])
    text = compiled.asm["llir"]
    buffer = {"symbol": "global_smem", "name": "shared memory"}
    description = {
        "language": "python",
        "module": "kernel.ll",
        "libraries": [folder_of(triton)],
        "arrays": [buffer] if "@global_smem" in text else [],
        "kernels": [
            {
                "symbol": metadata.name,
                "name": kernel.__name__,
                "parameters": [{"name": name} for name, _ in scalars],
                "launches": [stated | {"cluster": metadata.num_ctas}],
            }
        ],
    }
    return Unit(description, {"kernel.ll": text})


def _stand_in(value: Any) -> Any:
    """Triton takes a tensor to be whatever has `data_ptr`, which NumPy's and CuPy's arrays lack."""
    is_array = hasattr(value, "__array_interface__") or hasattr(value, "__cuda_array_interface__")
    if not is_array or hasattr(value, "data_ptr"):
        return value
    return MockTensor(value.dtype) if value.ndim > 0 else value.item()


def _flatten(
    name: str, kind: Any, value: Any, boxes: Iterator[dict[str, Any]]
) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """The name of each parameter that Triton makes of an argument, and its value if known."""
    if isinstance(kind, tuple):
        for index, (part, item) in enumerate(zip(kind, value, strict=True)):
            yield from _flatten(f"{name}[{index}]", part, item, boxes)
    elif kind.startswith("tensordesc"):
        yield from _flatten_descriptor(name, value, next(boxes, None))
    elif kind.startswith("*"):
        yield name, {"type": "pointer", "value": 1}
    elif kind.startswith(("i", "u")):
        yield name, {"value": int(value)}
    elif kind != "constexpr":
        yield name, None


def _flatten_descriptor(
    name: str, descriptor: Any, box: dict[str, Any] | None
) -> Iterator[tuple[str, dict[str, Any] | None]]:
    layout = [
        (f"{name}.{part}[{axis}]", {"value": int(number)})
        for part in ("shape", "strides")
        for axis, number in enumerate(getattr(descriptor, part))
    ]
    if box is None:  # Before Hopper it is a pointer, its layout, and how it is padded.
        yield from [(name, None), *layout, (f"{name}.padding", None)]
    else:
        yield name, {"type": "tensorMap", "value": math.prod(box["block_size"]) * box["elem_size"]}
    yield from layout
