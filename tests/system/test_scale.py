"""What holds with many clients and much data. How fast it goes is for the benchmark."""

import resource
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import wait_until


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


@pytest.mark.parametrize("shape", SHAPES)
def test_used_memory_follows_real_growth(perigee, client, shape):
    def measure():
        return int(client.info("memory")["used_memory"]), resident_bytes(perigee)

    fill(client, SHAPES[shape], 0, 100_000)
    counted, resident = measure()
    fill(client, SHAPES[shape], 100_000, 700_000)
    counted_after, resident_after = measure()
    assert counted_after - counted == pytest.approx(resident_after - resident, rel=0.1)


def test_maxmemory_bounds_the_process(start_server):
    server = start_server("perigee", "--maxmemory", "30mb", "--maxmemory-policy", "allkeys-lru")
    with server.connect() as client:
        fill(client, SHAPES["strings"], 0, 1000)
        before = resident_bytes(server)
        fill(client, SHAPES["strings"], 0, 800_000)
        assert int(client.info("stats")["evicted_keys"]) > 500_000
    assert resident_bytes(server) - before < 30 * 2**20 * 1.1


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
    wait_until(lambda: client.info()["lazyfreed_objects"] == "1", "the background thread to free it")
