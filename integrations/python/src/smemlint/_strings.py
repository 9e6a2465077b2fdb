"""Finds where a string of CUDA source was written, so that findings name the Python file."""

from __future__ import annotations

import ast
import difflib
import functools
import re
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from smemlint._launch import user_frames

# As in an f-string, a string.Template or a % format.
PLACEHOLDER = re.compile(r"\$?\{[^{};]+\}|\$\w+|%(?:\(\w+\))?[sdif]\b")


@dataclass(frozen=True)
class Literal:
    file: str
    first_line: int
    lines: tuple[str, ...]  # as written, without indentation

    def match(self, code: list[str]) -> dict[int, int]:
        """For the lines of `code` that are written here, their index and their line in the file."""
        templates = {_pattern_of(line): line for line in self.lines if PLACEHOLDER.search(line)}
        written = [
            line
            if line in self.lines
            else next((t for p, t in templates.items() if re.fullmatch(p, line)), line)
            for line in code
        ]
        blocks = difflib.SequenceMatcher(None, written, self.lines, False).get_matching_blocks()
        return {a + k: self.first_line + b + k for a, b, size in blocks for k in range(size)}


def _pattern_of(template: str) -> str:
    return ".*".join(map(re.escape, PLACEHOLDER.split(template)))


def with_python_lines(code: str) -> str:
    """Adds `#line` directives. Code that no string in sight resembles is left as it is."""
    lines = code.split("\n")
    stripped = [line.strip() for line in lines]
    literal = _origin_of(stripped)
    if literal is None:
        return code
    places = literal.match(stripped)
    # Lines that were put in front count back from the first that is written here.
    start = min(places)
    places.setdefault(0, max(places[start] - start, 1))
    name = literal.file.replace("\\", "\\\\").replace('"', '\\"')
    result = []
    for index, line in enumerate(lines):
        follows = index > 0 and (
            places.get(index - 1, -1) + 1 == places.get(index) or lines[index - 1].endswith("\\")
        )
        if index in places and not follows:
            result.append(f'#line {places[index]} "{name}"')
        result.append(line)
    return "\n".join(result)


def _origin_of(code: list[str]) -> Literal | None:
    """The string that has most of the code's lines, and at least half of its characters."""
    best, best_score = None, (sum(map(len, code)) / 2, 0)
    for file in _files_in_sight():
        for literal in _literals_in(file):
            matched = sum(len(code[index]) for index in literal.match(code))
            score = (matched, -abs(len(literal.lines) - len(code)))
            if score > best_score:
                best, best_score = literal, score
    return best


def _files_in_sight() -> list[str]:
    """The callers' files, then those of all modules that are not installed packages."""
    installed = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    callers = [file for file, _ in user_frames()]
    modules = [getattr(module, "__dict__", {}).get("__file__") for module in sys.modules.values()]
    others = [file for file in callers + modules if file and not file.startswith(installed)]
    return [file for file in dict.fromkeys(callers[:1] + others) if file.endswith(".py")]


@functools.cache
def _literals_in(file: str) -> list[Literal]:
    try:
        text = Path(file).read_text(encoding="utf-8")
        nodes = list(ast.walk(ast.parse(text))) if "__global__" in text else []
    except (OSError, SyntaxError, UnicodeDecodeError):
        return []
    literals = []
    for node in nodes:
        if isinstance(node, ast.JoinedStr | ast.Constant):
            written = ast.get_source_segment(text, node) or ""
            if "__global__" in written:
                body = written.lstrip("rRfFuU").strip("\"'")
                if isinstance(node, ast.JoinedStr):
                    body = body.replace("{{", "{").replace("}}", "}")
                lines = tuple(line.strip() for line in body.split("\n"))
                literals.append(Literal(file, node.lineno, lines))
    return literals
