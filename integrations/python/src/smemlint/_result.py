"""What a check returns. The attributes are the fields of smemlint's JSON report."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

_Record = TypeVar("_Record", "Note", "Finding", "Kernel")


class SmemlintError(RuntimeError):
    """The kernel could not be checked."""


@dataclass(frozen=True)
class Note:
    file: str
    line: int
    column: int
    message: str
    role: str


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    message: str
    file: str
    line: int
    column: int
    kernel: str = ""
    variable: str = ""
    related: list[Note] = field(default_factory=list)
    witness: dict[str, Any] | None = field(default=None, repr=False)
    fingerprint: str = ""

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}: {self.severity}: {self.message} [{self.rule}]"]
        for note in self.related:
            place = f"{note.file}:{note.line}: " if note.line else ""
            lines.append(f"{place}{'help' if note.role == 'help' else 'note'}: {note.message}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Kernel:
    name: str
    file: str
    line: int
    status: str
    reason: str = ""
    proved: bool = False
    requires: list[str] = field(default_factory=list)
    limits: list[dict[str, Any]] = field(default_factory=list)

    def __str__(self) -> str:
        outcome = "proved" if self.proved else self.status
        return f"{self.name}: {outcome}" + (f": {self.reason}" if self.reason else "")


@dataclass(frozen=True)
class Result:
    """True, like `ok`, if there is no error or warning."""

    findings: list[Finding]
    kernels: list[Kernel]
    report: dict[str, Any] = field(repr=False)

    @property
    def ok(self) -> bool:
        return all(finding.severity == "note" for finding in self.findings)

    @property
    def proved(self) -> bool:
        """Whether this launch is right for all contents of its arrays."""
        return self.ok and all(kernel.proved for kernel in self.kernels)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(str(part) for part in [*self.findings, *self.kernels])


def _read(record: type[_Record], entry: dict[str, Any]) -> _Record:
    """Leaves out the fields that a later smemlint adds; `Result.report` has them."""
    return record(**{key.name: entry[key.name] for key in fields(record) if key.name in entry})


def read_report(report: dict[str, Any]) -> Result:
    nowhere = {"file": "", "line": 0, "column": 0}
    findings = [
        _read(Finding, entry | {"related": [_read(Note, nowhere | n) for n in entry["related"]]})
        for entry in report["findings"]
    ]
    return Result(findings, [_read(Kernel, entry) for entry in report["kernels"]], report)
