"""Rows that send requests and measure the server's CPU time for each."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from benchmark.data import KEYS, Fill
from benchmark.fleet import Fleet, Member, Setup, cpu_seconds
from benchmark.model import Sample, Trial, WrongWork
from harness import Server

WARM_UP_SHARE = 0.2
MUST_NOT_GROW = ("total_error_replies", "keyspace_misses", "sync_full")


@dataclass(frozen=True)
class Target:
    fleet: Fleet
    member: Member
    keys: int
    """Random numbers stay below this."""


@dataclass(frozen=True)
class Speed:
    rate: float
    p99_ms: float | None


class Driver(Protocol):
    @property
    def batch(self) -> int:
        """Requests in flight at once. Every count is a multiple of it."""

    @property
    def commands(self) -> Sequence[str]:
        """What the server must execute for each request, from Lua too."""

    def check(self, target: Target) -> None:
        """Makes one request and raises WrongWork unless the reply is the expected one."""

    def drive(self, target: Target, requests: int) -> Speed: ...


def counters(server: Server) -> Counter[str]:
    found: Counter[str] = Counter()
    for name, value in server.info("stats", "commandstats").items():
        if name.startswith("cmdstat_"):
            found[name.removeprefix("cmdstat_")] = int(value.split(",")[0].removeprefix("calls="))
        elif name in MUST_NOT_GROW:
            found[name] = int(value)
    return found


@dataclass(frozen=True)
class Load:
    name: str
    driver: Driver
    data: Sequence[Fill] = ()
    writes: bool = True
    keys: int = KEYS
    setup: Setup = Setup.PLAIN
    tolerated: Sequence[str] = ()
    """Counters of MUST_NOT_GROW that this row moves by its nature."""

    def prepare(self, trial: Trial, program: str) -> Callable[[], Sample]:
        member = trial.fleet.member(program, self.setup, self.data, self.writes)
        target = Target(trial.fleet, member, trial.fleet.scaled(self.keys))
        self.driver.check(target)
        trial.warm_up_rates.append(self._warm_up(target, trial.seconds * WARM_UP_SHARE))
        # Every server gets the same number of requests, so that data which grows, grows alike.
        return lambda: self._measure(target, self._whole_batches(min(trial.warm_up_rates) * trial.seconds))

    def _whole_batches(self, requests: float) -> int:
        return max(1, round(requests / self.driver.batch)) * self.driver.batch

    def _warm_up(self, target: Target, seconds: float) -> float:
        """Returns the rate, once a run is long enough for the cost of connecting not to hide it."""
        requests, rate = self.driver.batch, 0.0
        while True:
            previous, rate = rate, self.driver.drive(target, requests).rate
            if requests / rate >= seconds / 2 and rate < previous * 1.5:
                return rate
            requests = max(requests * 2, self._whole_batches(rate * seconds))

    def _measure(self, target: Target, requests: int) -> Sample:
        server = target.member.server
        before = counters(server)
        started = cpu_seconds(server)
        speed = self.driver.drive(target, requests)
        spent = cpu_seconds(server) - started
        self._verify(counters(server) - before, requests)
        return Sample(spent / requests * 1e6, speed.rate, speed.p99_ms)

    def _verify(self, grown: Counter[str], requests: int) -> None:
        for name in MUST_NOT_GROW:
            if grown[name] and name not in self.tolerated:
                raise WrongWork(f"{name} grew by {grown[name]}")
        for name, times in Counter(command.lower() for command in self.driver.commands).items():
            if grown[name] < times * requests:
                raise WrongWork(f"{name} ran {grown[name]} times, not {times * requests}")
