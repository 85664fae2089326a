"""Perigee servers as primaries and replicas of each other."""

import hashlib
import signal
import subprocess
import time

import pytest

from harness import ReplyError, find_program, wait_until
from replicating import assert_equal_after_catching_up, catch_up, follow, is_linked, moment, syncs, wait_for_field
from saving import finish_background_work

LIBRARY = """#!lua name=lib
redis.register_function{function_name = 'one', callback = function() return 1 end, flags = {'no-writes'}}"""


@pytest.fixture
def replica(perigee, start_server):
    return follow(start_server(), perigee)


def test_a_replica_gets_the_data_and_then_each_change(perigee, client, start_server):
    client.pipeline([("SET", "old", 1), ("FUNCTION", "LOAD", LIBRARY), ("SELECT", 3), ("RPUSH", "list", "a")])
    replica = start_server()
    replica.call("SET", "its own", 1)
    follow(replica, perigee)
    client.pipeline([("RPUSH", "list", "b"), ("SET", "large", "x" * 3_000_000)])
    assert client.call("WAIT", 1, 0) == 1
    assert_equal_after_catching_up(replica, perigee)
    assert replica.call("KEYS", "*") == [b"old"]

    offset = moment(perigee)[1]
    assert replica.call("ROLE") == [b"slave", b"127.0.0.1", perigee.port, b"connected", offset]
    assert client.call("ROLE") == [b"master", offset, [[b"127.0.0.1", b"%d" % replica.port, b"%d" % offset]]]
    assert client.info("replication")["slave0"].startswith(f"ip=127.0.0.1,port={replica.port},state=online,")
    assert replica.call("REPLICAOF", "127.0.0.1", perigee.port) == "OK Already connected to specified master"
    assert syncs(perigee) == (1, 0)


def test_a_replica_reads_but_does_not_write(perigee, client, replica):
    client.pipeline([("SET", "key", "value"), ("FUNCTION", "LOAD", LIBRARY), ("WAIT", 1, 0)])
    assert replica.call("EVAL", "return redis.call('GET', 'key')", 0) == b"value"
    assert replica.call("FCALL", "one", 0) == 1
    for write in (("SET", "key", 1), ("EVAL", "return redis.call('DEL', 'key')", 0), ("FUNCTION", "FLUSH")):
        with pytest.raises(ReplyError, match=r"^READONLY"):
            replica.call(*write)
    replica.call("CONFIG", "SET", "replica-read-only", "no")
    replica.call("SET", "local", 1)
    assert moment(replica) == moment(perigee)


def test_a_replica_hides_expired_keys_and_leaves_their_deletion_to_the_primary(start_server):
    primary = start_server("perigee", "--test-mode")
    replica = follow(start_server("perigee", "--test-mode"), primary)
    primary.call("SET", "key", "value", "EX", 1000)
    catch_up(replica, primary)
    replica.call("TEST", "ADVANCE", 2_000_000)
    assert (replica.call("GET", "key"), replica.call("DBSIZE")) == (None, 1)
    primary.call("APPEND", "key", "s")
    primary.call("PERSIST", "key")
    catch_up(replica, primary)
    assert replica.call("GET", "key") == b"values"
    primary.call("PEXPIRE", "key", 1)
    wait_until(lambda: replica.call("DBSIZE") == 0)


def test_a_script_travels_as_its_effects_or_not_at_all(perigee, client, replica):
    before = moment(perigee)
    with pytest.raises(ReplyError, match="undone"):
        client.call("EVAL", "redis.rollback_on_error() redis.call('SET', 'a', 1) error('undone')", 0)
    assert moment(perigee) == before
    client.call("EVAL", "redis.call('SET', 'time', redis.call('TIME')[2]) redis.call('XADD', 's', '*', 'a', 1)", 0)
    assert_equal_after_catching_up(replica, perigee)
    assert "cmdstat_eval" not in replica.info("commandstats")


def test_evalsha_works_straight_after_a_promotion(perigee, client, start_server):
    before_sync = client.call("SCRIPT", "LOAD", "return 1")
    replica = follow(start_server(), perigee)
    after_sync = client.call("SCRIPT", "LOAD", "return 2")
    assert client.call("WAIT", 1, 0) == 1
    perigee.kill()
    replica.call("REPLICAOF", "NO", "ONE")
    assert [replica.call("EVALSHA", digest, 0) for digest in (before_sync, after_sync)] == [1, 2]


