"""Rows of plain commands. A small collection has ten elements, one to a key; a large one has all 100,000."""

from collections.abc import Sequence

from benchmark.data import KEYS, Fill, N, fill, words
from benchmark.drivers import CONNECTIONS, PIPELINE, Repeat, items
from benchmark.fleet import Setup
from benchmark.load import Load
from benchmark.lockstep import Lockstep, Role
from benchmark.model import Group

MILLION = 1_000_000
VALUE = "v" * 32
MEGABYTE = b"v" * 2**20
TEN = " ".join(f"m{number}" for number in range(10))
TEN_PAIRS = " ".join(f"{number} m{number}" for number in range(10))
TEN_FIELDS = " ".join(f"f{number} {number}" for number in range(10))

STRINGS = [fill(f"SET key:# {VALUE}")]
SMALL_HASHES = [fill(f"HSET hash:# {TEN_FIELDS}")]
SMALL_LISTS = [fill(f"RPUSH list:# {TEN}")]
SMALL_SETS = [fill(f"SADD set:# {TEN}")]
SMALL_ZSETS = [fill(f"ZADD zset:# {TEN_PAIRS}")]
SMALL_STREAMS = [fill("XADD stream:# * event login user #", 5000)] * 10
SMALL_BITMAPS = [fill("SETBIT bits:# 255 1")]
SMALL_PLACES = [fill("GEOADD places:# " + " ".join(f"13.4{n} 52.5{n} m{n}" for n in range(10)), 5000)]
LARGE_STREAM = [fill("XADD stream 1#-1 event login user #")]
LARGE_BITMAPS = [fill("SETBIT bits:# 1000000 1", 100)]
DENSE_COUNTERS = [fill("PFADD monday user:#", 9000), fill("PFADD tuesday visitor:#", 9000)]
# The exponent turns twelve digits into degrees: neighbours are about 15 m apart.
LARGE_PLACES = [fill("GEOADD places 0.#e8 0.#e8 place:#")]


def large(command: str, count: int = KEYS) -> list[Fill]:
    return [fill(command, count)]


def write(name: str, command: str, expect: object, data: Sequence[Fill]) -> Load:
    return Load(name, Repeat(words(command), expect), data, keys=data[0].count)


def read(name: str, command: str, expect: object, data: Sequence[Fill], pipeline: int = PIPELINE) -> Load:
    return Load(name, Repeat(words(command), expect, pipeline), data, keys=data[0].count, writes=False)


def get(name: str, connections: int = CONNECTIONS, pipeline: int = PIPELINE, setup: Setup = Setup.PLAIN) -> Load:
    driver = Repeat(words("GET key:#"), VALUE.encode(), pipeline, connections)
    return Load(name, driver, STRINGS, writes=False, setup=setup)


def sequence(name: str, request: str, reply: str, data: Sequence[Fill]) -> Load:
    return Load(name, Lockstep([Role(request, reply)]), data, keys=data[0].count)


def large_collections(size: str, count: int) -> list[Load]:
    hashes = large(f"HSET hash field:# {VALUE}", count)
    sets = large("SADD set member:#", count)
    zsets = large("ZADD zset # member:#", count)
    lists = large("RPUSH list element:#", count)
    return [
        read(f"HGET, {size}", "HGET hash field:#", VALUE.encode(), hashes),
        write(f"HSET, {size}", f"HSET hash field:# {VALUE}", 0, hashes),
        write(f"LMOVE, {size}", "LMOVE list list LEFT RIGHT", b"element:000000000000", lists),
        read(f"SISMEMBER, {size}", "SISMEMBER set member:#", 1, sets),
        sequence(f"SREM and SADD, {size}", "SREM set member:#; SADD set member:#", ":1 :1", sets),
        read(f"ZRANK, {size}", "ZRANK zset member:#", 7, zsets),
        read(f"ZRANGEBYSCORE of 10, {size}", "ZRANGEBYSCORE zset # +inf LIMIT 0 10", items(10), zsets),
        write(f"ZADD, {size}", "ZADD zset # member:#", 0, zsets),
    ]


COMMON = Group(
    "commands",
    "Common commands, pipeline 32",
    [
        get("GET"),
        write("SET", f"SET key:# {VALUE}", "OK", STRINGS),
        write("INCR", "INCR counter:#", 11, [fill("SET counter:# 10")]),
        write("HSET", f"HSET hash:# f5 {VALUE}", 0, SMALL_HASHES),
        read("LRANGE of 10", "LRANGE list:# 0 -1", items(10), SMALL_LISTS),
        write("LPUSH", "LPUSH list:# element", 11, SMALL_LISTS),
    ],
    2,
    seconds=1,
)

