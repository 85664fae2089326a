"""What holds with many clients and much data. How fast it goes is for the benchmark."""

import re
import resource
import socket
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest

from harness import ReplyError, wait_until

POLICIES = [
    *(f"{keys}-{order}" for keys in ("allkeys", "volatile") for order in ("lru", "lfu", "random")),
    "volatile-ttl",
]


@pytest.fixture
def own_allocator(perigee):
    if b"libmimalloc" not in perigee.binary.read_bytes():
        pytest.skip("memory is counted as mimalloc lays it out, and this build has another allocator")


def resident_bytes(server):
    return int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]) * resource.getpagesize()


def open_connections(stack, server, count):
    return [stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 60)) for _ in range(count)]


def test_ten_thousand_idle_connections_take_under_5_kb_each(start_server):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if most < 11_000:
        pytest.skip("this machine allows too few open files")
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    server = start_server("perigee", "--maxclients", 10_010, launcher=("prlimit", "--nofile=1024:"))
    before = resident_bytes(server)
    with ExitStack() as stack:
        for _ in range(100):
            for connection in open_connections(stack, server, 100):
                connection.sendall(b"PING\r\n")
                assert connection.recv(100) == b"+PONG\r\n"
        assert int(server.info("clients")["connected_clients"]) > 10_000
        assert resident_bytes(server) - before < 10_000 * 5000


def test_running_out_of_descriptors_does_not_spin(perigee, client):
    def wake_ups():
        return int(
            Path(f"/proc/{perigee.process.pid}/status").read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0]
        )

    resource.prlimit(perigee.process.pid, resource.RLIMIT_NOFILE, (40, 40))
    with ExitStack() as stack:
        *early, last = open_connections(stack, perigee, 60)
        wait_until(lambda: "Cannot accept" in perigee.log(), "the descriptors to run out")
        # A loop that spins never goes to sleep.
        before = wake_ups()
        wait_until(lambda: wake_ups() > before + 3, "the server to sleep")
        assert client.call("PING") == "PONG"
        for connection in early:
            connection.close()
        last.sendall(b"PING\r\n")
        assert last.recv(100) == b"+PONG\r\n"


@pytest.mark.parametrize("seconds", [0, 100])
def test_tcp_keepalive_arms_the_kernels_timer(start_server, seconds):
    def keepalive_seconds_left(peer_port):
        for line in Path("/proc/net/tcp").read_text().splitlines():
            _, local, remote, _, _, timer, *_ = line.split()
            if local.endswith(f":{server.port:04X}") and remote.endswith(f":{peer_port:04X}"):
                kind, ticks = timer.split(":")
                return {"00": 0, "02": int(ticks, 16) / 100}.get(kind)
        return None

    server = start_server("perigee", "--tcp-keepalive", seconds)
    with server.connect() as client:
        client.call("PING")
        port = client.socket.getsockname()[1]
        wait_until(lambda: keepalive_seconds_left(port) is not None, "the reply to be acknowledged")
        assert seconds / 2 <= keepalive_seconds_left(port) <= seconds


SHAPES = {
    "strings": "redis.call('SET', 'key:' .. i, string.rep('v', 100))",
    "counters": "redis.call('SET', 'counter:' .. i, i, 'EX', 1000)",
    "hashes": "redis.call('HSET', 'user:' .. i, 'name', 'ada', 'plan', 'free', 'visits', i)",
    "list": "redis.call('RPUSH', 'list', string.rep('v', 100))",
    "set": "redis.call('SADD', 'set', 'member:' .. i, 'other:' .. i)",
    "sorted set": "redis.call('ZADD', 'zset', i % 1000, 'member:' .. i)",
    "stream": "redis.call('XADD', 'stream', '*', 'field', string.rep('v', 100))",
}


def fill(client, statement, first, last):
    script = f"for i = ARGV[1], ARGV[1] + 499 do {statement} end"
    client.pipeline(["EVAL", script, 0, start] for start in range(first, last, 500))