def test_scripts_that_the_primary_evicts_leave_its_replica_and_its_log(start_server):
    primary = start_server("perigee", persistent=True)
    replica = follow(start_server(), primary)
    sources = [f"return {number}" for number in range(700)]
    digests = [hashlib.sha1(source.encode()).hexdigest() for source in sources]
    with primary.connect() as client:
        for source, digest in zip(sources, digests, strict=True):
            client.pipeline([("EVAL", source, 0), ("EVALSHA", digest, 0)])
        assert client.call("SCRIPT", "EXISTS", "evicted", digests[-1]) == [0, 1]
    catch_up(replica, primary)
    primary.kill()
    for server in (replica, primary.start()):
        assert server.call("SCRIPT", "EXISTS", *digests) == [0] * 200 + [1] * 500


def test_messages_and_notifications_reach_a_replicas_clients(client, replica):
    with replica.connect() as listener, replica.connect() as reader:
        listener.call("SUBSCRIBE", "news")
        reader.send("XREAD", "BLOCK", 0, "STREAMS", "stream", "$")
        wait_for_field(replica, "blocked_clients", 1)
        client.call("EVAL", "redis.call('XADD', 'stream', '1-1', 'a', 'b') redis.call('PUBLISH', 'news', 'hello')", 0)
        assert listener.read() == [b"message", b"news", b"hello"]
        assert reader.read() == [[b"stream", [[b"1-1", [b"a", b"b"]]]]]


def test_a_broken_link_resumes_unless_the_backlog_has_moved_on(perigee, client, replica):
    client.pipeline([("SELECT", 5), ("SET", "a", 1), ("WAIT", 1, 0)])
    client.pipeline([("MULTI",), ("CLIENT", "KILL", "TYPE", "replica"), ("SET", "b", 2), ("EXEC",)])
    assert_equal_after_catching_up(replica, perigee)
    assert replica.call("CLIENT", "KILL", "TYPE", "master") == 1
    wait_until(lambda: syncs(perigee) == (1, 2))

    client.pipeline([("MULTI",), ("CLIENT", "KILL", "TYPE", "replica"), ("SET", "c", "x" * 2**21), ("EXEC",)])
    assert_equal_after_catching_up(replica, perigee)
    assert syncs(perigee) == (2, 2)
    assert client.info("stats")["sync_partial_err"] == "1"


def test_a_chain_shares_one_history_through_a_promotion(perigee, client, replica, start_server):
    client.pipeline([("SELECT", 7), ("SET", "a", 1), ("WAIT", 1, 0)])
    last = follow(start_server(), replica)
    client.call("SET", "b", 2)
    assert_equal_after_catching_up(last, perigee)

    replica.call("REPLICAOF", "NO", "ONE")
    replica.call("SET", "c", 3)
    follow(perigee, replica)
    assert_equal_after_catching_up(last, replica)
    assert_equal_after_catching_up(perigee, replica)
    assert syncs(replica) == (1, 2)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_primary_that_wrote_on_its_own_starts_again(perigee, client, replica, when):
    replica.call("REPLICAOF", "NO", "ONE")
    replica.call("SET", "kept", "a value that takes the stream further than the other has come")
    steps = [("SET", "lost", 1), ("REPLICAOF", "127.0.0.1", replica.port)]
    client.pipeline([("MULTI",), *(steps if when == "before" else reversed(steps)), ("EXEC",)])
    assert_equal_after_catching_up(perigee, replica)
    assert syncs(replica) == (1, 0)


def test_becoming_a_replica_ends_blocking_commands(perigee, client, start_server):
    client.send("BLPOP", "list", 0)
    wait_for_field(perigee, "blocked_clients", 1)
    follow(perigee, start_server())
    with pytest.raises(ReplyError, match=r"^UNBLOCKED"):
        client.read()


@pytest.mark.parametrize("restarted", ["primary", "replica"])
def test_a_restart_from_a_snapshot_resumes(start_server, restarted):
    flags = ("--appendonly", "no")
    primary = start_server("perigee", *flags, persistent=True)
    replica = start_server("perigee", *flags, "--replicaof", "127.0.0.1", primary.port, persistent=True)
    wait_until(lambda: is_linked(replica))
    with primary.connect() as client:
        client.pipeline([("SELECT", 2), ("SET", "a", 1), ("WAIT", 1, 0)])
    {"primary": primary, "replica": replica}[restarted].restart()
    with primary.connect() as client:
        client.pipeline([("SELECT", 2), ("SET", "b", 1)])
    assert_equal_after_catching_up(replica, primary)
    assert syncs(primary) == ((0, 1) if restarted == "primary" else (1, 1))


