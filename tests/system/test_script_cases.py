"""Replays tests/cases/*.jsonl byte for byte.

scripting.jsonl holds Redis 8.8's replies, and beyond.jsonl the places where Perigee differs on purpose. Each line is a
case with steps. A step sends a command ("send") or raw bytes ("send_raw", which may get several "replies"), and gives
the whole reply ("expect") or its start ("expect_prefix", with "expect_contains"). A character stands for one byte.
"""

import json
import socket

import pytest

from harness import ROOT, Server
from harness.resp import encode, read_frame
from harness.waiting import PATIENCE

CASES = [
    json.loads(line)
    for path in sorted((ROOT / "tests/cases").glob("*.jsonl"))
    for line in path.read_text().splitlines()
]


class Recorder:
    """A stream that remembers the bytes read from it."""

    def __init__(self, stream):
        self.stream = stream
        self.text = ""

    def note(self, data):
        self.text += data.decode("latin-1")
        return data

    def readline(self, *limit):
        return self.note(self.stream.readline(*limit))

    def read(self, size):
        return self.note(self.stream.read(size))


def exchange(stream, step):
    if "send_raw" in step:
        stream.write(step["send_raw"].encode("latin-1"))
    else:
        stream.write(encode(*(word.encode("latin-1") for word in step["send"])))
    stream.flush()
    recorder = Recorder(stream)
    for _ in range(step.get("replies", 1)):
        read_frame(recorder)
    return recorder.text


@pytest.fixture(scope="module")
def shared_server():
    with Server() as server:
        yield server


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(shared_server, case):
    with shared_server.connect() as client:
        client.pipeline([["FLUSHALL"], ["SCRIPT", "FLUSH"], ["FUNCTION", "FLUSH"]])
    with socket.create_connection(("127.0.0.1", shared_server.port), PATIENCE) as link, link.makefile("rwb") as stream:
        for step in case["steps"]:
            reply = exchange(stream, step)
            if "expect" in step:
                assert reply == step["expect"], step
            else:
                assert reply.startswith(step["expect_prefix"]), step
                assert step.get("expect_contains", "") in reply, step
