"""Rows that run Lua."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.data import KEYS, Command, Fill, N, fill, words
from benchmark.drivers import PIPELINE, BullMq, Repeat, items
from benchmark.fleet import Setup
from benchmark.load import Load
from benchmark.model import Group

LUA = Path(__file__).parents[1] / "lua"


@dataclass(frozen=True)
class Script:
    file: str
    name: str
    arguments: str
    """The number of keys, the keys, then the other arguments."""
    expect: object
    calls: str = ""
    data: Sequence[Fill] = ()

    def row(self, entry: str = "EVALSHA", pipeline: int = PIPELINE, setup: Setup = Setup.PLAIN) -> Load:
        body = (LUA / f"{self.file}.lua").read_text()
        library = f"#!lua name={self.file}\nredis.register_function('{self.file}', function(KEYS, ARGV)\n{body}end)"
        ways: dict[str, tuple[str, list[Command]]] = {
            "EVALSHA": (hashlib.sha1(body.encode()).hexdigest(), [("SCRIPT", "LOAD", body)]),
            "EVAL": (body, []),
            "FCALL": (self.file, [("FUNCTION", "LOAD", "REPLACE", library)]),
        }
        script, first = ways[entry]
        command = (entry, script, *words(self.arguments))
        driver = Repeat(command, self.expect, pipeline, inner_commands=self.calls.split(), first=first)
        name = self.name if entry == "EVALSHA" else f"{self.name}, {entry}"
        return Load(name, driver, self.data, keys=self.data[0].count if self.data else KEYS, setup=setup)


SHORT_SCRIPTS = [
    Script("counter", "Counter", "1 counter:# 5", 15, "INCRBY", [fill("SET counter:# 10")]),
    Script(
        "fixed_window",
        "Fixed-window rate limit",
        "1 window:# 1000000 3600000",
        lambda reply: reply[:2] == [1, 999_998] and reply[2] > 0,
        "INCR PTTL",
        [fill("SET window:# 1 PX 3600000")],
    ),
    Script(
        "reserve_stock",
        "Stock check",
        "2 stock:# orders:# 2 order:#",
        999_999_998,
        "GET DECRBY RPUSH",
        [fill("SET stock:# 1000000000"), fill("RPUSH orders:# order:#")],
    ),
    Script(
        "compare_and_fetch",
        "Hash compare-and-fetch",
        "1 page:# v1",
        [b"v2", b"p" * 64],
        "HGET HGET",
        [fill("HSET page:# version v2 body " + "p" * 64)],
    ),
]

JOB = {"name": "resize", "attempts": 0, "data": {"url": "/images/1234.png", "sizes": [64, 256, 1024], "crop": True}}
HUNDRED = [f"{number}.5 item{number}" for number in range(100)]

LIBRARY_SCRIPTS = [
    Script(
        "sliding_window",
        "Sliding-window limiter",
        "1 hits:# 1000 3600000 request:#",
        [1, 998],
        "TIME ZREMRANGEBYSCORE ZCARD ZADD PEXPIRE",
        [fill("ZADD hits:# 1 stale +inf recent")],
    ),
    Script(
        "token_bucket",
        "Token-bucket limiter",
        "1 bucket:# 100 2.5 0.25",
        [1, b"99.75"],
        "TIME HMGET HSET PEXPIRE",
        [fill("HSET bucket:# tokens 1 updated 0")],
    ),
    Script("json_job", "JSON job", "1 job:# worker-1", 1, "GET SET", [Fill(("SET", f"job:{N}", json.dumps(JOB)))]),
    Script("msgpack_job", "MessagePack job", "1 job:# resize 3", 1092, "HSET HGET", [fill("HSET job:# state new")]),
    Script("stream_append", "Stream append", "2 events sequence:# login user:#", 1, "INCR XADD"),
    Script(
        "sum_scores",
        "Loop over a 100-element reply",
        "1 scores:#",
        1250,
        "ZRANGE",
        [fill("ZADD scores:# " + " ".join(HUNDRED), 1000)],
    ),
    Script(
        "moving_average",
        "Fractional numbers",
        "1 gauge:# 12.75 0.2",
        [b"10.55", b"12.75", b"10.550"],
        "HGET HSET HINCRBYFLOAT",
        [fill("HSET gauge:# average 10")],
    ),
]

PURE_SCRIPTS = [
    Script("arithmetic", "Arithmetic", "0 500", 500),
    Script("tables", "Tables", "0 50", 1275),
    Script("strings", "String functions", "0 name=ada,role=admin,team=core,shift=night", items(3)),
]

SHORT = Group("scripts", "Short scripts, pipeline 32", [each.row() for each in SHORT_SCRIPTS], 3, seconds=1)
UNPIPELINED = Group(
    "unpipelined", "Short scripts, no pipeline", [each.row(pipeline=1) for each in SHORT_SCRIPTS], 1.35, seconds=1
)
OTHER_ENTRY_POINTS = Group(
    "eval",
    "Short scripts through EVAL and FCALL",
    [each.row(entry) for entry in ("EVAL", "FCALL") for each in SHORT_SCRIPTS],
    3,
)
LIBRARY = Group("library", "Scripts as libraries write them", [each.row() for each in LIBRARY_SCRIPTS], 2.5)
# ioredis probes for commands that a server may lack, so some errors are normal.
BULLMQ = Group(
    "bullmq",
    "A BullMQ job",
    [Load("Added in bulk and completed", BullMq(), tolerated=["keyspace_misses", "total_error_replies"])],
    1.7,
    unit="µs of server CPU per job",
    seconds=1,
)
PURE_LUA = Group("lua", "Lua that calls no command", [each.row() for each in PURE_SCRIPTS], 1.1)
STOCK_LUA_COSTS = Group(
    "stock-lua",
    "Costs of the stock Lua library",
    [
        Script("caught_errors", "100 caught Lua errors", "0 100", 100).row(pipeline=1),
        Script("similar_strings", "Interning 2,000 similar 100-byte strings", "0 2000", 2000).row(pipeline=1),
    ],
    None,
)
DURABLE = Group(
    "everysec",
    "Short scripts with the log on (everysec)",
    [each.row(setup=Setup.EVERYSEC) for each in SHORT_SCRIPTS],
    2.5,
)
REPLICATED = Group(
    "replica", "Short scripts with one replica", [each.row(setup=Setup.REPLICATED) for each in SHORT_SCRIPTS], 1
)
