import re
import subprocess
import sys
from pathlib import Path

import pytest

import smemlint

MANUAL = Path(__file__).parents[3] / "docs" / "python.md"


def block_of(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]


def test_importing_it_imports_no_framework():
    program = "import sys, smemlint, smemlint.pytest_plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "smemlint" in loaded
    assert not {"numba", "cupy", "triton", "numpy"} & set(loaded)


def test_it_has_type_annotations():
    assert Path(smemlint.__file__).with_name("py.typed").exists()


def test_other_objects_are_refused():
    with pytest.raises(TypeError, match="expected a Numba, CuPy, Triton or Gluon kernel"):
        smemlint.check(print, 1, 1, ())


def test_the_manuals_example(tmp_path):
    (tmp_path / "mirror.py").write_text(block_of("python"))
    output = subprocess.check_output([sys.executable, "mirror.py"], cwd=tmp_path, text=True)
    place, rule = re.fullmatch(r"(\S+ \w+:) .* (\S+)\n", block_of("text")).groups()
    assert output.startswith(place)
    assert output.splitlines()[0].endswith(rule)