def test_a_replicas_log_holds_the_snapshot_and_the_stream(perigee, client, start_server):
    client.call("SET", "synced", 1)
    replica = follow(start_server(persistent=True), perigee)
    client.call("EVAL", "redis.call('SET', 'a', 1) redis.call('SET', 'b', 2)", 0)
    assert client.call("WAITAOF", 0, 1, 0) == [0, 1]
    finish_background_work(replica)
    replica.kill()
    assert sorted(replica.start().call("KEYS", "*")) == [b"a", b"b", b"synced"]
    assert not list(replica.dir.glob("temp*"))


def test_wait_counts_only_replicas_that_have_the_write(client, replica):
    client.pipeline([("SET", "a", 1), ("WAIT", 1, 0)])
    replica.process.send_signal(signal.SIGSTOP)
    assert client.call("WAIT", 1, 0) == 1
    assert client.pipeline([("SET", "a", 2), ("WAIT", 1, 20), ("WAITAOF", 0, 1, 20)])[1:] == [0, [0, 0]]
    assert client.pipeline([("MULTI",), ("WAIT", 1, 0), ("EXEC",)])[-1] == [0]
    client.send("WAIT", 1, 0)
    replica.process.send_signal(signal.SIGCONT)
    assert client.read() == 1


@pytest.mark.parametrize(("policy", "timeout", "synced"), [("always", 0, 1), ("everysec", 0, 1), ("no", 50, 0)])
def test_waitaof_waits_for_the_local_sync(start_server, policy, timeout, synced):
    with start_server("perigee", "--appendfsync", policy, persistent=True).connect() as client:
        assert client.pipeline([("SET", "a", 1), ("WAITAOF", 1, 0, timeout)])[1] == [synced, 0]


def test_waitaof_waits_for_a_log_that_has_just_been_turned_on(client):
    commands = [("SET", "a", 1), ("CONFIG", "SET", "appendonly", "yes"), ("WAITAOF", 1, 0, 0)]
    assert client.pipeline(commands)[-1] == [1, 0]


def test_the_backlog_is_dropped_when_no_replica_comes_back(perigee, client, replica):
    history, _ = moment(perigee)
    client.call("CONFIG", "SET", "repl-backlog-ttl", 1)
    replica.kill()
    wait_for_field(perigee, "repl_backlog_active", 0)
    assert moment(perigee)[0] != history


def test_a_brief_visit_keeps_the_backlog_for_its_whole_time(perigee, client):
    client.call("CONFIG", "SET", "repl-backlog-ttl", 1)
    wait_until(lambda: int(client.info("server")["uptime_in_seconds"]) >= 1, "the server to be older than that")
    before = time.monotonic()
    assert perigee.call("PSYNC", "?", -1).startswith("FULLRESYNC")
    wait_until(lambda: "The backlog is dropped" in perigee.log(), "the backlog to be dropped")
    assert time.monotonic() - before >= 1


def test_replicas_that_come_together_share_a_snapshot(perigee):
    with perigee.connect() as first, perigee.connect() as second:
        for connection in (first, second):
            connection.call("CLIENT", "ID")
        perigee.process.send_signal(signal.SIGSTOP)
        for connection in (first, second):
            connection.send("PSYNC", "?", -1)
        perigee.process.send_signal(signal.SIGCONT)
        assert first.read() == second.read() == f"FULLRESYNC {moment(perigee)[0]} 0"
    assert perigee.info("stats")["total_forks"] == "1"


def test_min_replicas_to_write(perigee, client, start_server):
    client.call("CONFIG", "SET", "min-replicas-to-write", 1)
    with pytest.raises(ReplyError, match=r"^NOREPLICAS"):
        client.call("EVAL", "return redis.call('SET', 'a', 1)", 0)
    replica = follow(start_server(), perigee)
    wait_for_field(perigee, "min_slaves_good_slaves", 1)
    assert client.call("SET", "a", 1) == "OK"
    replica.kill()
    wait_for_field(perigee, "min_slaves_good_slaves", 0)
    with pytest.raises(ReplyError, match=r"^NOREPLICAS"):
        client.call("SET", "a", 2)


