"""SCRIPT LIST, STATS, TRACE and PROFILE."""

import re

import pytest

from harness import ReplyError, wait_until

LIBRARY = """#!lua name=counting
local count = 0
local function work(rounds)
  for _ = 1, rounds do redis.sha1hex('x') end
  return 'key'
end
redis.register_function('count', function(keys, args)
  count = count + 1
  redis.call('SET', work(tonumber(args[1] or 0)), (('x'):rep(args[2] or 0):gsub('x', tostring)))
  return count
end)
"""

CHECKED = """#!lua name=checked
local function check(value)
  if value == 'bad' then error('no good') end
end
redis.rollback_on_error()
check(ARGV[1])
"""


@pytest.fixture
def client(perigee):
    with perigee.connect(protocol=3) as connection:
        yield connection


def fields(reply, *names):
    return [reply[name.encode()] for name in names]


def test_statistics_name_each_program_with_the_costliest_first(client):
    client.call("FUNCTION", "LOAD", LIBRARY)
    client.call("SCRIPT", "LOAD", '\n-- never "run"\nreturn 1')
    digest = client.call("SCRIPT", "LOAD", CHECKED)
    client.frames([["EVALSHA", digest, 0, word] for word in ("good", "bad", "good")])
    client.call("FCALL", "count", 0, 300_000)

    function, script, unused = client.call("SCRIPT", "STATS")
    assert fields(function, "name", "kind", "calls", "errors", "last_error") == [b"count", b"function", 1, 0, None]
    assert fields(script, "name", "id", "calls", "errors", "rollbacks") == [b"checked", digest, 3, 1, 1]
    assert fields(script, "last_error", "last_traceback") == [
        b"ERR user_script:3: no good",
        [b"user_script:3: in function 'check'", b"user_script:6: in main chunk"],
    ]
    assert 0 < script[b"worst_us"] <= script[b"total_us"] < function[b"total_us"]
    assert fields(unused, "name", "calls") == [b'-- never "run"', 0]
    for name in ("checked", digest, digest[:7].upper()):
        assert [entry[b"id"] for entry in client.call("SCRIPT", "STATS", name)] == [digest]
    assert re.sub(r"_us=\d+", "", client.call("SCRIPT", "LIST")[1]) == (
        f'script={digest.decode()} name="checked" calls=3 errors=1 rollbacks=1 total worst '
        'last_error="ERR user_script:3: no good"'
    )
    with pytest.raises(ReplyError, match='No script or function is called "other"'):
        client.call("SCRIPT", "STATS", "other")
    client.call("CONFIG", "RESETSTAT")
    assert [entry[b"calls"] for entry in client.call("SCRIPT", "STATS")] == [0, 0, 0]


def test_a_script_that_opens_a_long_comment_is_named_by_the_next_line(client):
    client.call("SCRIPT", "LOAD", "--[[\r\n  Adds a job.\r\n]]\r\nreturn 1")
    assert fields(client.call("SCRIPT", "STATS")[0], "name") == [b"Adds a job."]


def test_a_slow_script_is_named_everywhere(perigee, client):
    source = "#!lua name=spinner\n" + "-" * 200 + "\nwhile true do end"
    digest = client.call("SCRIPT", "LOAD", source).decode()
    client.call("CONFIG", "SET", "busy-reply-threshold", 20, "slowlog-log-slower-than", 10_000)
    with perigee.connect() as caller:
        caller.send("EVAL", source, 0)
        wait_until(lambda: "running_ms=" in client.call("SCRIPT", "LIST")[0], "the script to start")
        with pytest.raises(ReplyError, match=f'^BUSY .* script: {digest} "spinner"$'):
            client.call("PING")
        client.call("SCRIPT", "KILL")
        with pytest.raises(ReplyError, match="killed"):
            caller.read()
    assert f'script "spinner" ({digest}) is still running' in perigee.log()
    assert any(entry[3][0] == b"EVAL" and digest.encode() in entry[3][1] for entry in client.call("SLOWLOG", "GET"))


def test_a_trace_shows_each_call_and_changes_nothing(perigee, client):
    client.call("HSET", "hash", "field", "value")
    source = """redis.call('INCRBY', KEYS[1], 2.0)
        local function read() return redis.call('MGET', KEYS[1], 'none') end
        redis.pcall('LPOP', KEYS[1]) redis.call('PUBLISH', 'news', 1)
        redis.setresp(3) redis.call('HGETALL', 'hash') redis.call('ZINCRBY', 'z', 1.5, 'a') redis.setresp(2)
        redis.call('SELECT', 1) redis.call('FLUSHALL') return read()"""
    with perigee.connect(protocol=3) as listener:
        listener.call("SUBSCRIBE", "news")
        trace = client.call("SCRIPT", "TRACE", "EVAL", source, 1, "n")
        assert listener.call("PING") == "PONG"
    calls = [fields(call, "line", "command", "reply") for call in trace[b"calls"]]
    assert str(calls.pop(1)[2]).startswith("WRONGTYPE")
    assert calls == [
        [1, [b"INCRBY", b"n", b"2"], 2],
        [3, [b"PUBLISH", b"news", b"1"], 1],
        [4, [b"HGETALL", b"hash"], {b"field": b"value"}],
        [4, [b"ZINCRBY", b"z", b"1.5", b"a"], 1.5],
        [5, [b"SELECT", b"1"], "OK"],
        [5, [b"FLUSHALL"], "OK"],
        [2, [b"MGET", b"n", b"none"], [None, None]],
    ]
    assert trace[b"result"] == [None, None]
    assert 0 < sum(call[b"time_ns"] for call in trace[b"calls"]) <= trace[b"time_ns"]
    assert (client.call("KEYS", "*"), client.call("SCRIPT", "LIST")) == ([b"hash"], [])


