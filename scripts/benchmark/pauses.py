"""The longest that a client waits while the keyspace grows, expires or is freed."""

import time
from collections.abc import Callable
from functools import partial

from benchmark.data import Command
from benchmark.events import milliseconds_of, require_equal, slowest_ping
from benchmark.fleet import Fleet
from harness import Client, Server

BATCH = 100
NEW_KEY = "redis.call('SET', 'key:' .. i, i)"


def batches(statement: str, count: int) -> list[Command]:
    script = f"for i = tonumber(ARGV[1]), ARGV[1] + {BATCH - 1} do {statement} end"
    return [("EVAL", script, 0, start) for start in range(0, count, BATCH)]


def longest_wait_until(client: Client, is_over: Callable[[], bool]) -> float:
    """The question counts too, since it may be the one that meets the pause."""
    waits = []
    answers = [False]
    while not answers[-1]:
        waits += [slowest_ping(client), milliseconds_of(lambda: answers.append(is_over()))]
    return max(waits)


def in_growth(fleet: Fleet, server: Server) -> float:
    with server.start().connect() as client:
        commands = batches(NEW_KEY, fleet.scaled(10_000_000))
        client.call(*commands[0])
        longest = max(milliseconds_of(partial(client.call, *command)) for command in commands)
        require_equal("the number of keys", client.call("DBSIZE"), len(commands) * BATCH)
    return longest


def in_mass_expiry(fleet: Fleet, server: Server) -> float:
    count = fleet.scaled(1_000_000)
    with server.start().connect() as client:
        filling_ms = milliseconds_of(lambda: client.pipeline(batches(NEW_KEY, count)))
        deadline = round(time.time() * 1000 + 2 * filling_ms)
        client.pipeline(batches(f"redis.call('PEXPIREAT', 'key:' .. i, '{deadline}')", count))
        return longest_wait_until(client, lambda: bool(client.call("DBSIZE") == 0))


def in_freeing(statement: str, count: int, command: Command) -> Callable[[Fleet, Server], float]:
    def measure(fleet: Fleet, server: Server) -> float:
        with server.start().connect() as client:
            client.pipeline(batches(statement, fleet.scaled(count)))
            own = milliseconds_of(lambda: client.call(*command))
            return max(own, longest_wait_until(client, lambda: client.info()["lazyfree_pending_objects"] == "0"))

    return measure
