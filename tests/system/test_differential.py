"""Generated commands and scripts get the same replies and notifications as from Redis 8.8, and leave the same state.

PERIGEE_SEED is the first seed (default 1), and PERIGEE_EPISODES the number of seeds for each family (default 6).
A few seeds in a thousand meet one of the differences in docs/compatibility.md.
"""

import math
import os
import random
import re
from dataclasses import dataclass

import pytest

from generator import FAMILIES, Generator
from generator.leeway import agree
from state import dump_state

FIRST_SEED = int(os.environ.get("PERIGEE_SEED", 1))
EPISODES = int(os.environ.get("PERIGEE_EPISODES", 6))
STEPS = 400
MOST_REPORTS = 6


@dataclass
class Mismatch:
    subject: str
    """A command's name, or what else differs."""
    steps: int
    """How many steps it takes to show."""
    ours: str
    theirs: str


def quoted(word):
    """As redis-cli reads it."""
    if re.fullmatch(rb"[!#-&(-\[\]-~]+", word):
        return word.decode()
    escaped = re.sub(rb"[^ !#-\[\]-~\n]", lambda byte: b"\\x%02x" % byte[0][0], word)
    return '"' + escaped.decode().replace("\n", "\\n") + '"'


def show(frame):
    if frame.kind in "*~%" and not frame.null:
        return f"{frame.kind}[{' '.join(map(show, frame.items))}]"
    return frame.kind + repr(frame.text)[1:]


def around_first_difference(one, other):
    start = max(0, len(os.path.commonprefix([one, other])) - 150)
    return [("..." if start else "") + text[start : start + 400] for text in (one, other)]


def replay(server, protocol, steps):
    """Returns the replies, the keyspace notifications and the final state."""
    with server.connect() as inspector, server.connect(protocol) as client, server.connect() as listener:
        inspector.pipeline([("FLUSHALL",), ("FUNCTION", "FLUSH"), ("SCRIPT", "FLUSH")])
        listener.call("PSUBSCRIBE", "__keyevent@*")
        replies = client.frames(command for step in steps for command in step)
        listener.send("PING")
        events = [b" ".join(message[2:]) for message in iter(listener.read, [b"pong", b""])]
        return replies, events, dump_state(inspector, exact_times=False)


def first_mismatch(perigee, redis, protocol, steps):
    expected, expected_events, expected_state = replay(redis, protocol, steps)
    try:
        replies, events, state = replay(perigee, protocol, steps)
    except ConnectionError as error:
        status = perigee.stop()
        perigee.start()
        return Mismatch("the connection", len(steps), f"{error}; exit status {status}", "open")
    numbered = ((number, command) for number, step in enumerate(steps, 1) for command in step)
    for (number, command), ours, theirs in zip(numbered, replies, expected, strict=True):
        if not agree(command, ours, theirs):
            return Mismatch(command[0].decode().upper(), number, show(ours), show(theirs))
    for key in [*state, *expected_state]:
        if state.get(key) != expected_state.get(key):
            return Mismatch(f"the state of {key}", len(steps), repr(state.get(key)), repr(expected_state.get(key)))
    if events != expected_events:
        return Mismatch("what is notified", len(steps), repr(events), repr(expected_events))
    return None


def shrink(steps, mismatch, find_mismatch):
    """Drops ever smaller runs of steps for as long as the same thing differs."""
    steps = steps[: mismatch.steps]
    size = len(steps)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(steps), size)):
            fewer = steps[:start] + steps[start + size :]
            if fewer and (found := find_mismatch(fewer)) and found.subject == mismatch.subject:
                steps, mismatch = fewer[: found.steps], found
    return steps, mismatch


def report(seed, protocol, steps, mismatch):
    lines = [" ".join(map(quoted, command))[:1000] for step in steps for command in step]
    ours, theirs = around_first_difference(mismatch.ours, mismatch.theirs)
    heading = f"PERIGEE_SEED={seed}, RESP{protocol}: {mismatch.subject} differs after"
    return "\n    ".join([heading, *lines]) + f"\n  Perigee: {ours}\n  Redis:   {theirs}\n"


def run_episode(perigee, redis, family, seed):
    """Returns a report if the servers differ."""
    families = {"lua": ["lua"], "mixed": FAMILIES}.get(family) or [family, *["keys"] * (seed % 3 == 0)]
    generator = Generator(f"{family} {seed}", families)
    steps = [generator.step() for _ in range(STEPS)]
    protocol = 2 + seed % 2

    def find_mismatch(some_steps):
        return first_mismatch(perigee, redis, protocol, some_steps)

    mismatch = find_mismatch(steps)
    return mismatch and report(seed, protocol, *shrink(steps, mismatch, find_mismatch))


@pytest.mark.parametrize("family", [*FAMILIES, "mixed"])
def test_perigee_agrees_with_redis(start_server, monkeypatch, family):
    monkeypatch.setenv("LC_ALL", "C")  # Redis sorts text by the locale.
    redis, perigee = (start_server(name, "--notify-keyspace-events", "EAn") for name in ("redis", "perigee"))
    reports = []
    for seed in range(FIRST_SEED, FIRST_SEED + EPISODES):
        if len(reports) < MOST_REPORTS and (found := run_episode(perigee, redis, family, seed)):
            reports.append(found)
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)


def test_scores_are_spelt_as_by_redis(client, start_server):
    chance = random.Random(FIRST_SEED)
    scores = [2.0**power for power in range(-1074, 1024)]
    scores += [math.ldexp(chance.uniform(-1, 1), chance.randint(-1060, 1023)) for _ in range(2000 * EPISODES)]
    scores += [float(f"{chance.randrange(10**4)}e{chance.randint(-30, 30)}") for _ in range(2000 * EPISODES)]
    additions = [("ZADD", "scores", repr(score), number) for number, score in enumerate(scores)]
    with start_server("redis").connect() as redis:
        ours, theirs = (
            each.pipeline([*additions, ("ZMSCORE", "scores", *range(len(scores)))])[-1] for each in (client, redis)
        )
    assert [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]] == []


def test_the_generator_sends_every_write_command(client):
    sent = {command[0].lower() for family in FAMILIES for command in Generator(1, [family]).commands(2000)}
    writes = {name for name, _, flags, *_ in client.call("COMMAND") if "write" in flags}
    assert writes - sent == {b"migrate"}  # It needs a second server, and has tests of its own.