def test_a_trace_leaves_a_library_and_its_statistics_alone(client):
    client.call("FUNCTION", "LOAD", LIBRARY)
    assert client.call("SCRIPT", "TRACE", "FCALL", "count", 0)[b"result"] == 1
    assert client.call("SCRIPT", "STATS")[0][b"calls"] == 0
    assert client.call("FCALL", "count", 0) == 1


def test_a_failed_trace_as_text(client):
    digest = client.call("SCRIPT", "LOAD", "redis.call('SET', 'a b', '\\r\\n')\nerror('no')").decode()
    lines = client.call("SCRIPT", "TRACE", "TEXT", "EVALSHA", digest, 0)
    assert [re.sub(r" +[\d.]+ us ", "", line) for line in lines] == [
        r'line 1 SET "a b" "\r\n" -> OK',
        f"result -ERR user_script:2: no script: {digest}, on @user_script:2.",
        "  user_script:2: in main chunk",
    ]
    assert client.call("DBSIZE") == 0


def test_a_trace_is_bounded(client):
    source = (
        "redis.call('SET', 'big', ('x'):rep(1e6)) redis.call('GET', 'big') for i = 1, 1e4 do redis.call('PING') end"
    )
    trace = client.call("SCRIPT", "TRACE", "EVAL", source, 0)
    assert (len(trace[b"calls"]), trace[b"omitted_calls"]) == (10_000, 2)
    assert trace[b"calls"][1][b"reply"] == b"x" * 2048 + b"... (997952 more bytes)"
    client.call("CONFIG", "SET", "script-time-limit", 20)
    assert "script-time-limit" in str(client.call("SCRIPT", "TRACE", "EVAL", "while true do end", 0)[b"result"])


def test_a_trace_allows_only_what_the_call_would(client):
    def trace(*command):
        return str(client.call("SCRIPT", "TRACE", *command)[b"result"])

    assert "not allowed from read-only" in trace("EVAL_RO", "return redis.call('SET', 'a', 1)", 0)
    client.call("ACL", "SETUSER", "default", "resetkeys", "~app:*", "-fcall", "-@admin")
    assert "No permissions to access a key" in trace("EVAL", "return redis.call('GET', 'secret')", 0)
    for command, error in [
        (["TRACE", "EVAL", "return 1", 1, "secret"], "NOPERM"),
        (["TRACE", "FCALL", "count", 0], "NOPERM"),
        (["TRACE", "EVALSHA", "0" * 40, 0], "NOSCRIPT"),
        (["TRACE", "SET", "app:1", 1], "must be followed by"),
        (["STATS"], "NOPERM"),
    ]:
        with pytest.raises(ReplyError, match=error):
            client.call("SCRIPT", *command)


@pytest.mark.parametrize(("arguments", "costliest"), [([100_000, 0], 4), ([0, 300_000], 9)])
def test_a_profile_finds_the_costly_line_between_start_and_stop(perigee, client, arguments, costliest):
    client.call("FUNCTION", "LOAD", LIBRARY)
    with pytest.raises(ReplyError, match="no profile"):
        client.call("SCRIPT", "PROFILE", "REPORT", "count")
    client.call("FCALL", "count", 0)
    client.call("SCRIPT", "PROFILE", "START", "count")
    for _ in range(2):
        perigee.call("FCALL", "count", 0, *arguments)
    profile = client.call("SCRIPT", "PROFILE", "STOP", "count")
    client.call("FCALL", "count", 0)
    assert client.call("SCRIPT", "PROFILE", "REPORT", "count")[b"calls"] == 2

    lines = {line[b"line"]: line for line in profile[b"lines"]}
    assert (profile[b"calls"], list(lines)) == (2, [4, 5, 8, 9, 10])
    assert fields(lines[8], "hits", "source") == [2, b"  count = count + 1"]
    assert max(lines, key=lambda number: lines[number][b"time_ns"]) == costliest
    assert client.call("SCRIPT", "PROFILE", "REPORT", "count", "TEXT")[-1].endswith(" 2    10    return count")


def test_a_name_that_two_scripts_share_cannot_be_profiled(client):
    for source in (CHECKED, CHECKED + " "):
        client.call("SCRIPT", "LOAD", source)
    with pytest.raises(ReplyError, match="2 scripts or functions have that name"):
        client.call("SCRIPT", "PROFILE", "START", "checked")


def test_a_seed_makes_math_random_repeat_in_a_running_vm(start_server):
    server = start_server("perigee", "--test-mode")
    draws = []
    for seed in (1, 1, 2):
        server.call("EVAL", "return math.random()", 0)
        server.call("TEST", "SEED", seed)
        draws.append([server.call("EVAL", "return math.random(1e9)", 0) for _ in range(2)])
    assert draws[0] == draws[1] != draws[2]
    assert draws[0][0] != draws[0][1]
