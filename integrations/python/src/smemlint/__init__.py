"""Checks the shared memory of Numba, CuPy, Triton and Gluon kernels, with no GPU."""

from smemlint._check import check
from smemlint._result import Finding, Kernel, Note, Result, SmemlintError

__all__ = ["Finding", "Kernel", "Note", "Result", "SmemlintError", "check"]
