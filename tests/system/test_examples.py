"""The examples that pytest does not collect by itself, each copied out of the source tree as a user would have it."""

import os
import shutil
import subprocess
import sys

from harness import ROOT, find_program


def run(*command, **options):
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert result.returncode == 0, result.stdout
    return result.stdout


def test_script_examples_pass_and_run_every_line(tmp_path):
    shutil.copytree(ROOT / "docs/examples/scripts", tmp_path, dirs_exist_ok=True)
    output = run(find_program("perigee"), "test", "--coverage", cwd=tmp_path)
    assert [line.split()[0] for line in output.splitlines() if " lines " in line] == ["100%"] * 5


def test_script_example_from_an_application(perigee):
    output = run(sys.executable, ROOT / "docs/examples/scripts/place_order.py", f"redis://127.0.0.1:{perigee.port}")
    assert output == "order:1 reserved\norder:2 SOLDOUT jam\nleft: ['3', '0']\n"
    assert output in (ROOT / "docs/workbench.md").read_text()


def test_node_example(tmp_path, client_libraries):
    shutil.copytree(ROOT / "docs/examples/node", tmp_path, dirs_exist_ok=True)
    (tmp_path / "node_modules").symlink_to(client_libraries / "node_modules")
    environment = os.environ | {"PERIGEE_BINARY": str(find_program("perigee"))}
    assert "# pass 1" in run(find_program("node"), "--test", "--test-reporter=tap", cwd=tmp_path, env=environment)


def test_googletest_example_against_the_installed_library(tmp_path):
    shutil.copytree(ROOT / "docs/examples/googletest", tmp_path / "example")
    run("cmake", "--install", find_program("perigee").parent, "--prefix", tmp_path / "prefix")
    run("cmake", "-S", "example", "-B", "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert "[  PASSED  ] 1 test" in run(tmp_path / "build/rate_limit_test")
