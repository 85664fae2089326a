"""Commands with a place for a number, and the data sets made from them."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from harness import ReplyError, Server, find_program
from harness.resp import Argument, encode, to_bytes

KEYS = 100_000

# redis-benchmark replaces each of these with a random number of the same width, twelve digits.
N = "__rand_int__"

Command = Sequence[Argument]


def words(text: str) -> tuple[str, ...]:
    """Splits a command at spaces; "#" stands for the number."""
    return tuple(text.replace("#", N).split())


def numbered(argument: Argument, number: int) -> bytes:
    return to_bytes(argument).replace(N.encode(), b"%012d" % number)


@dataclass(frozen=True)
class Fill:
    """Runs a command once for each number below `count`."""

    command: Command
    count: int = KEYS

    def run(self, server: Server, count: int) -> None:
        pieces = encode(*self.command).split(N.encode())
        stream = b"".join([(b"%012d" % number).join(pieces) for number in range(count)])
        pipe = [str(find_program("redis-cli")), "-p", str(server.port), "--pipe"]
        result = subprocess.run(pipe, input=stream, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if result.returncode != 0:
            raise ReplyError(result.stdout.decode(errors="replace"))


def fill(text: str, count: int = KEYS) -> Fill:
    return Fill(words(text), count)
