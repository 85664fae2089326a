"""kill -9 under concurrent scripts: each that was acknowledged is there afterwards, and none by half."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from harness import ReplyError, wait_until
from saving import newest_increment

WRITERS = 4
ORDER = """
local number = redis.call('INCR', KEYS[1])
redis.call('RPUSH', KEYS[2], number)
redis.call('HINCRBY', 'totals', KEYS[1], 1)
return number
"""


def place_orders(server, digest, writer, acknowledged):
    with suppress(ConnectionError), server.connect() as client:
        while True:
            acknowledged[writer] = client.call("EVALSHA", digest, 2, f"count:{writer}", f"orders:{writer}")


def ask_for_background_work(server):
    with suppress(ConnectionError), server.connect() as client:
        while True:
            for command in (["BGREWRITEAOF"], ["BGSAVE", "SCHEDULE"]):
                with suppress(ReplyError):
                    client.call(*command)


def crash_under_load(server, digest, is_ripe, rewrites):
    """Returns the last order of each writer that was acknowledged."""
    acknowledged = {}
    with ThreadPoolExecutor(WRITERS + 1) as pool:
        tasks = [pool.submit(place_orders, server, digest, writer, acknowledged) for writer in range(WRITERS)]
        if rewrites:
            tasks.append(pool.submit(ask_for_background_work, server))
        try:
            wait_until(lambda: len(acknowledged) == WRITERS and is_ripe(server.info()), "the moment to crash")
        finally:
            server.kill()
    for task in tasks:
        task.result()
    return acknowledged


@pytest.mark.parametrize(("policy", "rewrites"), [("always", False), ("no", False), ("everysec", True)])
def test_acknowledged_scripts_survive_whole(start_server, policy, rewrites):
    server = start_server("perigee", "--appendfsync", policy, persistent=True)
    digest = server.call("SCRIPT", "LOAD", ORDER)
    for crash in range(3):

        def is_ripe(info, crash=crash):
            if rewrites:
                return int(info["aof_rewrites"]) > crash % 2 and info["aof_rewrite_in_progress"] == "1"
            return int(info["total_commands_processed"]) > 500

        acknowledged = crash_under_load(server, digest, is_ripe, rewrites)
        server.start()
        for writer, last in acknowledged.items():
            count = int(server.call("GET", f"count:{writer}"))
            assert count in (last, last + 1)
            assert int(server.call("HGET", "totals", f"count:{writer}")) == count
            assert [int(order) for order in server.call("LRANGE", f"orders:{writer}", 0, -1)] == [*range(1, count + 1)]


def test_a_write_after_a_cut_script_survives_the_next_restart(start_server):
    server = start_server(persistent=True)
    for _ in range(2):
        server.call("EVAL", ORDER, 2, "count", "orders")
    server.kill()
    log = newest_increment(server)
    log.write_bytes(log.read_bytes().removesuffix(b"*1\r\n$4\r\nEXEC\r\n"))
    server.start().call("SET", "later", "kept")
    server.kill()
    assert server.start().call("MGET", "count", "later") == [b"1", b"kept"]
