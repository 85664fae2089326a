"""Load from other programs: redis-benchmark and BullMQ."""

import csv
import math
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from benchmark.data import Command, numbered
from benchmark.load import Speed, Target
from benchmark.model import WrongWork
from harness import ROOT, find_program
from harness.resp import Argument, to_bytes
from harness.waiting import PATIENCE

CONNECTIONS = 50
PIPELINE = 32
SAMPLE_NUMBER = 7


def items(count: int) -> Callable[[Any], bool]:
    """Expects an array of this length without nulls."""
    return lambda reply: len(reply) == count and None not in reply


def output_of(program: str, *arguments: Argument, stdin: bytes = b"") -> str:
    command = [bytes(find_program(program)), *map(to_bytes, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=5 * PATIENCE)
    if result.returncode != 0:
        raise WrongWork(f"{program}: {result.stderr.decode(errors='replace')}")
    return result.stdout.decode(errors="replace")


@dataclass(frozen=True)
class Repeat:
    """One command from redis-benchmark, which stops at the first error reply."""

    command: Command
    expect: object
    """The first reply, or a predicate on it."""
    pipeline: int = PIPELINE
    connections: int = CONNECTIONS
    inner_commands: Sequence[str] = ()
    first: Sequence[Command] = ()
    """Run once before anything else."""

    @property
    def batch(self) -> int:
        return self.connections * self.pipeline

    @property
    def commands(self) -> Sequence[str]:
        return [str(self.command[0]), *self.inner_commands]

    def check(self, target: Target) -> None:
        sample = [numbered(argument, SAMPLE_NUMBER) for argument in self.command]
        with target.member.server.connect() as client:
            reply = client.pipeline([*self.first, sample])[-1]
        if not (self.expect(reply) if callable(self.expect) else reply == self.expect):
            raise WrongWork(f"unexpected reply {reply!r:.200}")

    def drive(self, target: Target, requests: int) -> Speed:
        tls_port = target.member.tls_port
        options: list[Argument] = ["--csv", "-p", tls_port or target.member.server.port, "-n", requests]
        options += ["-c", self.connections, "-P", self.pipeline, "-r", target.keys]
        if tls_port:
            options += ["--tls", "--cacert", str(target.fleet.certificate)]
        command, last = list(self.command), b""
        if isinstance(command[-1], bytes):  # A value too long for a command line.
            options.append("-x")
            last = to_bytes(command.pop())
        last_line = output_of("redis-benchmark", *options, *command, stdin=last).splitlines()[-1]
        # The line starts with the command, unescaped, so count from its end.
        rate, _mean, _least, _p50, _p95, p99, _most = next(csv.reader([last_line]))[-7:]
        # It counts whole milliseconds, so a shorter run has no rate.
        return Speed(float(rate) if 0 < float(rate) < math.inf else requests * 1000, float(p99))


@dataclass(frozen=True)
class BullMq:
    """Jobs added in bulk and completed by one worker. The program checks that each completes once."""

    batch: int = 1000
    commands: Sequence[str] = ()

    def check(self, target: Target) -> None:
        self.drive(target, 1)

    def drive(self, target: Target, requests: int) -> Speed:
        program = ROOT / "tests/clients/bullmq_load.js"
        return Speed(float(output_of("node", str(program), target.member.server.port, requests)), None)
