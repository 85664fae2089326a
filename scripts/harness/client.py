"""A minimal blocking client that hides nothing: no handshake, no retry, no knowledge of commands."""

import socket
import ssl
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, Self

from harness.resp import Argument, Frame, encode, read_frame
from harness.waiting import PATIENCE

PIPELINE_BATCH = 1000


class ReplyError(Exception):
    """An error reply; str() gives its text."""


def to_value(frame: Frame) -> Any:
    """Status replies become str, bulk strings bytes, maps dict, other aggregates list, and errors ReplyError."""
    if frame.null:
        return None
    match frame.kind:
        case "+":
            return frame.text.decode(errors="replace")
        case "-" | "!":
            return ReplyError(frame.text.decode(errors="replace"))
        case ":" | "(":
            return int(frame.text)
        case ",":
            return float(frame.text)
        case "#":
            return frame.text == b"t"
        case "$":
            return frame.text
        case "=":
            return frame.text.partition(b":")[2]
    values = [to_value(item) for item in frame.items]
    return dict(zip(values[::2], values[1::2], strict=True)) if frame.kind == "%" else values


class Client:
    def __init__(self, port: int, protocol: int = 2, tls: ssl.SSLContext | None = None) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self._stream = self.socket.makefile("rb")
        if protocol != 2:
            self.call("HELLO", protocol)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()
        self.socket.close()

    def send(self, *command: Argument) -> None:
        self.socket.sendall(encode(*command))

    def read_frame(self) -> Frame:
        return read_frame(self._stream)

    def read(self) -> Any:
        """The next reply or push as a value. Raises an error reply; one nested in an array stays a value."""
        value = to_value(self.read_frame())
        if isinstance(value, ReplyError):
            raise value
        return value

    def call(self, *command: Argument) -> Any:
        self.send(*command)
        return self.read()

    def frames(self, commands: Iterable[Sequence[Argument]]) -> list[Frame]:
        """Pipelines the commands and returns their replies as sent, errors included."""
        replies: list[Frame] = []
        remaining = iter(commands)
        while batch := list(islice(remaining, PIPELINE_BATCH)):
            self.socket.sendall(b"".join(encode(*command) for command in batch))
            replies.extend(self.read_frame() for _ in batch)
        return replies

    def pipeline(self, commands: Iterable[Sequence[Argument]]) -> list[Any]:
        """Pipelines the commands and returns their values. Raises the first error once all have run."""
        values = [to_value(frame) for frame in self.frames(commands)]
        for value in values:
            if isinstance(value, ReplyError):
                raise value
        return values

    def info(self, *sections: str) -> dict[str, str]:
        lines = self.call("INFO", *sections).decode(errors="replace").splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line and not line.startswith("#"))
