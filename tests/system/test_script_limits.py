"""No script can take the server down, or leave half of its work behind."""

import signal
import subprocess

import pytest

from harness import ReplyError, wait_until

MIB = 1 << 20
WRITE = "redis.call('SET', 'kept', 'changed') redis.call('RPUSH', 'new', 1) "

ENDLESS = {
    "loop": "while true do end",
    "pcall": "while true do pcall(function() while true do end end) end",
    "new coroutines": "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "backtracking": "string.find(('a'):rep(60), ('a-'):rep(30) .. 'b')",
    "sort": "local t = {} for i = 1, 2e5 do t[i] = -i end while true do table.sort(t) end",
    "rep": "while true do string.rep('', 2^31 - 1) end",
    "cjson": "local t = {} for i = 1, 60 do t = {t, t} end cjson.encode(t)",
}

GREEDY = {
    "tables": "local t = {} while true do t[#t + 1] = {} end",
    "strings": "local s = 'x' while true do s = s .. s end",
    "one allocation": "return string.rep('x', 2^31 - 1)",
    "reply": "local t = {('x'):rep(1e5)} for i = 1, 60 do t = {t, t} end return t",
    "new values": "local s = ('x'):rep(1e5) for i = 1, 1e9 do redis.call('SET', i, s) end",
    "one value again and again": "local s = ('x'):rep(1e5) while true do redis.call('SET', 'kept', s) end",
    "pushed and popped": "local s = ('x'):rep(1e5) while true do redis.call('LPUSH', 1, s) redis.call('LPOP', 1) end",
    "messages": "local s = ('x'):rep(1e5) while true do redis.call('PUBLISH', 'news', s) end",
}

TOO_DEEP = {
    "recursion": "local function f() return 1 + f() end return f()",
    "recursion through C": "local function f() return (('x'):gsub('.', f)) end return f()",
    "coroutines": "local function f() return coroutine.wrap(f)() + 1 end return f()",
    "cyclic reply": "local t = {} t[1] = t return t",
    "deep reply": "local t = {} for i = 1, 1e5 do t = {map = {k = t}} end return t",
    "cyclic JSON": "local t = {} t[1] = t return cjson.encode(t)",
    "deep JSON": "cjson.decode_max_depth(2^30) return cjson.decode(('['):rep(1e6))",
    "deep MessagePack": "return cmsgpack.unpack(('\\145'):rep(1e6))",
    "deep source": "return " + "(" * 100_000,
}


def each(scripts):
    return pytest.mark.parametrize("script", scripts.values(), ids=scripts.keys())


def wait_until_busy(server):
    def is_busy():
        try:
            server.call("PING")
        except ReplyError as error:
            return str(error).startswith("BUSY")
        return False

    wait_until(is_busy, "the server to be busy")


def assert_untouched(client):
    assert client.call("EVAL", "return {redis.call('DBSIZE'), redis.call('GET', 'kept')}", 0) == [1, b"original"]


def resident_bytes(client):
    return int(client.info("memory")["used_memory_rss"])


@pytest.fixture
def seeded(client):
    client.call("SET", "kept", "original")
    return client


@each(ENDLESS)
def test_kill_stops_a_script_and_undoes_it(perigee, seeded, script):
    seeded.call("CONFIG", "SET", "busy-reply-threshold", 1, "script-memory-limit", "8gb")
    seeded.send("EVAL", WRITE + script, 0)
    wait_until_busy(perigee)
    assert perigee.call("SCRIPT", "KILL") == "OK"
    with pytest.raises(ReplyError, match="killed by user"):
        seeded.read()
    assert_untouched(seeded)


@each(ENDLESS)
def test_time_limit(seeded, script):
    seeded.call("CONFIG", "SET", "script-time-limit", 40)
    with pytest.raises(ReplyError, match=r"script-time-limit \(40 ms\)"):
        seeded.call("EVAL", WRITE + script, 0)
    # The processor's time, which a busy machine does not add to.
    assert float(seeded.info("cpu")["used_cpu_user"]) < 1
    seeded.call("CONFIG", "SET", "script-time-limit", 0)
    assert_untouched(seeded)


@each(GREEDY)
def test_memory_limit(perigee, seeded, script):
    seeded.call("CONFIG", "SET", "script-memory-limit", "16mb", "script-time-limit", 5000)
    with perigee.connect() as subscriber:
        subscriber.call("SUBSCRIBE", "news")
        with pytest.raises(ReplyError, match="script-memory-limit is 16777216 bytes"):
            seeded.call("EVAL", WRITE + script, 0)
        assert subscriber.call("PING") == [b"pong", b""]
    assert_untouched(seeded)


