"""`pytest --smemlint` checks each launch that the tests make."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Generator
from typing import Any

import pytest

from smemlint._check import compile_launch
from smemlint._hooks import Hooks, has_gpu
from smemlint._launch import Launch
from smemlint._program import analyse, find_program
from smemlint._result import Result, SmemlintError


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("smemlint")
    group.addoption(
        "--smemlint", action="store_true", help="check the shared memory of each kernel launched"
    )
    group.addoption(
        "--smemlint-arch", default="sm_90", help="the architecture to check for (default: sm_90)"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """This early, as a conftest.py may import kernels."""
    options = early_config.known_args_namespace
    if not options.smemlint:
        return
    try:
        find_program()
    except SmemlintError as error:
        raise pytest.UsageError(str(error)) from None
    checker = Checker(options.smemlint_arch)
    early_config.pluginmanager.register(checker)
    hooks = Hooks(checker.observe)
    hooks.install()
    early_config.add_cleanup(hooks.remove)


class Checker:
    def __init__(self, architecture: str) -> None:
        self._architecture = architecture
        self._results: dict[str, Result] = {}
        self._left_out_launch = False

    def observe(self, kernel: Any, launch: Launch) -> bool:
        __tracebackhide__ = True
        unit = compile_launch(kernel, dataclasses.replace(launch, architecture=self._architecture))
        key = json.dumps([unit.description, unit.files])
        if key not in self._results:
            self._results[key] = analyse(unit)
        if not self._results[key].ok:
            pytest.fail(str(self._results[key]), pytrace=False)
        self._left_out_launch = not has_gpu()
        return has_gpu()

    def pytest_runtest_logstart(self) -> None:
        self._left_out_launch = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except AssertionError:
            if self._left_out_launch:
                pytest.skip("its launches were checked, but there is no GPU to give their results")
            raise

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        results = list(self._results.values())
        faulty = sum(not result.ok for result in results)
        proved = sum(result.proved for result in results)
        terminalreporter.write_line(
            f"smemlint: {len(results)} launches checked, {proved} proved, {faulty} faulty"
        )
        kernels = (kernel for result in results for kernel in result.kernels)
        for line in dict.fromkeys(str(kernel) for kernel in kernels if kernel.status == "partial"):
            terminalreporter.write_line(f"smemlint: {line}")
