"""Load that redis-benchmark cannot make: several commands for a request, or several connections.

A party is a set of connections that act together, such as a publisher and its subscribers. All send their part of a
pipeline, and the next begins when all have their replies. Requests are encoded beforehand and replies are counted by
their lines, not parsed, which keeps Python ahead of the server.
"""

import random
import select
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from itertools import cycle

from benchmark.data import N, words
from benchmark.drivers import CONNECTIONS, PIPELINE
from benchmark.load import Speed, Target
from benchmark.model import WrongWork
from harness import Client
from harness.resp import encode
from harness.waiting import PATIENCE


@dataclass(frozen=True)
class Role:
    request: str
    """Commands separated by ";". In one request every "#" is the same random number; "@" is the party's number."""
    reply: str
    """What the first request brings, with a space for each line break. Later ones must have as many lines."""
    greeting: str = ""

    def commands(self, party: int = 0) -> list[tuple[str, ...]]:
        return [words(text.replace("@", str(party))) for text in self.request.split(";") if text]


@cache
def pipelines(role: Role, party: int, parties: int, depth: int, keys: int) -> list[bytes]:
    """Enough different pipelines for the parties together to spread over all the keys."""
    pieces = b"".join(encode(*command) for command in role.commands(party)).split(N.encode())
    numbers = random.Random(party)
    count = 1 if len(pieces) == 1 else 1 + 2 * keys // (parties * depth)
    return [b"".join((b"%012d" % numbers.randrange(keys)).join(pieces) for _ in range(depth)) for _ in range(count)]


@dataclass
class Party:
    senders: list[tuple[Client, Iterator[bytes]]]
    lines: int
    awaited: int = 0
    began: float = 0

    def begin(self) -> None:
        self.awaited, self.began = self.lines, time.perf_counter()
        for client, requests in self.senders:
            client.socket.sendall(next(requests))


@dataclass(frozen=True)
class Lockstep:
    roles: Sequence[Role]
    pipeline: int = PIPELINE
    parties: int = CONNECTIONS

    @property
    def batch(self) -> int:
        return self.parties * self.pipeline

    @property
    def commands(self) -> Sequence[str]:
        return [command[0] for role in self.roles for command in role.commands()]

    def check(self, target: Target) -> None:
        with ExitStack() as stack:
            clients = self._connect(stack, target)
            for role, client in zip(self.roles, clients, strict=True):
                client.socket.sendall(pipelines(role, 0, 1, 1, 1)[0])
            for role, client in zip(self.roles, clients, strict=True):
                with client.socket.makefile("rb") as stream:
                    for expected in role.reply.split():
                        if (line := stream.readline()) != expected.encode() + b"\r\n":
                            raise WrongWork(f"got {line!r} for {expected!r} of {role.reply!r}")

    def drive(self, target: Target, requests: int) -> Speed:
        lines = self.pipeline * sum(len(role.reply.split()) for role in self.roles)
        connections: dict[int, tuple[Client, Party]] = {}
        parties = [Party([], lines) for _ in range(self.parties)]
        with ExitStack() as stack:
            for number, party in enumerate(parties):
                for role, client in zip(self.roles, self._connect(stack, target), strict=True):
                    connections[client.socket.fileno()] = client, party
                    if role.request:
                        prepared = pipelines(role, number, self.parties, self.pipeline, target.keys)
                        party.senders.append((client, cycle(prepared)))
            started = time.perf_counter()
            latencies = run(parties, connections, requests // self.pipeline)
            rate = requests / (time.perf_counter() - started)
        return Speed(rate, statistics.quantiles(latencies * 2, n=100, method="inclusive")[-1] * 1000)

    def _connect(self, stack: ExitStack, target: Target) -> list[Client]:
        clients = [stack.enter_context(target.member.server.connect()) for _ in self.roles]
        for role, client in zip(self.roles, clients, strict=True):
            if role.greeting:
                client.call(*words(role.greeting))
        return clients


def run(parties: list[Party], connections: dict[int, tuple[Client, Party]], turns: int) -> list[float]:
    """Returns how long each turn took."""
    latencies: list[float] = []
    with select.epoll() as poller:
        for descriptor in connections:
            poller.register(descriptor, select.EPOLLIN)
        for party in parties:
            party.begin()
        while len(latencies) < turns:
            if not (events := poller.poll(PATIENCE)):
                raise WrongWork("some replies were shorter than the first")
            for descriptor, _ in events:
                client, party = connections[descriptor]
                received = client.socket.recv(1 << 16)
                party.awaited -= received.count(b"\n")
                if not received or party.awaited < 0:
                    raise WrongWork("some replies were longer than the first, or the connection closed")
                if party.awaited == 0:
                    latencies.append(time.perf_counter() - party.began)
                    if len(latencies) + len(parties) <= turns:
                        party.begin()
    return latencies