@each(TOO_DEEP)
def test_depth_is_an_error(client, script):
    with pytest.raises(ReplyError, match=r"overflow|stack limit|[nN]est|too many|deep"):
        client.call("EVAL", script, 0)
    assert client.call("EVAL", "return 1", 0) == 1


@pytest.fixture
def unsanitized(perigee):
    """A sanitizer holds freed memory back, and needs a vast address space."""
    if b"__asan_init" in perigee.binary.read_bytes():
        pytest.skip("memory cannot be measured under AddressSanitizer")


@pytest.mark.usefixtures("unsanitized")
@pytest.mark.parametrize("ending", ["while true do t[#t + 1] = {} end", "return 1"], ids=["stopped", "finished"])
@pytest.mark.parametrize("kind", ["script", "function"])
def test_memory_goes_back_to_the_system(client, kind, ending):
    client.call("CONFIG", "SET", "script-memory-limit", "100mb")
    body = "local t = {} for i = 1, 1e4 do t[i] = i .. ('x'):rep(7000) end " + ending
    client.call("FUNCTION", "LOAD", f"#!lua name=lib\nredis.register_function('hog', function() {body} end)")
    before = resident_bytes(client)
    [reply] = client.frames([["EVAL", body, 0] if kind == "script" else ["FCALL", "hog", 0]])
    assert reply.text == b"1" if ending == "return 1" else b"out of memory" in reply.text
    wait_until(lambda: resident_bytes(client) < before + 20 * MIB, "the memory to be returned")


@pytest.mark.usefixtures("unsanitized")
def test_the_limits_are_on_by_default(seeded):
    assert seeded.call("CONFIG", "GET", "script-time-limit")[1] == b"30000"
    with pytest.raises(ReplyError, match=f"script-memory-limit is {1024 * MIB} bytes"):
        seeded.call("EVAL", WRITE + GREEDY["strings"], 0)
    assert_untouched(seeded)


@pytest.mark.usefixtures("unsanitized")
@pytest.mark.parametrize("script", [GREEDY["strings"], GREEDY["reply"], GREEDY["new values"]])
def test_a_failed_allocation_gets_the_same_error(perigee, seeded, script):
    seeded.call("CONFIG", "SET", "script-memory-limit", 0)
    assert_untouched(seeded)
    with open(f"/proc/{perigee.process.pid}/statm") as statm:
        mapped = int(statm.read().split()[0]) * 4096
    subprocess.run(["prlimit", f"--pid={perigee.process.pid}", f"--as={mapped + 64 * MIB}"], check=True)
    with pytest.raises(ReplyError, match="out of memory"):
        seeded.call("EVAL", WRITE + script, 0)
    assert_untouched(seeded)


def test_an_endless_library_is_refused(client):
    with pytest.raises(ReplyError, match="FUNCTION LOAD timeout"):
        client.call("FUNCTION", "LOAD", "#!lua name=lib\nlocal found = ('a'):rep(60):find(('a-'):rep(30) .. 'b')")
    assert client.call("FUNCTION", "LIST") == []


@pytest.mark.parametrize("how", ["SIGTERM", "SHUTDOWN"])
def test_stopping_the_server_rolls_a_busy_script_back(start_server, how):
    server = start_server("perigee", "--busy-reply-threshold", 1, "--save", "3600 1", persistent=True)
    with server.connect() as client, server.connect() as operator:
        client.call("SET", "kept", "original")
        client.send("EVAL", WRITE + ENDLESS["pcall"], 0)
        wait_until_busy(server)
        if how == "SIGTERM":
            server.process.send_signal(signal.SIGTERM)
        else:
            operator.send("SHUTDOWN")
        assert server.process.wait(60) == 0
    with server.start().connect() as client:
        assert_untouched(client)


def test_a_caller_may_leave_while_its_script_is_busy(perigee, seeded):
    seeded.call("CONFIG", "SET", "busy-reply-threshold", 1)
    with perigee.connect() as caller:
        caller.send("EVAL", WRITE + ENDLESS["loop"], 0)
        wait_until_busy(perigee)
    wait_until_busy(perigee)
    perigee.call("SCRIPT", "KILL")
    wait_until(lambda: seeded.frames([["PING"]])[0].text == b"PONG", "the script to end")
    assert_untouched(seeded)
    assert "The script \"redis.call('SET', 'kept'" in perigee.log()


def test_many_different_bodies_leave_memory_flat(client):
    def run(numbers):
        assert client.pipeline(["EVAL", f"return {number}", 0] for number in numbers) == list(numbers)
        memory = client.info("memory")
        assert memory["number_of_cached_scripts"] == "500"
        return int(memory["used_memory_lua"]) + int(memory["used_memory_scripts"])

    early = run(range(2000))
    assert run(range(2000, 200_000)) < early + MIB
