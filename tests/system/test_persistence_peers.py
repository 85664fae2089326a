"""Files and payloads pass between Perigee and real Redis and Valkey, in both directions."""

import shutil
import subprocess

import pytest

from generator import Generator
from harness import ReplyError, StartError, find_program
from saving import finish_background_work
from state import dump_state

PEERS = ["redis7", "redis", "valkey"]
FAR = 4_000_000_000_000
INTEGERS = [sign * 2**bits + step for bits in (0, 6, 7, 12, 15, 23, 31, 62) for sign in (1, -1) for step in (-1, 0)]
TEXTS = ["", "007", *("é" * size for size in (31, 32, 63, 2047, 2048, 8188, 8190))]
# Redis 7.0 packs strings of these lengths in one way, and its successors in another.
DISPUTED_LENGTHS = [2**14 - 6, 2**21 - 6]


def every_encoding():
    """Small and large values of each type, with elements at the edges of each way of storing one."""
    yield "FUNCTION", "LOAD", "#!lua name=kept\nredis.register_function('one', function() return 1 end)"
    for number, value in enumerate([*INTEGERS, *TEXTS]):
        yield "SET", f"string:{number}", value, "PXAT", FAR + number
        yield "XADD", "stream", f"{number // 3 + 1}-{(number % 3) << 40}", "n", value, *["extra", 1] * (number % 2)
    for name, members in {
        "narrow": [1, -2],
        "integers": INTEGERS,
        "small": ["a", "", *INTEGERS],
        "large": [*range(2000, 2600), *TEXTS],
    }.items():
        yield "RPUSH", f"list:{name}", *members
        yield "SADD", f"set:{name}", *members
        yield "HSET", f"hash:{name}", *(word for member in members for word in (member, member))
        scores = ["inf", "-inf", 0.1, -3, 1e300, 5e-324]
        yield "ZADD", f"zset:{name}", *(word for i, member in enumerate(members) for word in (scores[i % 6], member))
    yield "XDEL", "stream", "1-0", "5-0"
    yield "XGROUP", "CREATE", "stream", "idle", "$"
    yield "XGROUP", "CREATE", "stream", "busy", "0"
    yield "XREADGROUP", "GROUP", "busy", "ann", "COUNT", 3, "STREAMS", "stream", ">"
    yield "XREADGROUP", "GROUP", "busy", "bob", "COUNT", 2, "STREAMS", "stream", ">"
    yield "XGROUP", "CREATE", "stream:empty", "group", "0", "MKSTREAM"
    yield "SELECT", 9
    yield "SET", "elsewhere", "value"


def fill(server, field_expiry=False):
    with server.connect() as client:
        client.pipeline(every_encoding())
    for key in ("hash:small", "hash:large") if field_expiry else ():
        for delay, field in enumerate(["", "a", 2000]):
            server.call("HPEXPIREAT", key, FAR - delay, "FIELDS", 1, field)


def state(server):
    with server.connect() as client:
        return dump_state(client)


def started_from(source, make_server, program, *flags):
    """A server of its own on a copy of the other's folder."""
    server = make_server(program, *flags, persistent=True)
    shutil.copytree(source.dir, server.dir, dirs_exist_ok=True)
    return server.start()


def check_with(tool, path):
    result = subprocess.run([find_program(tool), path], capture_output=True, text=True, errors="replace", check=False)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("program", PEERS)
@pytest.mark.parametrize("flags", [(), ("--rdbchecksum", "no", "--maxmemory-policy", "allkeys-lfu")])
def test_a_peers_snapshot_loads(start_server, make_server, program, flags):
    peer = start_server(program, *flags)
    fill(peer, field_expiry=program != "redis7")
    peer.call("SAVE")
    perigee = started_from(peer, make_server, "perigee")
    assert state(perigee) == state(peer)
    perigee.kill()
    assert state(perigee.start()) == state(peer)


@pytest.mark.parametrize("program", PEERS)
@pytest.mark.parametrize("preamble", ["yes", "no"])
def test_a_peers_log_loads(start_server, make_server, program, preamble):
    peer = start_server(
        program, "--appendonly", "yes", "--aof-use-rdb-preamble", preamble, "--aof-timestamp-enabled", "yes"
    )
    fill(peer, field_expiry=program != "redis7")
    peer.call("BGREWRITEAOF")
    finish_background_work(peer)
    peer.call("SAVE")
    peer.call("EVAL", "redis.call('SPOP', 'set:small') redis.call('INCRBYFLOAT', 'float', 1.5)", 0)
    with pytest.raises(StartError, match="may hold different data"):
        started_from(peer, make_server, "perigee")
    perigee = started_from(peer, make_server, "perigee", "--appendonly", "yes")
    peer.kill()
    assert state(perigee) == state(peer.start())
    assert (perigee.dir / "dump.rdb.kept-1").exists()


