"""Rows that measure one event, or the memory that data takes."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmark.data import Command, Fill
from benchmark.fleet import Fleet, Setup, follow, resident_bytes
from benchmark.model import Sample, Trial, WrongWork
from harness import Client, Server

STARTS = 9


def require_equal(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WrongWork(f"{what} is {found!r}, not {expected!r}")


def milliseconds_of(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def slowest_ping(client: Client) -> float:
    return max(milliseconds_of(lambda: client.call("PING")) for _ in range(200))


@dataclass(frozen=True)
class OnNewServer:
    """Measures a server that has not been started yet."""

    name: str
    measure: Callable[[Fleet, Server], float]

    def prepare(self, trial: Trial, program: str) -> Callable[[], Sample]:
        def sample() -> Sample:
            server = trial.fleet.new_server(program)
            try:
                return Sample(self.measure(trial.fleet, server))
            finally:
                server.close()

        return sample


def start_up_time(_: Fleet, server: Server) -> float:
    times = []
    for _start in range(STARTS):
        times.append(milliseconds_of(server.start))
        server.kill()
    return statistics.median(times)


def idle_megabytes(_: Fleet, server: Server) -> float:
    return resident_bytes(server.start()) / 1e6


def bytes_for_each(data: Fill, count_items: Command) -> Callable[[Fleet, Server], float]:
    def measure(fleet: Fleet, server: Server) -> float:
        count = fleet.scaled(data.count)
        empty = resident_bytes(server.start())
        data.run(server, count)
        require_equal("the number of items", server.call(*count_items), count)
        return (resident_bytes(server) - empty) / count

    return measure


@dataclass(frozen=True)
class OnData:
    """Measures a running server that holds `data`, and leaves it so."""

    name: str
    data: Sequence[Fill]
    measure: Callable[[Server], float]
    setup: Setup = Setup.UNPINNED

    def prepare(self, trial: Trial, program: str) -> Callable[[], Sample]:
        server = trial.fleet.member(program, self.setup, self.data, writes=False).server
        return lambda: Sample(self.measure(server))


def save_time(server: Server) -> float:
    return milliseconds_of(lambda: server.call("SAVE"))


def load_time(server: Server) -> float:
    keys = server.call("DBSIZE")
    if not (server.dir / "dump.rdb").exists():
        server.call("SAVE")
    server.kill()
    spent = milliseconds_of(server.start)
    require_equal("the number of keys", server.call("DBSIZE"), keys)
    return spent


def longest_stall_in_background_save(server: Server) -> float:
    """The slowest reply from BGSAVE's own until the save is over."""
    with server.connect() as client:
        longest = milliseconds_of(lambda: client.call("BGSAVE"))
        while (state := client.info("persistence"))["rdb_bgsave_in_progress"] == "1":
            longest = max(longest, slowest_ping(client))
    require_equal("the save's status", state["rdb_last_bgsave_status"], "ok")
    return longest


def full_sync_time(primary: Server) -> float:
    with Server(primary.name) as replica:
        spent = milliseconds_of(lambda: follow(replica, primary))
        require_equal("the replica's number of keys", replica.call("DBSIZE"), primary.call("DBSIZE"))
    return spent
