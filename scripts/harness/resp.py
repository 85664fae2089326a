"""RESP2 and RESP3 on the wire."""

from typing import BinaryIO, NamedTuple

Argument = bytes | str | int | float


class Frame(NamedTuple):
    """A reply as it was sent: two frames are equal exactly when their bytes are."""

    kind: str
    """The type byte, such as "+" or "%"."""
    text: bytes = b""
    """The line of a simple type or of a RESP2 null, or the payload of a bulk string."""
    items: tuple["Frame", ...] = ()
    """The members of an aggregate; a map's keys and values alternate."""
    null: bool = False

    @property
    def is_error(self) -> bool:
        return self.kind in "-!"


def to_bytes(argument: Argument) -> bytes:
    return argument if isinstance(argument, bytes) else str(argument).encode()


def encode(*command: Argument) -> bytes:
    parts = [b"$%d\r\n%b\r\n" % (len(part), part) for part in map(to_bytes, command)]
    return b"*%d\r\n%b" % (len(parts), b"".join(parts))


def read_frame(stream: BinaryIO) -> Frame:
    line = stream.readline()
    if not line.endswith(b"\r\n"):
        raise ConnectionError(f"the server closed the connection after {line!r}")
    kind, text = chr(line[0]), line[1:-2]
    if kind == "_" or (kind in "$*" and text == b"-1"):
        return Frame(kind, text, null=True)
    if kind in "+-:,#(":
        return Frame(kind, text)
    if kind in "$=!":
        payload = stream.read(int(text) + 2)
        if payload[int(text) :] != b"\r\n":
            raise ConnectionError(f"a bulk string of {int(text)} bytes was cut short or not terminated")
        return Frame(kind, payload[:-2])
    if kind in "*~>%":
        count = int(text) * (2 if kind == "%" else 1)
        return Frame(kind, items=tuple([read_frame(stream) for _ in range(count)]))
    raise ConnectionError(f"not RESP: {line!r}")
