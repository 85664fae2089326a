"""Three unmodified Sentinels watch a primary and two replicas."""

import hashlib
import threading

import pytest

from harness import MissingProgram, ReplyError, wait_until
from replicating import assert_equal_after_catching_up, follow

try:
    import redis
except ImportError:
    redis = None

RECORD = "redis.call('SADD', KEYS[1], ARGV[1]) return redis.call('INCR', KEYS[2])"


@pytest.fixture
def watched(start_server):
    """The servers, primary first, and their Sentinels, once all know of each other."""
    servers = [start_server(config="busy-reply-threshold 100\n") for _ in range(3)]
    for replica in servers[1:]:
        follow(replica, servers[0])
    config = (
        f"sentinel monitor main 127.0.0.1 {servers[0].port} 2\n"
        "sentinel down-after-milliseconds main 1000\n"
        "sentinel failover-timeout main 4000\n"
    )
    sentinels = [start_server("redis-sentinel", config=config) for _ in range(3)]
    for sentinel in sentinels:
        # These shorten its periods, and change none of its decisions.
        sentinel.call("SENTINEL", "DEBUG", "info-period", 200, "publish-period", 200, "ask-period", 200)
    for sentinel in sentinels:
        wait_until(lambda each=sentinel: each.info("sentinel")["master0"].endswith("slaves=2,sentinels=3"))
    return servers, sentinels


class ScriptLoad(threading.Thread):
    """Calls a script by its digest alone, through a Sentinel-aware client, and notes which calls WAIT confirmed."""

    def __init__(self, sentinels):
        super().__init__()
        if redis is None:
            raise MissingProgram("redis-py is not installed: see scripts/install-tools.sh")
        addresses = [("127.0.0.1", sentinel.port) for sentinel in sentinels]
        self.client = redis.Sentinel(addresses).master_for("main")
        self.client.script_load(RECORD)
        self.done, self.confirmed = [], []
        self.failure = None
        self.stopping = threading.Event()

    def run(self):
        digest = hashlib.sha1(RECORD.encode()).hexdigest()
        number = 0
        while not self.stopping.wait(0.001):
            number += 1
            try:
                _, replicas = (
                    self.client.pipeline(False).evalsha(digest, 2, "set", "count", number).wait(2, 20).execute()
                )
            except (redis.ConnectionError, redis.ReadOnlyError):
                self.stopping.wait(0.05)
                continue
            except redis.RedisError as error:
                self.failure = error
                return
            self.done.append(number)
            if replicas == 2:
                self.confirmed.append(number)

    def carry_on(self, calls):
        wanted = len(calls) + 20
        wait_until(lambda: len(calls) >= wanted or self.failure, "more calls")
        assert self.failure is None


def test_a_killed_primary_is_replaced_and_rejoins(watched):
    (old, *replicas), sentinels = watched
    load = ScriptLoad(sentinels)
    load.start()
    try:
        load.carry_on(load.confirmed)
        old.kill()
        load.carry_on(load.done)
        (new,) = (server for server in replicas if server.call("ROLE")[0] == b"master")
        old.start()
        load.carry_on(load.confirmed)
    finally:
        load.stopping.set()
        load.join()

    assert set(load.confirmed) <= {int(number) for number in new.call("SMEMBERS", "set")}
    for server in {old, *replicas} - {new}:
        assert_equal_after_catching_up(server, new)
        assert f"replicaof 127.0.0.1 {new.port}" in server.config_file.read_text()
    assert "replicaof" not in new.config_file.read_text()


def test_sentinel_kills_a_script_that_keeps_the_primary_busy(watched):
    servers, _ = watched
    with pytest.raises(ReplyError, match="killed"):
        servers[0].call("EVAL", "redis.call('SET', 'half', 1) while true do end", 0)
    for server in servers:
        assert server.call("EXISTS", "half") == 0
