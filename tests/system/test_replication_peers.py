"""Moving in and out: Perigee follows real Redis and Valkey, and Redis follows Perigee."""

import re
import signal

import pytest

from generator import Generator
from harness import ReplyError, wait_until
from replicating import (
    NO_DELAY,
    assert_equal_after_catching_up,
    assert_same,
    catch_up,
    follow,
    state,
    syncs,
    wait_for_field,
)

# Odd arguments to which these servers give another meaning than Redis 8.8 does.
DIALECTS = {
    "redis7": rb"ENTRIESREAD",
    "valkey": rb"ENTRIESREAD|ZRANGESTORE.*LIMIT\W+-|HPERSIST\W+[\w:]+(?![\w:]|\W+FIELDS\b)|H\w*EX.*\d{13}",
}


def generated(generator, steps, program):
    odd = re.compile(DIALECTS.get(program, rb"$^"), re.IGNORECASE | re.DOTALL)
    drawn = (generator.step() for _ in range(steps))
    return [command for step in drawn if not any(odd.search(b" ".join(each)) for each in step) for command in step]


def without_read_counts(data):
    """Redis 7.0 does not replicate a group's count, and each replica makes its own guess."""
    for key, entry in data.items():
        for group in entry[2]["groups"].values() if key != "functions" and entry[0] == "stream" else ():
            del group["entries-read"]
    return data


@pytest.mark.parametrize("program", ["redis7", "redis", "valkey"])
def test_perigee_follows_as_the_primarys_own_kind_does(start_server, program):
    """Their streams leave some details of consumer groups out, so the primary itself is no measure."""
    primary, ours, theirs = start_server(program, *NO_DELAY), start_server(), start_server(program)
    generator = Generator(1, varying=True)
    comparable = without_read_counts if program == "redis7" else dict
    with primary.connect() as client:
        client.frames(generated(generator, 1000, program))
        for replica in (ours, theirs):
            follow(replica, primary)
        for turn in range(8):
            if turn == 4:
                client.call("CLIENT", "KILL", "TYPE", "replica")
            client.frames(generated(generator, 400, program))
            for replica in (ours, theirs):
                catch_up(replica, primary)
            assert_same(comparable(state(ours)), comparable(state(theirs)))
    assert syncs(primary) == (2, 2)


def test_redis_follows_perigee(perigee, client, start_server):
    generator = Generator(1, varying=True)
    client.frames(generator.commands(1000))
    replica = follow(start_server("redis"), perigee)
    for turn in range(8):
        if turn == 4:
            client.call("CLIENT", "KILL", "TYPE", "replica")
        client.frames(generator.commands(400))
        assert_equal_after_catching_up(replica, perigee)
    assert syncs(perigee) == (1, 1)
    assert replica.info("stats")["unexpected_error_replies"] == "0"


@pytest.mark.parametrize("program", ["redis", "valkey"])
def test_fields_that_expire_come_in_the_snapshot_and_in_the_stream(start_server, program):
    primary = start_server(program, *NO_DELAY)
    primary.call("HSETEX", "hash", "EX", 1000, "FIELDS", 2, "a", 1, "b", 2)
    replica = follow(start_server(), primary)
    primary.call("HINCRBYFLOAT", "hash", "a", 0.1)
    primary.call("HPEXPIRE", "hash", 1, "FIELDS", 1, "b")
    wait_until(lambda: primary.call("HGETALL", "hash") == [b"a", b"1.1"] and primary.call("HLEN", "hash") == 1)
    assert_equal_after_catching_up(replica, primary)


def test_a_snapshot_that_comes_from_the_primarys_disk(start_server):
    primary = start_server("redis", "--repl-diskless-sync", "no")
    primary.call("SET", "key", "value")
    assert_equal_after_catching_up(follow(start_server(), primary), primary)


def test_data_that_perigee_cannot_hold_stops_the_stream(start_server):
    primary = start_server("redis", *NO_DELAY)
    replica = follow(start_server(), primary)
    primary.call("VADD", "vectors", "VALUES", 1, 1, "element")
    wait_for_field(replica, "master_link_halted", 1)
    assert 'cannot apply "VADD" "vectors"' in replica.log()


@pytest.mark.parametrize(
    ("old", "new"), [*((old, "perigee") for old in ("perigee", "redis7", "redis", "valkey")), ("perigee", "redis")]
)
def test_failover_changes_places_and_loses_no_write(start_server, old, new):
    primary = start_server(old, *NO_DELAY)
    replica = follow(start_server(new, *NO_DELAY), primary)
    with primary.connect() as client, primary.connect() as late:
        client.pipeline([("SET", "count", 0), ("WAIT", 1, 0)])
        replica.process.send_signal(signal.SIGSTOP)
        client.pipeline([*[("INCR", "count")] * 100, ("FAILOVER", "TO", "127.0.0.1", replica.port)])
        late.send("INCR", "count")
        wait_for_field(primary, "blocked_clients", 1)
        assert client.info("replication")["master_failover_state"] == "waiting-for-sync"
        replica.process.send_signal(signal.SIGCONT)
        with pytest.raises(ReplyError, match=r"^READONLY"):
            late.read()
    assert replica.call("INCR", "count") == 101
    assert_equal_after_catching_up(primary, replica)
    assert syncs(replica) == (0, 1)


def test_a_failover_that_cannot_finish_leaves_the_primary_as_it_was(perigee, client, start_server):
    replica = follow(start_server(), perigee)
    client.pipeline([("SET", "a", 0), ("WAIT", 1, 0)])
    replica.process.send_signal(signal.SIGSTOP)
    assert client.pipeline([("INCR", "a"), ("FAILOVER", "TIMEOUT", 10), ("INCR", "a")]) == [1, "OK", 2]

    client.call("FAILOVER", "TO", "127.0.0.1", replica.port, "TIMEOUT", 10, "FORCE")
    wait_for_field(perigee, "master_failover_state", "failover-in-progress")
    with pytest.raises(ReplyError, match="while failing over"):
        client.call("REPLICAOF", "NO", "ONE")
    assert client.pipeline([("FAILOVER", "ABORT"), ("INCR", "a")]) == ["OK", 3]
    replica.process.send_signal(signal.SIGCONT)
    catch_up(replica, perigee)

    replica.call("ACL", "SETUSER", "default", "-psync")
    client.call("FAILOVER")
    wait_until(lambda: "refused to take over" in perigee.log())
    assert client.call("INCR", "a") == 4


def test_mistakes_get_the_replies_of_redis(client, start_server):
    lines = """
        REPLCONF; REPLCONF a; REPLCONF a b; REPLCONF listening-port x; REPLCONF rdb-only 2;
        REPLCONF capa rdb-channel-repl; PSYNC ? x; PSYNC a 1 FAILOVER; REPLICAOF a b; REPLICAOF a 70000; SLAVEOF no one;
        WAIT 1 -1; WAIT x 1; WAIT 1 x; WAIT -1 1; WAIT 1 1; WAITAOF 1 0 0; WAITAOF 2 0 0; WAITAOF 0 -1 0; WAITAOF 0 1 1;
        FAILOVER; FAILOVER ABORT; FAILOVER TIMEOUT 0; FAILOVER x; FAILOVER TO a; FAILOVER ABORT TIMEOUT 5;
        CONFIG SET replicaof x; CONFIG GET slaveof; CLUSTER INFO; CLUSTER SLOTS; READONLY; MULTI; SYNC; DISCARD
    """
    with start_server("redis").connect() as redis:
        for command in map(str.split, lines.split(";")):
            assert client.frames([command]) == redis.frames([command]), command
