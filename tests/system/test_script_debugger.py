"""SCRIPT DEBUG, and redis-cli --ldb."""

import re
import subprocess
import time
from pathlib import Path

import pytest

from harness import ReplyError, find_program, wait_until

SCRIPT = """\
local settings = {1, 'two', {nested = true}}
local function add(a, b)
  local sum = a + b
  return sum
end
local n = add(1, 2.5)
redis.call('SET', KEYS[1], ARGV[1])
redis.debug(settings, n, nil)
redis.pcall('LPUSH', KEYS[1], 1)
redis.breakpoint()
local values = redis.call('MGET', KEYS[1], 'none')
return {n, values}
"""

SESSION = (
    "list; whole; l 9 1; p; p KEYS; p ARGV; p nothing; s; p; b; b 3 11 99 x; b; b -11; b -5; c; t; p; p settings; "
    "n; n; s; s; s; s; s; m; m 10; e 1+1; e string.rep('a',99); e error('x'); r get key; r incr n; m 0; b 0; c"
)

both_modes = pytest.mark.parametrize("mode", ["YES", "SYNC"])


def debug(server, mode, script=SCRIPT):
    client = server.connect()
    client.call("SCRIPT", "DEBUG", mode)
    assert client.call("EVAL", script, 1, "key", "value")[0] == "* Stopped at 1, stop reason = step over"
    return client


def children(server):
    return Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()


def ending(client, *command):
    assert client.call(*command)[-1] == "<endsession>"
    return client.read()


@pytest.mark.parametrize(("mode", "value"), [("--ldb", None), ("--ldb-sync-mode", b"value")])
def test_redis_cli_shows_what_it_shows_on_redis(start_server, tmp_path, mode, value):
    (tmp_path / "script.lua").write_text(SCRIPT)

    def session(server):
        command = [find_program("redis-cli"), "-p", str(server.port), mode, "--eval", "script.lua", "key", ",", "value"]
        typed = SESSION.replace("; ", "\n") + "\nping\n"
        output = subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True, check=True).stdout
        assert server.call("GET", "key") == value
        return re.sub(r"\x1b\[.*?m", "", output).splitlines()

    ours = session(start_server())
    assert '<debug> line 8: {1; "two"; {["nested"]=true}}, 3.5, nil' in ours
    assert ours == session(start_server("redis"))


def test_under_yes_others_go_on_and_the_script_has_a_copy(perigee, client):
    client.call("SET", "key", "old")
    with debug(perigee, "YES", "return redis.call('GETDEL', KEYS[1])") as debugger:
        client.call("SET", "key", "new")
        assert ending(debugger, "continue") == b"old"
        assert debugger.socket.recv(1) == b""
    assert client.call("GET", "key") == b"new"
    wait_until(lambda: not children(perigee) and client.info()["connected_clients"] == "1", "the session to end")


@both_modes
def test_a_pause_is_exempt_from_the_time_limit_but_running_is_not(start_server, mode):
    server = start_server("perigee", "--script-time-limit", 500)
    with debug(server, mode, "for i = 1, 3 do end\nredis.breakpoint()\nwhile true do end") as debugger:
        paused_at = time.monotonic()
        wait_until(lambda: time.monotonic() > paused_at + 0.6, "the limit to pass")
        assert debugger.call("continue")[0] == "* Stopped at 3, stop reason = redis.breakpoint() called"
        with pytest.raises(ReplyError, match="script-time-limit"):
            ending(debugger, "eval", "while true do end")


@both_modes
@pytest.mark.parametrize("last_words", ["", "continue", "abort", "*1\r\n+nonsense"])
def test_a_client_that_leaves_leaves_nothing_behind(start_server, mode, last_words):
    server = start_server("perigee", "--script-time-limit", 0, "--busy-reply-threshold", 0)
    with debug(server, mode, "redis.call('SET', KEYS[1], 1)\nwhile true do end") as debugger:
        assert debugger.call("step")[1] == '<reply> "+OK"'
        debugger.socket.sendall(f"{last_words}\r\n".encode() if last_words else b"")
    wait_until(lambda: not children(server) and server.info()["connected_clients"] == "1", "the session to end")
    assert (server.call("DBSIZE"), server.call("SCRIPT", "LIST")) == (0, [])


def test_a_sync_session_can_be_killed(start_server):
    server = start_server("perigee", "--busy-reply-threshold", 10)
    with debug(server, "SYNC") as debugger:
        debugger.call("redis", "SET", "key", 1)
        assert server.call("SCRIPT", "KILL") == "OK"
        assert debugger.read() == ["<endsession>"]
        with pytest.raises(ReplyError, match="killed by user"):
            debugger.read()
    assert server.call("DBSIZE") == 0


def test_children_are_few_and_end_with_their_client(perigee, client):
    debuggers = [debug(perigee, "YES") for _ in range(4)]
    with pytest.raises(ReplyError, match="4 scripts are being debugged already"):
        debug(perigee, "YES")
    client.call("CLIENT", "KILL", "TYPE", "normal")
    for debugger in debuggers:
        with debugger:
            assert debugger.socket.recv(1) == b""
    wait_until(lambda: not children(perigee), "the children to end")


@both_modes
def test_the_server_can_stop_in_mid_session(start_server, mode):
    server = start_server("perigee", "--busy-reply-threshold", 10)
    with debug(server, mode) as debugger:
        assert server.stop() == 0
        while debugger.socket.recv(1000):
            pass


@both_modes
def test_eval_reads_variables_and_obeys_the_acl(perigee, client, mode):
    client.call("ACL", "SETUSER", "default", "resetkeys", "~key")
    with debug(perigee, mode, "local a, b = 2\nlocal function f(c)\nredis.breakpoint()\nreturn a end f(3)") as debugger:
        debugger.call("continue")
        assert debugger.call("eval", "{a * c, b == nil, ARGV[1]}") == ['<retval> {6; true; "value"}']
        assert "not assign" in debugger.call("eval", "a = 1")[0]
        assert "No permissions to access a key" in debugger.call("redis", "GET", "secret")[1]
        assert debugger.call("server", "PING") == ["<redis> PING", '<reply> "+PONG"']
        assert "Unknown Lua debugger command" in debugger.call("step\0")[0]
        assert "Unknown command" in debugger.call("redis", *["test"] * 100)[0]
        assert debugger.call("redis", "DEL", *["key"] * 9000) == ["<error> Too many arguments."]
        with pytest.raises(ReplyError, match="aborted for user request"):
            ending(debugger, "abort")


def test_what_cannot_be_debugged_is_refused(client):
    client.call("SCRIPT", "DEBUG", "YES")
    with pytest.raises(ReplyError, match="Please use EVAL"):
        client.call("EVALSHA", "0" * 40, 0)
    assert "or a transaction" in str(client.pipeline([["MULTI"], ["EVAL", "return 1", 0], ["EXEC"]])[-1])
    client.call("SCRIPT", "DEBUG", "NO")
    assert client.call("EVAL", "return 1", 0) == 1
    client.call("SCRIPT", "DEBUG", "YES")
    with pytest.raises(ReplyError, match="Error compiling"):
        ending(client, "EVAL", "return +", 0)
