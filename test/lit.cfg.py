"""End-to-end tests: every *.test and *.cuf, and every *.cu with a RUN line, outside Inputs folders.

Run some of them with `build/bin/smemlint-lit test/cli`.
"""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats

# lit hands these two to its configuration files.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

build = Path(lit_config.params["build"])
tests = Path(__file__).parent
tools = [str(build / "bin"), lit_config.params["llvm_tools"]]


def names_without_commands() -> set[str]:
    """lit excludes by name alone, so a name stays a test if any file of that name is one."""
    sources = list(tests.rglob("*.cu"))
    runnable = {source.name for source in sources if b"RUN:" in source.read_bytes()}
    return {source.name for source in sources} - runnable


config.name = "smemlint"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".test", ".cu", ".cuf"]
config.excludes = ["Inputs", *names_without_commands()]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test" / "lit")

config.environment["PATH"] = os.pathsep.join([*tools, os.environ["PATH"]])
config.environment["SMEMLINT_CACHE_DIR"] = str(build / "test" / "cache")
for name in ("HOME", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX", "ASAN_OPTIONS", "UBSAN_OPTIONS",
             "SMEMLINT_FLANG"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.substitutions.append(("%root", str(tests.parent)))
config.substitutions.append(("%build", str(build)))
config.substitutions.append(("%python", sys.executable))
# `%status N COMMAND` succeeds if the command exits with N.
config.substitutions.append(("%status", str(tests / "cli" / "Inputs" / "status")))

# `%example PAGE LANGUAGE` prints the first block of that language on a page of the manual.
config.substitutions.append(("%example", str(tests / "modules" / "Inputs" / "example")))

# For `REQUIRES: nvcc` and the like.
for program in ("nvcc", "ninja", "nvim", "git", "meson", "bear", "actionlint", "chromedriver"):
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program)
if shutil.which(os.environ.get("SMEMLINT_FLANG", "flang-22")):
    config.available_features.add("flang")
