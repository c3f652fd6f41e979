"""What a frozen bundle lacks: the source of its modules, and an interpreter that takes `-m`."""

import os
import py_compile
import sys
from functools import partial
from importlib.machinery import SourcelessFileLoader
from importlib.util import module_from_spec, spec_from_loader

import pytest

from bayesdesk.engine.kernels import kernel_calling
from bayesdesk.engine.progress import silent
from bayesdesk.project.separate_process import isolated


@pytest.mark.skipif(os.name != "posix", reason="needs a script that runs as a program")
def test_an_isolated_call_starts_the_bundle_itself(tmp_path, monkeypatch):
    program = tmp_path / "BayesDesk"
    program.write_text(f"#!{sys.executable}\nimport sys\nsys.frozen = True\nimport bayesdesk.__main__\n")
    program.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(program))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert isolated(partial(pow, 2, 5), "Working", silent) == 32


def test_a_kernel_can_call_a_module_that_has_no_source(tmp_path):
    (source := tmp_path / "callee.py").write_text("STEP = 1")
    loader = SourcelessFileLoader("callee", py_compile.compile(source, str(tmp_path / "callee.pyc")))
    source.unlink()

    @kernel_calling(module_from_spec(spec_from_loader("callee", loader)))
    def double(number):
        return 2 * number

    assert double(4) == 8
