"""What is measured, and what comes of it. Every figure is a cost: lower is better."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from benchmark.fleet import Fleet

SUBJECT = "perigee"
SERVERS = {SUBJECT: "Perigee", "redis": "Redis", "valkey": "Valkey"}


class WrongWork(Exception):
    """The server did not do what the row is meant to measure."""


@dataclass(frozen=True)
class Sample:
    cost: float
    rate: float | None = None
    p99_ms: float | None = None


@dataclass
class Trial:
    """What the servers share while one row is measured."""

    fleet: Fleet
    seconds: float
    warm_up_rates: list[float] = field(default_factory=list)


class Row(Protocol):
    @property
    def name(self) -> str: ...

    def prepare(self, trial: Trial, program: str) -> Callable[[], Sample]:
        """Sets one server up and returns what measures a round. All are prepared before the first round."""


@dataclass(frozen=True)
class Group:
    name: str
    title: str
    rows: Sequence[Row]
    target: float | None
    """For the geometric mean of the ratios. A group with a target also wants every ratio at 1 or above."""
    unit: str = "µs of server CPU per request"
    seconds: float = 0.25
    repeats: bool = True
    """False where one round gives the same figure as many."""


@dataclass
class Result:
    name: str
    rounds: dict[str, list[Sample]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def median(self, program: str, figure: str = "cost") -> float | None:
        values = [getattr(sample, figure) for sample in self.rounds.get(program, [])]
        return statistics.median(values) if values and None not in values else None

    def against_better_peer(self, figure: str = "cost") -> float | None:
        ours = self.median(SUBJECT, figure)
        peers = [value for name in SERVERS if name != SUBJECT and (value := self.median(name, figure))]
        return min(peers) / ours if ours and peers else None


@dataclass
class GroupResult:
    group: Group
    results: list[Result]

    def ratios(self) -> dict[str, float]:
        return {result.name: ratio for result in self.results if (ratio := result.against_better_peer())}

    def mean(self) -> float | None:
        return statistics.geometric_mean(self.ratios().values()) if self.ratios() else None
