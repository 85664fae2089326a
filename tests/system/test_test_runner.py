"""`perigee test`, as a user runs it."""

import os
import pty
import re
import subprocess
from xml.etree import ElementTree

import pytest

from harness import ROOT, find_program

SCRIPT = """\
#!lua name=take
local function take(key)
  local left = redis.call('GET', key)
  return left - 1
end
if ARGV[1] == 'spin' then
  redis.call('SET', 'spinning', 1)
  while true do end
end
local left = take(KEYS[1])
return {left, 'é'}
"""

LOAD = 'local take = script("take.lua")\n'
PASSES = 'test("passes", function() redis.call("SET", "n", 2) expect(take({"n"})).to_equal({1, "é"}) end)\n'
RAISES = 'test("raises", function() take({"n"}) end)\n'


@pytest.fixture
def run(tmp_path):
    """Runs the tests given, beside take.lua. Returns the exit status and the output, without its time."""
    (tmp_path / "take.lua").write_text(SCRIPT)

    def run_tests(tests, *arguments):
        if tests is not None:
            (tmp_path / "take_test.lua").write_text(LOAD + tests)
        command = [find_program("perigee"), "test", *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        return result.returncode, re.sub(r" in \d+ ms", "", result.stdout) + result.stderr

    return run_tests


def test_the_api_keeps_its_promises(run):
    status, output = run(None, ROOT / "tests/lua/runner")
    assert (status, output.splitlines()[-1]) == (0, "11 passed"), output


def test_a_failure_shows_both_values_and_what_the_script_did(run):
    tests = 'test("differs", function()\n  print("n", {2}) redis.call("SET", "n", 2)\n'
    assert run(tests + '  expect(take({"n"})).to_equal({0, "é"})\nend)') == (
        1,
        """\
FAIL differs
  take_test.lua:4: the values differ
    expected: {0, "é"}
    actual:   {1, "é"}
    at [1]: expected 0, actual 1
  the last run of take.lua:
    take.lua:3: GET n -> "2"
    take.lua:11: returned
  printed:
    n {2}

FAIL take_test.lua: 0 passed, 1 failed
0 passed, 1 failed
""",
    )


def test_a_traceback_runs_through_the_script_into_the_test(run):
    assert run(RAISES)[1].startswith("""\
FAIL raises
  take_test.lua:2: ERR take.lua:4: attempt to perform arithmetic on local 'left' (a boolean value)
  traceback:
    take.lua:4: in function 'take'
    take.lua:10: in main chunk
    take_test.lua:2
""")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("expect(1 == 2)", "the expect() on line 2 checks nothing"),
        ("expect(1).to_be(1)", 'there is no matcher "to_be"'),
        ("expect(reslt).to_equal(nil)", "reslt is not defined"),
        ("expect(function() return #1 end).to_fail()", "attempt to get length of a number"),
        ("expect(redis.call, 'PING').to_fail()", "there was no error"),
        ("expect(redis.call('GET', 'n')).to_equal(nil)", "the values differ"),
        ("take('n')", "the keys must be a list"),
        ("take({'n'}, {1, nil, 3})", "argument 2 must be a string or a number, but is nil"),
        ("redis.call()", "word 1 must be a string or a number"),
        ("script('gone.lua')", "cannot read gone.lua: No such file"),
        (
            "script('inline', '\\nreturn +')",
            "inline does not load: ERR Error compiling script (new function): inline:2",
        ),
        ("library('take.lua')", "take.lua does not load: ERR Error registering functions: ERR take.lua:6"),
        ("test('inner', print)", "test() cannot be inside a test"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local s = ('x'):rep(2^31 - 1)", "the test ran out of memory"),
        ("redis.call('SHUTDOWN')", "the server gave no reply"),
    ],
)
def test_a_mistake_fails_only_its_own_test(run, body, message):
    status, output = run(f'test("mistake", function() {body} end)\n{PASSES}')
    assert f"FAIL mistake\n  take_test.lua:2: {message}" in output
    assert (status, output.splitlines()[-1]) == (1, "1 passed, 1 failed")


@pytest.mark.parametrize(
    ("body", "is_in_script"),
    [
        ("while true do pcall(function() while true do end end) end", False),
        ("coroutine.wrap(function() while true do end end)()", False),
        ("(('a'):rep(60)):find(('a-'):rep(30) .. 'b')", False),
        ("take({}, {'spin'})", True),
        ("expect(take, {}, {'spin'}).to_fail()", True),
        ("redis.call('CONFIG', 'SET', 'script-time-limit', 0) take({}, {'spin'})", True),
    ],
)
def test_an_endless_loop_times_out(run, body, is_in_script):
    status, output = run(f'test("spins", function() {body} end)\n{PASSES}', "--timeout", 400)
    assert "FAIL spins\n  take_test.lua:2: timed out after 400 ms" in output
    assert ("take.lua:8: in main chunk" in output) == is_in_script
    assert (status, output.splitlines()[-1]) == (1, "1 passed, 1 failed")