@pytest.mark.parametrize(("program", "field_expiry"), [*((peer, False) for peer in PEERS), ("redis", True)])
def test_a_peer_loads_our_snapshot_and_log(start_server, make_server, program, field_expiry):
    perigee = start_server(persistent=True)
    fill(perigee, field_expiry)
    perigee.call("SCRIPT", "LOAD", "return 1")
    perigee.call("BGREWRITEAOF")
    finish_background_work(perigee)
    perigee.call("EVAL", "redis.call('SPOP', 'set:small') redis.call('XADD', 'stream', '*', 'a', 1)", 0)
    perigee.call("SAVE")
    assert (perigee.dir / "dump.rdb").read_bytes().startswith(b"REDIS0012" if field_expiry else b"REDIS0010")
    check_with("redis-check-rdb", perigee.dir / "dump.rdb")
    check_with("redis-check-aof", perigee.dir / "appendonlydir/appendonly.aof.manifest")
    for appendonly in ("no", "yes"):
        peer = started_from(perigee, make_server, program, "--appendonly", appendonly, "--sanitize-dump-payload", "yes")
        assert state(peer) == state(perigee)
        assert peer.call("XREVRANGE", "stream", "+", "-") == perigee.call("XREVRANGE", "stream", "+", "-")


@pytest.mark.parametrize(("writer", "reader"), [("perigee", "redis"), ("redis", "perigee")])
def test_a_log_of_generated_commands_passes_between_redis_and_perigee(start_server, make_server, writer, reader):
    source = start_server(writer, "--appendonly", "yes")
    with source.connect() as client:
        client.frames(Generator(1, varying=True).commands(2000))
    source.kill()
    copy = started_from(source, make_server, reader, "--appendonly", "yes")
    assert state(copy) == state(source.start())


@pytest.mark.parametrize("program", PEERS)
def test_migrate_moves_keys_there_and_back(start_server, perigee, program):
    peer = start_server(program, "--sanitize-dump-payload", "yes")
    fill(perigee, field_expiry=program == "redis")
    keys = perigee.call("KEYS", "*")
    for key in keys:
        perigee.call("PERSIST", key)
    before = state(perigee)
    for source, target in ((perigee, peer), (peer, perigee)):
        assert source.call("MIGRATE", "127.0.0.1", target.port, "", 0, 30_000, "KEYS", *keys) == "OK"
        assert source.call("DBSIZE") == 0
        target.call("FUNCTION", "RESTORE", source.call("FUNCTION", "DUMP"), "FLUSH")
    assert state(perigee) == before


@pytest.mark.parametrize(
    ("writer", "reader"), [*((peer, "perigee") for peer in PEERS), ("perigee", "redis"), ("perigee", "valkey")]
)
def test_lengths_on_which_the_peers_disagree(start_server, writer, reader):
    source, target = start_server(writer), start_server(reader, "--sanitize-dump-payload", "yes")
    for length in DISPUTED_LENGTHS:
        source.call("XADD", "stream", "*", "field", "x" * length, "next", 1)
        source.call("RPUSH", "list", "x" * length, "next")
    for key in ("stream", "list"):
        target.call("RESTORE", key, 0, source.call("DUMP", key))
    assert state(target) == state(source)


def test_migrate_keeps_what_the_target_refuses(start_server, perigee):
    target = start_server("perigee", "--requirepass", "secret")

    def migrate(db, *options):
        return perigee.call("MIGRATE", "127.0.0.1", target.port, "", db, 30_000, *options, "KEYS", "a", "b", "none")

    perigee.call("SET", "a", 1, "EX", 1000)
    assert migrate(0, "COPY", "AUTH", "secret") == "OK"
    perigee.call("SET", "b", 2)
    for error, db, options, left in [
        ("NOAUTH", 0, (), 2),
        ("WRONGPASS", 0, ("AUTH", "wrong"), 2),
        ("ERR DB index is out of range", 99, ("AUTH", "secret"), 2),
        ("BUSYKEY", 0, ("AUTH2", "default", "secret"), 1),
    ]:
        with pytest.raises(ReplyError, match=rf"^ERR Target instance replied with error: {error}"):
            migrate(db, *options)
        assert perigee.call("DBSIZE") == left
    assert migrate(0, "REPLACE", "AUTH", "secret") == "OK"
    assert migrate(0) == "NOKEY"
    with target.connect() as client:
        client.call("AUTH", "secret")
        assert 0 < client.call("TTL", "a") <= 1000
    target.kill()
    perigee.call("SET", "a", 1)
    with pytest.raises(ReplyError, match=r"^IOERR"):
        migrate(0)


def test_what_only_redis_8_puts_in_a_stream_loads(start_server, perigee):
    redis = start_server("redis")
    entry = redis.call("XADD", "stream", "IDMP", "producer", "once", "*", "a", 1)
    redis.call("XGROUP", "CREATE", "stream", "group", 0)
    redis.call("XREADGROUP", "GROUP", "group", "ann", "STREAMS", "stream", ">")
    redis.call("XNACK", "stream", "group", "FAIL", "IDS", 1, entry)
    perigee.call("RESTORE", "stream", 0, redis.call("DUMP", "stream"))
    claim = ("XAUTOCLAIM", "stream", "group", "bob", 60_000, 0)
    assert perigee.call(*claim) == redis.call(*claim) == [b"0-0", [[entry, [b"a", b"1"]]], []]


@pytest.mark.parametrize("command", [("VADD", "odd one", "VALUES", 2, 1, 1, "element"), ("ARSET", "odd one", 0, "x")])
def test_a_type_that_perigee_lacks_stops_the_load(start_server, make_server, command):
    redis = start_server("redis")
    redis.call(*command)
    redis.call("SAVE")
    with pytest.raises(StartError, match='key "odd one"'):
        started_from(redis, make_server, "perigee")