FAMILIES = Group(
    "families",
    "Commands of every family, pipeline 32",
    [
        read("MGET of 10", "MGET" + " key:#" * 10, items(10), STRINGS),
        write("SET with an expiry", f"SET key:# {VALUE} EX 3600", "OK", STRINGS),
        sequence("DEL and SET", f"DEL key:#; SET key:# {VALUE}", ":1 +OK", STRINGS),
        read("HGETALL, small", "HGETALL hash:#", items(20), SMALL_HASHES),
        write("HEXPIRE, small", "HEXPIRE hash:# 3600 FIELDS 1 f5", [1], SMALL_HASHES),
        read("SORT, small", "SORT list:# ALPHA DESC", items(10), SMALL_LISTS),
        sequence("RPUSH and LPOP, small", "RPUSH list:# m0; LPOP list:#", ":11 $2 m0", SMALL_LISTS),
        read("SMEMBERS, small", "SMEMBERS set:#", items(10), SMALL_SETS),
        read("SINTER, small", "SINTER set:# set:#", items(10), SMALL_SETS),
        sequence("SREM and SADD, small", "SREM set:# m5; SADD set:# m5", ":1 :1", SMALL_SETS),
        read("ZRANGE WITHSCORES, small", "ZRANGE zset:# 0 -1 WITHSCORES", items(20), SMALL_ZSETS),
        write("ZINCRBY, small", "ZINCRBY zset:# 1.5 m2", b"3.5", SMALL_ZSETS),
        read("XRANGE, small", "XRANGE stream:# - +", items(10), SMALL_STREAMS),
        write("XADD, small", "XADD stream:# MAXLEN 10 * event login user #", bool, SMALL_STREAMS),
        write("BITFIELD, small", "BITFIELD bits:# INCRBY u8 16 1", [1], SMALL_BITMAPS),
        write("PFADD, small", "PFADD visitors:# visitor:#", 1, [fill(f"PFADD visitors:# {TEN}")]),
        read("GEOSEARCH, small", "GEOSEARCH places:# FROMMEMBER m0 BYRADIUS 5 km ASC", items(4), SMALL_PLACES),
        *large_collections("large", KEYS),
        write("HEXPIRE, large", "HEXPIRE hash 3600 FIELDS 1 field:#", [1], large(f"HSET hash field:# {VALUE}")),
        read("SORT of 1,000", "SORT set LIMIT 0 10", items(10), large("SADD set 1#", 1000), pipeline=1),
        read("XRANGE of 10, large", "XRANGE stream 1# + COUNT 10", items(10), LARGE_STREAM),
        write("XADD, large", "XADD stream MAXLEN ~ 100000 * event login user #", bool, LARGE_STREAM),
        read("BITCOUNT of a million bits", "BITCOUNT bits:#", 1, LARGE_BITMAPS),
        read("PFCOUNT of two, large", "PFCOUNT monday tuesday", lambda n: 17_000 < n < 19_000, DENSE_COUNTERS),
        write("PFADD, large", "PFADD monday user:#", 0, DENSE_COUNTERS),
        read("GEOSEARCH, large", "GEOSEARCH places FROMMEMBER place:# BYRADIUS 70 m ASC", items(9), LARGE_PLACES),
        write("GEOADD, large", "GEOADD places 0.#e8 0.#e8 place:#", 0, LARGE_PLACES),
    ],
    2,
)

MEGABYTES = [Fill(("SET", f"key:{N}", MEGABYTE), 100)]
SUBSCRIBER = Role("", f"*3 $7 message $4 news $32 {VALUE}", greeting="SUBSCRIBE news")

EXTREMES = Group(
    "extremes",
    "Other shapes of load",
    [
        get("GET, one connection, no pipeline", connections=1, pipeline=1),
        get("GET, no pipeline", pipeline=1),
        sequence(
            "MULTI of three commands",
            f"MULTI; GET key:#; SET key:# {VALUE}; EXPIRE key:# 3600; EXEC",
            f"+OK +QUEUED +QUEUED +QUEUED *3 $32 {VALUE} +OK :1",
            STRINGS,
        ),
        Load("PUBLISH to 50 subscribers", Lockstep([Role(f"PUBLISH news {VALUE}", ":50"), *[SUBSCRIBER] * 50], 32, 1)),
        Load(
            "Hand-off from RPUSH to BLPOP",
            Lockstep([Role("BLPOP queue:@ 0", "*2 $7 queue:0 $3 job"), Role("RPUSH queue:@ job", ":1")], 1, 25),
        ),
        read("GET of 1 MB", "GET key:#", MEGABYTE, MEGABYTES, pipeline=1),
        Load("SET of 1 MB", Repeat(("SET", f"key:{N}", MEGABYTE), "OK", pipeline=1), MEGABYTES, keys=100),
        *large_collections("a million elements", MILLION),
        # Few connections, because every round pays for their handshakes.
        get("GET over TLS, 5 connections", connections=5, setup=Setup.TLS),
        get("GET over TLS, 5 connections, no pipeline", connections=5, pipeline=1, setup=Setup.TLS),
    ],
    1,
)
