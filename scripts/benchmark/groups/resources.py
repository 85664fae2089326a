"""Rows for memory, start-up, snapshots and full syncs."""

from benchmark import events, pauses
from benchmark.data import fill, words
from benchmark.events import OnData, OnNewServer
from benchmark.fleet import Setup
from benchmark.model import Group

STRING = "SET key:# " + "v" * 32

SHAPES = [
    ("16-byte key, 32-byte value", STRING, "DBSIZE"),
    ("Counter with an expiry", "SET key:# 42 EX 3600", "DBSIZE"),
    ("Hash of three short fields", "HSET key:# name ada age 36 city london", "DBSIZE"),
    ("Member of a large sorted set", "ZADD zset # key:#", "ZCARD zset"),
    ("Member of a large set", "SADD set key:#", "SCARD set"),
]
# Spread between powers of two, so that no table's growth step flatters a server.
COUNTS = (150_000, 450_000, 700_000)

MEMORY = Group(
    "memory",
    "Resident memory for each item",
    [
        OnNewServer(f"{name}, {count:,}", events.bytes_for_each(fill(command, count), words(counter)))
        for name, command, counter in SHAPES
        for count in COUNTS
    ],
    1.25,
    unit="Bytes",
    repeats=False,
)

START_UP = Group(
    "start-up",
    "An empty server",
    [OnNewServer("Until the first PING, ms", events.start_up_time), OnNewServer("Resident, MB", events.idle_megabytes)],
    1,
    unit="Measure",
)

FIVE_MILLION = [fill(STRING, 5_000_000)]

SNAPSHOT = Group(
    "snapshot",
    "A snapshot of 5 million keys",
    [OnData("Save", FIVE_MILLION, events.save_time), OnData("Load", FIVE_MILLION, events.load_time)],
    2,
    unit="Milliseconds",
)

STALL = Group(
    "stall",
    "A background save of 5 million keys",
    [OnData("Longest wait for a reply", FIVE_MILLION, events.longest_stall_in_background_save)],
    1,
    unit="Milliseconds",
)

PAUSES = Group(
    "pauses",
    "The longest wait for a reply during housekeeping",
    [
        OnNewServer("Growing to 10 million keys", pauses.in_growth),
        OnNewServer("A million keys expire at once", pauses.in_mass_expiry),
        OnNewServer(
            "UNLINK of 5 million members",
            pauses.in_freeing("redis.call('SADD', 'set', 'member:' .. i)", 5_000_000, words("UNLINK set")),
        ),
        OnNewServer(
            "FLUSHALL ASYNC of 5 million keys", pauses.in_freeing(pauses.NEW_KEY, 5_000_000, words("FLUSHALL ASYNC"))
        ),
    ],
    1,
    unit="Milliseconds",
    repeats=False,
)

SYNC = Group(
    "sync",
    "A full sync of a million keys",
    [OnData("Until the replica is up", [fill(STRING, 1_000_000)], events.full_sync_time, Setup.PLAIN)],
    1,
    unit="Milliseconds",
)