@pytest.mark.parametrize(
    ("tests", "arguments", "message"),
    [
        (None, [], "no test was found"),
        (PASSES, ["--filter", "other"], 'no test was found with "other"'),
        ('test.skip("later", print)', [], "all are skipped"),
        ("", [], "take_test.lua: the file declares no test"),
        ("test(", [], "take_test.lua:2: unexpected symbol"),
        ('take({"n"})', [], "take_test.lua:2: a script works only inside test()"),
        ("while true do end", ["--timeout=300"], "take_test.lua:2: timed out"),
        (PASSES, ["elsewhere"], "elsewhere: no such file or folder"),
        (PASSES, ["--colour"], 'no option "--colour"'),
        (PASSES, ["--junit"], "--junit needs a value"),
        (PASSES, ["--timeout", 0], "--timeout takes a whole number from 1"),
        (PASSES, ["--junit", "."], "cannot write ."),
    ],
)
def test_a_run_that_proves_nothing_fails(run, tests, arguments, message):
    status, output = run(tests, *arguments)
    assert status == 1
    assert message in output


def test_a_filter_sees_the_names_of_groups(run):
    tests = f'describe("Stock", function() {PASSES} end) {RAISES}'
    assert run(tests, "--filter", "stock > PASS", "--verbose") == (
        0,
        "ok   Stock > passes\nok   take_test.lua: 1 passed\n\n1 passed\n",
    )


def test_a_seed_makes_chance_repeat(run):
    tests = """test("draws", function() print(script("draw", "return math.random(1e9)")()) end)"""
    assert run(tests, "-v", "--seed", 1) == run(tests, "-v", "--seed", 1) != run(tests, "-v", "--seed", 2)


def test_folders_are_searched_and_coverage_adds_up_across_files(run, tmp_path):
    for folder in ("deep/er", "node_modules", ".hidden"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "more_test.lua").write_text('local take = dofile("../shared.lua")\n' + PASSES)
    (tmp_path / "deep/shared.lua").write_text('return script("../take.lua")')
    assert run(PASSES, ".", "take_test.lua", "--coverage", "--lcov", "out/lcov.info") == (
        0,
        "ok   deep/er/more_test.lua: 1 passed\nok   take_test.lua: 1 passed\n\n"
        " 83%       5/6 lines  take.lua, missed 7\n\n2 passed\n",
    )
    lines = "DA:3,2 DA:4,2 DA:6,2 DA:7,0 DA:10,2 DA:11,2"
    assert (
        tmp_path / "out/lcov.info"
    ).read_text().split() == f"TN: SF:take.lua {lines} LF:6 LH:5 end_of_record".split()


def test_junit_holds_any_text(run, tmp_path):
    tests = PASSES + r'test.skip("later", print) test("<&\"é\27\255]]>", function() print("\0") error("no\1") end)'
    assert "\x1b" not in run(tests, "--junit", "junit.xml")[1]
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("name", "tests", "failures", "skipped")] == ["take_test.lua", "3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["skipped"], ["failure", "system-out"]]
    assert (suite[2].get("name"), suite[2].get("line")) == (r'<&"é\x1b\xff]]>', "3")
    assert suite[2][0].get("message") == r"take_test.lua:3: no\x01"


@pytest.mark.parametrize(("no_color", "label"), [("", b"\x1b[32mok  \x1b[0m take"), ("1", b"ok   take")])
def test_colour_is_for_a_terminal(run, tmp_path, no_color, label):
    assert run(PASSES)[1].startswith("ok   take")
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([find_program("perigee"), "test"], cwd=tmp_path, stdout=terminal, env=environment, check=True)
    assert os.read(reader, 1000).startswith(label)
    os.close(reader)
    os.close(terminal)


def test_files_as_editors_save_them_behave_like_clean_ones(run, tmp_path):
    clean = run(PASSES + RAISES, "--coverage")
    folder = tmp_path / ("mes scripts préférés " * 4).strip()
    folder.mkdir()
    for name in ("take.lua", "take_test.lua"):
        (folder / name).write_text((tmp_path / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    status, output = run(None, folder.name, "--coverage")
    assert (status, output.replace(f"{folder.name}/", "")) == clean


@pytest.mark.parametrize(
    ("form", "message"), [({"encoding": "utf-16"}, "UTF-16"), ({"newline": "\r"}, "carriage return")]
)
def test_a_script_that_no_server_would_take_gets_the_cause(run, tmp_path, form, message):
    (tmp_path / "take.lua").write_text(SCRIPT, **form)
    assert message in run(PASSES)[1]
