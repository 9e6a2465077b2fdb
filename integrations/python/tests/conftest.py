import re
from pathlib import Path

import pytest

pytest_plugins = ["pytester"]


@pytest.fixture
def expect(request):
    """Asserts that a result has one finding, of a rule, on the line of the test marked with it."""

    def check(result, rule, mark=None):
        lines = request.path.read_text().splitlines()
        assert [finding.rule for finding in result.findings] == [rule], result
        finding = result.findings[0]
        assert Path(finding.file).resolve() == request.path
        assert re.search(f"(#|//) {mark or rule}$", lines[finding.line - 1]), result
        assert not result.ok
        return finding

    return check
