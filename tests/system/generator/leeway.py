"""How two correct replies to a generated command may differ: in unspecified order, by the clock, or by chance.

Each function here is named in commands.txt. It takes the command and a reply, and returns what must be equal.
"""

from generator.words import FAR_FUTURE
from harness.resp import Frame
from harness.waiting import PATIENCE

# Figures of the clock, and of Redis's own storage.
VARYING_STREAM_FIELDS = {b"idle", b"inactive", b"seen-time", b"active-time", b"radix-tree-keys", b"radix-tree-nodes"}
# What Redis 8 reports about features that it added after 7.4.
NEWER_STREAM_FIELDS = (b"idmp-", b"iids-", b"pids-", b"nacked-")


class Near:
    """Equal to any number that is close enough."""

    def __init__(self, number, tolerance):
        self.number, self.tolerance = number, tolerance

    def __eq__(self, other):
        return isinstance(other, Near) and abs(self.number - other.number) <= self.tolerance


def agree(command, one, other):
    return one == other or essence(command, one) == essence(command, other)


def essence(command, reply):
    if reply.is_error or reply.kind == "+":
        return reply
    if command.parts and len(reply.items) == len(command.parts):
        return reply._replace(items=tuple(map(essence, command.parts, reply.items)))
    return globals()[command.leeway](command, reply)


def each(reply, change):
    return reply._replace(items=tuple(map(change, reply.items)))


def pairs_of(reply):
    return list(zip(reply.items[::2], reply.items[1::2], strict=False))


def exact(_, reply):
    return reply


def unordered(_, reply):
    return reply._replace(items=sorted(reply.items))


def pairs(_, reply):
    return reply._replace(items=(len(reply.items), sorted(pairs_of(reply))))


def scan(command, reply):
    return each(reply, lambda part: unordered(command, part))


def scan_pairs(command, reply):
    return each(reply, lambda part: pairs(command, part))


def scan_scores(_, reply):
    """Redis spells a score differently in ZSCAN according to how the set is stored."""
    return each(reply, lambda part: part._replace(items={name: float(score.text) for name, score in pairs_of(part)}))


def places(command, reply):
    return reply if {b"ASC", b"DESC", b"COUNT"} & {word.upper() for word in command} else unordered(command, reply)


def random(command, reply):
    return each(reply, lambda item: random(command, item))._replace(text=b"")


def seconds(command, reply, unit=1):
    """Times that were given as absolute must match exactly."""
    if reply.kind != ":":
        return each(reply, lambda item: seconds(command, item, unit))
    number = int(reply.text)
    absolute = command[0].upper().endswith(b"TIME") and number >= FAR_FUTURE * unit
    return reply if number < 0 or absolute else Near(number, PATIENCE * unit)


def milliseconds(command, reply):
    return seconds(command, reply, 1000)


def pending(_, reply):
    """Hides each entry's idle time or delivery time, which comes before its last item, the delivery count."""
    if not all(len(entry.items) > 2 for entry in reply.items):
        return reply
    return each(reply, lambda entry: entry._replace(items=entry.items[:-2] + entry.items[-1:]))


def stream_info(command, reply):
    if not reply.items or reply.items[0].text not in (b"length", b"name"):
        return each(reply, lambda item: stream_info(command, item))
    fields = []
    for name, value in pairs_of(reply):
        if name.text in VARYING_STREAM_FIELDS:
            fields.append((name, Frame(value.kind)))
        elif not name.text.startswith(NEWER_STREAM_FIELDS):
            fields.append((name, (pending if name.text == b"pending" else stream_info)(command, value)))
    return reply._replace(items=fields)
