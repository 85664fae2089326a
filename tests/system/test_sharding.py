"""nutcracker (twemproxy) spreads keys and scripts over three servers."""

import subprocess
from contextlib import suppress

import pytest

from harness import Client, find_program, free_port, wait_until

POOL = """\
perigee:
  listen: 127.0.0.1:{port}
  redis: true
  hash: fnv1a_64
  hash_tag: "{{}}"
  distribution: ketama
  servers:
"""


@pytest.fixture
def shards(start_server):
    return [start_server() for _ in range(3)]


@pytest.fixture
def proxy(shards, tmp_path):
    """A client of nutcracker."""
    port = free_port()
    servers = "".join(f"    - 127.0.0.1:{shard.port}:1 shard{number}\n" for number, shard in enumerate(shards))
    (tmp_path / "pool.yml").write_text(POOL.format(port=port) + servers)
    options = f"--conf-file pool.yml --output nutcracker.log --stats-addr 127.0.0.1 --stats-port {free_port()}"

    def connect():
        with suppress(ConnectionError):
            return Client(port)

    with subprocess.Popen([find_program("nutcracker"), *options.split()], cwd=tmp_path) as process:
        try:
            with wait_until(connect, "nutcracker to start") as client:
                yield client
        finally:
            process.kill()


def test_keys_and_scripts_are_spread_by_hash_tag(proxy, shards):
    transfer = "redis.call('DECRBY', KEYS[1], ARGV[1]) return redis.call('INCRBY', KEYS[2], ARGV[1])"
    users = [f"{{user:{number}:x}}" for number in range(60)]
    proxy.call("MSET", *(word for user in users for word in (f"{user}:current", 100)))
    proxy.pipeline(("EVAL", transfer, 2, f"{user}:current", f"{user}:savings", 30) for user in users)
    assert (
        proxy.call("MGET", *(f"{user}:{kind}" for user in users for kind in ("current", "savings")))
        == [b"70", b"30"] * 60
    )

    tags = [{key.rpartition(b":")[0] for key in shard.call("KEYS", "*")} for shard in shards]
    assert all(tags)
    assert sum(map(len, tags)) == len(users)


def test_evalsha_passes_once_each_server_has_the_script(proxy, shards):
    (digest,) = {shard.call("SCRIPT", "LOAD", "return redis.call('INCR', KEYS[1])") for shard in shards}
    assert proxy.pipeline(("EVALSHA", digest, 1, f"{number}:key") for number in range(30)) == [1] * 30


@pytest.mark.parametrize(
    "command", [("SCRIPT", "LOAD", "return 1"), ("FCALL", "f", 1, "key"), ("HELLO", 3), ("MULTI",)]
)
def test_what_the_proxy_does_not_pass_ends_the_connection(proxy, command):
    with pytest.raises(ConnectionError):
        proxy.call(*command)
