"""Runs tests/clients/*.test.js, which use published Node.js libraries unmodified."""

import os
import subprocess

import pytest

from harness import ROOT, find_program
from harness.waiting import PATIENCE

FILES = sorted(path.name for path in (ROOT / "tests/clients").glob("*.test.js"))


@pytest.mark.parametrize("file", FILES)
def test_library(perigee, client_libraries, file):
    result = subprocess.run(
        [find_program("node"), "--test", "--test-reporter=spec", f"--test-timeout={PATIENCE * 1000:.0f}", file],
        cwd=client_libraries,
        env=os.environ | {"PERIGEE_PORT": str(perigee.port)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    assert "warn" not in result.stdout.lower(), result.stdout
