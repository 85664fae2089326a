"""The Lua libraries beside a real Redis."""

from pathlib import Path

import pytest

LUA = Path(__file__).parents[1] / "lua"


@pytest.mark.parametrize("kind", ["redis", "perigee"])
def test_recorded_cases_hold(start_server, kind):
    server = start_server(kind)
    evaluate = (LUA / "evaluate.lua").read_text()
    cases = dict(line.split(" ==> ") for file in (LUA / "cases").iterdir() for line in file.read_text().splitlines())
    assert {expression: server.call("EVAL", evaluate, 0, expression).decode() for expression in cases} == cases


def test_generated_data_gives_what_redis_gives(start_server, perigee):
    request = ("EVAL", (LUA / "generated_data.lua").read_text(), 0, 2027, 100)
    expected = start_server("redis").call(*request)
    assert len(expected) > 1000
    assert perigee.call(*request) == expected
