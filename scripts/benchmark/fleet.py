"""The servers under measurement: pinned to a core of their own, and reused from row to row."""

import ctypes
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from benchmark.data import Fill, words
from harness import Server, free_port, wait_until
from harness.server import Flag

# Smaller data sets are part of a row's meaning, and are not scaled.
SCALED_FROM = 10_000


class Setup(Enum):
    PLAIN = auto()
    TLS = auto()
    EVERYSEC = auto()
    REPLICATED = auto()
    UNPINNED = auto()
    """For rows in which a forked child should have a core of its own."""


@dataclass
class Member:
    server: Server
    setup: Setup
    resources: ExitStack
    tls_port: int | None
    intact_data: Sequence[Fill] | None = None


def cpu_seconds(server: Server) -> float:
    """User and system time of all of the process's threads."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def resident_bytes(server: Server) -> int:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+) kB", status)[0]) * 1024


def follow(replica: Server, primary: Server) -> None:
    """Returns once the full sync is over."""
    primary.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
    replica.call("REPLICAOF", "127.0.0.1", primary.port)
    with replica.connect() as client:
        wait_until(lambda: client.info("replication")["master_link_status"] == "up", "the full sync")


class Fleet(ExitStack):
    """Moves this process, and so every load generator and replica, to a core away from the servers'."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self._scale = scale
        self._cores = sorted(os.sched_getaffinity(0))
        self._members: dict[str, Member] = {}
        os.sched_setaffinity(0, self._cores[:1])
        self.callback(os.sched_setaffinity, 0, self._cores)

    def scaled(self, count: int) -> int:
        return count if count < SCALED_FROM else max(100, round(count * self._scale))

    def new_server(self, program: str, *flags: Flag, pinned: bool = True) -> Server:
        cores = self._cores[-1:] if pinned else self._cores
        return Server(program, *flags, launcher=("taskset", "--cpu-list", ",".join(map(str, cores))))

    def member(self, program: str, setup: Setup, data: Sequence[Fill], writes: bool) -> Member:
        """A running server that holds exactly `data`. A row that `writes` makes the next one load it again."""
        if program not in self._members or self._members[program].setup != setup:
            self.dismiss(program)
            self._members[program] = self._start(program, setup)
        member = self._members[program]
        if member.intact_data != data:
            member.server.call("FLUSHALL", "SYNC")
            for step in data:
                step.run(member.server, self.scaled(step.count))
        member.intact_data = None if writes else data
        return member

    def dismiss(self, program: str) -> None:
        if member := self._members.pop(program, None):
            member.resources.close()

    @cached_property
    def certificate(self) -> Path:
        """A self-signed certificate for localhost, with its key in the same file."""
        path = Path(self.enter_context(tempfile.TemporaryDirectory())) / "localhost.pem"
        request = words("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost")
        subprocess.run([*request, "-keyout", path, "-out", path], check=True, capture_output=True)
        return path

    def _start(self, program: str, setup: Setup) -> Member:
        flags: list[Flag] = []
        tls_port = free_port() if setup == Setup.TLS else None
        if tls_port:
            flags += ["--tls-port", tls_port, "--tls-auth-clients", "no"]
            flags += ["--tls-cert-file", self.certificate, "--tls-key-file", self.certificate]
        if setup == Setup.EVERYSEC:
            # A rewrite would fall into some rounds and not into others.
            flags += ["--appendonly", "yes", "--appendfsync", "everysec", "--auto-aof-rewrite-percentage", 0]
        resources = self.enter_context(ExitStack())
        server = resources.enter_context(self.new_server(program, *flags, pinned=setup != Setup.UNPINNED))
        if setup == Setup.REPLICATED:
            follow(resources.enter_context(Server(program)), server)
        return Member(server, setup, resources, tls_port)