def test_a_replica_without_a_link_can_refuse_reads(perigee, replica):
    perigee.kill()
    wait_for_field(replica, "master_link_status", "down")
    assert replica.call("GET", "a") is None
    with pytest.raises(ReplyError, match=r"^NOMASTERLINK"):
        replica.call("PSYNC", "?", -1)
    replica.call("CONFIG", "SET", "replica-serve-stale-data", "no")
    with pytest.raises(ReplyError, match=r"^MASTERDOWN"):
        replica.call("GET", "a")


def test_a_pause_holds_the_stream_back(client, replica):
    replica.call("CLIENT", "PAUSE", 100_000, "WRITE")
    assert client.pipeline([("SET", "a", 1), ("WAIT", 1, 50)])[1] == 0
    replica.call("CLIENT", "UNPAUSE")
    assert client.call("WAIT", 1, 0) == 1


def test_a_replica_logs_in(perigee, client, start_server):
    client.call("ACL", "SETUSER", "copier", "on", ">secret", "+psync", "+replconf")
    client.call("CONFIG", "SET", "requirepass", "other")
    replica = start_server("perigee", "--masteruser", "copier", "--masterauth", "mistaken")
    replica.call("REPLICAOF", "127.0.0.1", perigee.port)
    assert "WRONGPASS" in wait_until(lambda: replica.info("replication").get("master_link_error"))
    replica.call("CONFIG", "SET", "masterauth", "secret")
    assert client.pipeline([("SET", "a", 1), ("WAIT", 1, 0)])[1] == 1
    assert "secret" not in replica.log() and "mistaken" not in replica.log()


def test_config_rewrite_keeps_the_role(perigee, start_server):
    replica = follow(start_server(config=""), perigee)
    replica.call("CONFIG", "REWRITE")
    wait_for_field(replica.restart(), "master_link_status", "up")
    replica.call("REPLICAOF", "NO", "ONE")
    replica.call("CONFIG", "REWRITE")
    assert replica.restart().call("ROLE")[0] == b"master"


def test_a_shutdown_waits_for_a_replica_that_is_behind(perigee, client, replica):
    replica.process.send_signal(signal.SIGSTOP)
    client.pipeline(("SET", key, "x" * 2**20) for key in range(20))
    with perigee.connect() as operator:
        operator.send("SHUTDOWN")
        wait_until(lambda: client.frames([("PING",)])[0].text.startswith(b"BUSY"))
        replica.process.send_signal(signal.SIGCONT)
        assert perigee.process.wait(60) == 0
    assert replica.call("DBSIZE") == 20


def test_a_second_signal_ends_the_wait_for_replicas(perigee, client, replica):
    replica.process.send_signal(signal.SIGSTOP)
    client.pipeline([("CONFIG", "SET", "shutdown-timeout", 1000), ("SET", "a", 1)])
    perigee.process.terminate()
    wait_until(lambda: client.frames([("PING",)])[0].text.startswith(b"BUSY"))
    assert perigee.stop() == 0
    assert "may lack the last writes" in perigee.log()


def test_data_replaced_behind_the_stream_is_synced_again(start_server):
    primary = start_server("perigee", "--test-mode")
    replica = follow(start_server(), primary)
    with primary.connect() as client:
        client.pipeline([("SET", "a", 1), ("TEST", "SAVE", "start"), ("SET", "b", 1), ("TEST", "RESTORE", "start")])
    assert_equal_after_catching_up(replica, primary)
    assert replica.call("KEYS", "*") == [b"a"]


@pytest.mark.parametrize(("option", "keys"), [("--rdb", [b"key"]), ("--functions-rdb", [])])
def test_redis_cli_takes_a_backup(perigee, client, make_server, option, keys):
    client.pipeline([("SET", "key", "value"), ("FUNCTION", "LOAD", LIBRARY)])
    copy = make_server("redis")
    command = [find_program("redis-cli"), "-h", "127.0.0.1", "-p", str(perigee.port), option, copy.dir / "dump.rdb"]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    assert copy.start().call("KEYS", "*") == keys
    assert copy.call("FCALL", "one", 0) == 1
    assert client.info("replication")["repl_backlog_active"] == "0"
