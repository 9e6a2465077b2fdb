"""Runs the smemlint program."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from smemlint._launch import Unit
from smemlint._result import Result, SmemlintError, read_report


def find_program() -> str:
    name = os.environ.get("SMEMLINT", "smemlint")
    program = shutil.which(name)
    if program is None:
        raise SmemlintError(
            f"cannot find the program {name!r}: put smemlint on PATH, or its path in SMEMLINT"
        )
    return program


def _configuration() -> list[str]:
    """smemlint would look for it beside the description, which lies in a temporary folder."""
    files = (folder / ".smemlint.yaml" for folder in (Path.cwd(), *Path.cwd().parents))
    return next((["--config", str(file)] for file in files if file.is_file()), [])


def analyse(unit: Unit) -> Result:
    with tempfile.TemporaryDirectory(prefix="smemlint-") as folder:
        description = Path(folder, "kernel.smemlint.json")
        description.write_text(json.dumps({"version": 1, **unit.description}), encoding="utf-8")
        for name, text in unit.files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        command = [find_program(), "--format=json", *_configuration(), str(description)]
        run = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if not run.stdout:
        raise SmemlintError(run.stderr.strip() or f"smemlint ended with status {run.returncode}")
    report = json.loads(run.stdout)
    result = read_report(report)
    # An error elsewhere in a module's source does not matter to this kernel.
    lost = [str(kernel) for kernel in result.kernels if kernel.status not in ("checked", "partial")]
    if lost or not result.kernels:
        errors = [error["message"] for error in report["errors"]]
        raise SmemlintError("\n".join(lost or errors) or run.stderr.strip())
    return result
