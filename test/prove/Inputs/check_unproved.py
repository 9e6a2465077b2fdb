"""Lints the faulty cases below some folders, and fails if one is proved outright."""
import json
import re
import subprocess
import sys
from pathlib import Path

PROVABLE = {
    "shared-race", "warp-race", "missing-atomic", "async-copy-race", "divergent-barrier",
    "out-of-bounds", "array-argument", "missing-dynamic-size", "dynamic-size-too-small",
    "capacity-exceeded", "misaligned-access",
}


def has_provable_fault(case: Path) -> bool:
    text = case.read_text()
    marks = re.findall(r"// expect: ([a-z -]+)", text)
    rules = {rule for mark in marks for rule in mark.strip().split(" or ")}
    # To take the size of a pointer is a fault of the text, whatever the accesses do.
    exempt = "sizeof" in case.name or "// options:" in text
    return bool(rules) and rules <= PROVABLE and not exempt


cases = [
    case.resolve() for folder in sys.argv[1:] for case in Path(folder).rglob("*bad.cu")
    if has_provable_fault(case)
]
command = ["smemlint", "--format=json", "--no-cache", *map(str, cases)]
kernels = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["kernels"]
assert len(cases) > 50 and len(kernels) >= len(cases)
doubted = {
    Path(kernel["file"]).resolve() for kernel in kernels
    if not kernel.get("proved") or kernel["requires"]
}
assert not set(cases) - doubted, set(cases) - doubted