@pytest.mark.usefixtures("own_allocator")
@pytest.mark.parametrize("shape", SHAPES)
def test_used_memory_follows_real_growth(perigee, client, shape):
    def measure():
        return int(client.info("memory")["used_memory"]), resident_bytes(perigee)

    fill(client, SHAPES[shape], 0, 100_000)
    counted, resident = measure()
    fill(client, SHAPES[shape], 100_000, 700_000)
    counted_after, resident_after = measure()
    assert counted_after - counted == pytest.approx(resident_after - resident, rel=0.1)


@pytest.mark.usefixtures("own_allocator")
def test_maxmemory_bounds_the_process(perigee, client):
    client.call("CONFIG", "SET", "maxmemory", "50mb", "maxmemory-policy", "allkeys-lru")
    fill(client, SHAPES["strings"], 0, 1000)
    before = resident_bytes(perigee)
    fill(client, SHAPES["strings"], 0, 1_000_000)
    assert int(client.info("stats")["evicted_keys"]) > 500_000
    assert resident_bytes(perigee) - before < 50 * 2**20 * 1.1


def test_eviction_keeps_up_with_scripts_that_write_much(client):
    client.call("CONFIG", "SET", "maxmemory", "4mb", "maxmemory-policy", "allkeys-lru")
    script = f"for i = ARGV[1], ARGV[1] + 4999 do {SHAPES['strings']} end return redis.call('DBSIZE')"
    assert max(client.pipeline(["EVAL", script, 0, start] for start in range(0, 300_000, 5000))) < 100_000


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_makes_room(client, policy):
    client.call("CONFIG", "SET", "maxmemory", "2mb", "maxmemory-policy", policy)
    client.pipeline(["SET", f"plain:{i}", "v"] for i in range(100))
    client.pipeline(["SET", i, "v" * 10_000, "EX", 1000] for i in range(1000))
    assert 100 < client.call("DBSIZE") < 320
    assert (len(client.call("KEYS", "plain:*")) == 100) == policy.startswith("volatile")


@pytest.mark.parametrize(
    ("script", "runs"),
    [
        ("return redis.call('STRLEN', 'full')", True),
        ("return redis.call('SET', 'key', 1)", False),
        ("redis.call('DEL', 'spare') return redis.call('SET', 'key', 1)", True),
        ("#!lua\nreturn 1", False),
        ("#!lua flags=no-writes\nreturn 1", True),
        ("#!lua flags=allow-oom\nreturn redis.call('SET', 'key', 1)", True),
    ],
)
def test_scripts_when_memory_is_full(client, script, runs):
    client.call("MSET", "full", "v" * 2_000_000, "spare", 1)
    client.call("CONFIG", "SET", "maxmemory", "1mb")
    if runs:
        assert client.call("EVAL", script, 0)
    else:
        with pytest.raises(ReplyError, match=r"^OOM"):
            client.call("EVAL", script, 0)
        assert client.call("DBSIZE") == 2


def test_the_keyspace_grows_in_small_steps(client):
    """A table that doubled at once would show as one leap in memory."""
    script = "for i = ARGV[1], ARGV[1] + 499 do redis.call('SET', i, 1) end return redis.call('INFO', 'memory')"
    infos = client.pipeline(["EVAL", script, 0, start] for start in range(0, 600_000, 500))
    used = [int(re.search(rb"used_memory_dataset:(\d+)", info)[1]) for info in infos]
    assert 0 < max(after - before for before, after in pairwise(used)) < used[-1] / 100


def test_clients_are_served_in_the_middle_of_a_mass_expiry(client):
    fill(client, "redis.call('SET', i, 1)", 0, 300_000)
    client.call("EVAL", "for i = 0, 299999 do redis.call('PEXPIRE', i, 1) end", 0)
    sizes = set()
    while size := client.call("DBSIZE"):
        sizes.add(size)
    assert len(sizes) > 1


@pytest.mark.parametrize("command", [("UNLINK", "set"), ("DEL", "set"), ("FLUSHALL", "ASYNC")], ids=" ".join)
def test_large_values_are_freed_in_the_background(client, command):
    fill(client, SHAPES["set"], 0, 50_000)
    client.call(*command)
    assert client.call("DBSIZE") == 0
    wait_until(lambda: client.info()["lazyfreed_objects"] == "1", "it to be freed")
