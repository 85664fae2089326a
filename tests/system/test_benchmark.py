"""The benchmark's rows run and check their work. Nothing here looks at speed."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from benchmark.data import fill, words
from benchmark.drivers import Repeat
from benchmark.fleet import Fleet
from benchmark.load import Load
from benchmark.model import Trial, WrongWork
from harness import ROOT, find_program

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture
def installed(client_libraries):
    for program in ("redis", "valkey", "redis-benchmark", "redis-cli"):
        find_program(program)


def benchmark(*arguments, **environment):
    tiny = ["--rounds", "1", "--seconds", "0.001", "--scale", "0.01"]
    return subprocess.run(
        [sys.executable, "-m", "benchmark", *tiny, *arguments],
        env=os.environ | {"PYTHONPATH": str(ROOT / "scripts")} | environment,
        capture_output=True,
        text=True,
    )


def test_perigee_runs_every_row():
    result = benchmark("--only", "perigee")
    assert result.returncode == 0, result.stdout + result.stderr
    for line in benchmark("--list").stdout.splitlines():
        assert f"| {line.partition(': ')[2]} |" in result.stdout


def test_a_row_that_a_server_cannot_run_is_shown_and_the_rest_go_on(tmp_path):
    rows = "HEXPIRE, small|ZINCRBY"
    older = str(find_program("redis7"))
    result = benchmark("families", "--rows", rows, "--chart", tmp_path / "chart.svg", PERIGEE_BINARY=older)
    assert result.returncode == 1
    assert "| HEXPIRE, small | failed |" in result.stdout
    assert "unknown command 'HEXPIRE'" in result.stdout
    assert "| incomplete |" in result.stdout
    dots = [title.text for title in ElementTree.parse(tmp_path / "chart.svg").iterfind(".//{*}circle/{*}title")]
    assert [dot.partition(":")[0] for dot in dots] == ["ZINCRBY, small"]


@pytest.mark.parametrize(
    ("driver", "complaint"),
    [
        (Repeat(words("GET key:#"), b"other"), "unexpected reply"),
        (Repeat(words("GET absent:#"), None), "keyspace_misses grew"),
        (Repeat(words("GET key:#"), b"value", inner_commands=["SET"]), "set ran 0 times"),
        (Repeat(words("INCRBY counter 9000000000000000000"), 9 * 10**18), "would overflow"),
    ],
)
def test_a_row_that_does_other_work_than_intended_fails(driver, complaint):
    row = Load("row", driver, [fill("SET key:# value", 100)], keys=100)
    with Fleet(scale=1) as fleet, pytest.raises(WrongWork, match=complaint):
        row.prepare(Trial(fleet, seconds=0.001), "redis")()
