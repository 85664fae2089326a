"""Links that break, replicas that stall, and primaries that send what cannot be used."""

import random
import signal
import socket
from pathlib import Path

import pytest

from generator import Generator
from harness import wait_until
from harness.resp import encode, read_frame
from harness.waiting import PATIENCE
from replicating import Relay, assert_equal_after_catching_up, follow, moment, syncs, wait_for_field

HISTORY = "a" * 40
EMPTY_SNAPSHOT = b"REDIS0009\xff" + bytes(8)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_link_cut_at_random_points_ends_with_equal_data(perigee, client, start_server, seed):
    chance, generator = random.Random(seed), Generator(seed, varying=True)
    replica, last = start_server(), start_server()

    def allowance():
        """Often too little for the handshake or the snapshot, and sometimes enough for both."""
        return int(2 ** chance.uniform(5, 15)) if chance.random() < 0.7 else 2**24

    with Relay(perigee, allowance) as relay:
        replica.call("REPLICAOF", "127.0.0.1", relay.port)
        last.call("REPLICAOF", "127.0.0.1", replica.port)
        for turn in range(12):
            # Every so often the backlog is too short, and a full sync has to get through.
            client.call("CONFIG", "SET", "repl-backlog-size", 1 if turn % 4 == 3 else "1mb")
            for _ in range(2):
                relay.cut()
                client.frames(generator.commands(100))
            assert_equal_after_catching_up(replica, perigee)
        relay.allowance = lambda: float("inf")
        assert_equal_after_catching_up(last, perigee)
    assert syncs(perigee)[1] > 12


def test_the_old_data_stays_until_a_full_sync_is_whole(perigee, client, start_server):
    client.pipeline(("SET", key, "new") for key in range(2000))
    replica = start_server()
    replica.call("SET", 0, "old")
    with Relay(perigee, allowance=lambda: 10_000, stalls=True) as relay:
        replica.call("REPLICAOF", "127.0.0.1", relay.port)
        wait_until(lambda: int(replica.info("replication").get("master_sync_read_bytes", 0)) > 9000)
        relay.cut()
        wait_until(lambda: syncs(perigee) == (2, 0))
        assert (replica.call("GET", 0), replica.call("DBSIZE")) == (b"old", 1)
        client.call("SET", "meanwhile", 1)
        relay.release()
        assert_equal_after_catching_up(replica, perigee)


def test_a_stalled_replica_costs_bounded_memory_and_holds_nobody_up(perigee, client, start_server):
    stalled, healthy = follow(start_server(), perigee), follow(start_server(), perigee)
    client.call("CONFIG", "SET", "client-output-buffer-limit", "replica 4mb 0 0")
    stalled.process.send_signal(signal.SIGSTOP)
    for _ in range(30):
        assert client.pipeline([("SET", "key", "x" * 2**20), ("WAIT", 1, 0)])[1] == 1
    wait_for_field(perigee, "connected_slaves", 1)
    wait_until(lambda: int(client.info("memory")["mem_total_replication_buffers"]) < 2 * 2**20)
    assert client.info("stats")["client_output_buffer_limit_disconnections"] == "1"
    stalled.process.send_signal(signal.SIGCONT)
    for replica in (stalled, healthy):
        assert_equal_after_catching_up(replica, perigee)


@pytest.mark.parametrize("silent", ["primary", "replica"])
def test_a_silent_peer_is_dropped(perigee, start_server, silent):
    replica = follow(start_server(), perigee)
    stopped, other = (perigee, replica) if silent == "primary" else (replica, perigee)
    stopped.process.send_signal(signal.SIGSTOP)
    other.call("CONFIG", "SET", "repl-timeout", 1)
    wait_until(lambda: "silent for repl-timeout" in other.log())


def test_a_long_script_on_a_replica_sees_no_change(perigee, client, start_server):
    replica = follow(start_server("perigee", "--busy-reply-threshold", 1), perigee)
    with replica.connect() as reader, replica.connect() as other:
        reader.send("EVAL", "while not redis.call('GET', 'key') do end", 0)
        wait_until(lambda: other.frames([("PING",)])[0].is_error)
        assert client.pipeline([("SET", "key", 1), ("WAIT", 1, 50)])[1] == 0
        other.call("SCRIPT", "KILL")
        assert b"killed" in reader.read_frame().text
    assert client.call("WAIT", 1, 0) == 1


@pytest.fixture
def script_primary(perigee):
    """Makes `perigee` follow a socket, and returns a function that takes its next connection as far as PSYNC."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        opened = []

        def accept(answer):
            connection, _ = listener.accept()
            connection.settimeout(PATIENCE)
            opened.append(connection)
            with connection.makefile("rb") as stream:
                while (words := [item.text for item in read_frame(stream).items])[0] != b"PSYNC":
                    connection.sendall(b"+OK\r\n")
            connection.sendall(answer)
            return connection, words[1:]

        perigee.call("SET", "old", 1)
        perigee.call("REPLICAOF", "127.0.0.1", listener.getsockname()[1])
        yield accept
        for connection in opened:
            connection.close()


def full_sync(snapshot=EMPTY_SNAPSHOT):
    return b"\n+FULLRESYNC %b 100\r\n\n$%d\r\n%b" % (HISTORY.encode(), len(snapshot), snapshot)


def transaction(*commands):
    return b"".join(encode(*command) for command in [("MULTI",), *commands, ("EXEC",)])


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        (encode("VADD", "vectors", 1), "unknown command 'VADD'"),
        (encode("LPUSH", "first", 1), "WRONGTYPE"),
        (transaction(("DEL", "first"), ("SET", "half", "a"), ("INCR", "half")), "not an integer"),
        (transaction(("DEL", "first"), ("SET", "half")), "wrong number of arguments"),
        (encode("SHUTDOWN"), "no place"),
        (b"*1\r\n:1\r\n", "Protocol error"),
    ],
)
def test_a_unit_that_cannot_be_applied_stops_replication(perigee, script_primary, fault, complaint):
    good = encode("SET", "first", 1)
    script_primary(full_sync() + good + fault + encode("SET", "later", 1))
    wait_for_field(perigee, "master_link_halted", 1)
    info = perigee.info("replication")
    assert info["master_link_status"] == "down"
    assert complaint in info["master_link_error"]
    assert complaint in perigee.log()
    assert perigee.call("KEYS", "*") == [b"first"]
    assert moment(perigee) == (HISTORY, 100 + len(good))

    assert perigee.call("REPLICAOF", "127.0.0.1", info["master_port"]) == "OK"
    assert script_primary(full_sync())[1] == [b"?", b"-1"]
    wait_for_field(perigee, "master_link_status", "up")


def test_half_a_transaction_is_asked_for_again(perigee, script_primary):
    unit = transaction(("SET", "a", 1), ("SET", "b", 2))
    connection, _ = script_primary(full_sync() + unit[:-1])
    wait_for_field(perigee, "slave_read_repl_offset", 100 + len(unit) - 1)
    assert perigee.call("DBSIZE") == 0
    connection.close()
    connection, asked = script_primary(b"+CONTINUE\r\n")
    assert asked == [HISTORY.encode(), b"101"]
    for count, byte in enumerate(unit, 101):
        connection.sendall(bytes([byte]))
        wait_for_field(perigee, "slave_read_repl_offset", count)
    assert perigee.call("MGET", "a", "b") == [b"1", b"2"]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (full_sync(b"REDIS0009\xff" + b"checksum"), "checksum is wrong"),
        (full_sync(b"not a snapshot"), "not an RDB file"),
        (full_sync().replace(b"$", b"$-"), "in place of a snapshot"),
        (b"+CONTINUE\r\n", "refused PSYNC"),
        (b"-LOADING not yet\r\n", "LOADING not yet"),
        (b"x" * 5000, "does not speak"),
    ],
)
def test_a_bad_answer_is_reported_and_loses_nothing(perigee, script_primary, answer, complaint):
    script_primary(answer)
    assert complaint in wait_until(lambda: perigee.info("replication").get("master_link_error"))
    assert perigee.call("KEYS", "*") == [b"old"]


def test_a_replica_may_be_promoted_while_it_is_connecting(client):
    # With its queue full, a listener leaves further connections unanswered.
    with socket.create_server(("127.0.0.1", 0), backlog=0) as silent, socket.create_connection(silent.getsockname()):
        port = silent.getsockname()[1]

        def is_being_dialled():
            return f":{port:04X} 02 " in Path("/proc/net/tcp").read_text()

        client.call("REPLICAOF", "127.0.0.1", port)
        wait_until(is_being_dialled, "the replica to dial")
        client.call("REPLICAOF", "NO", "ONE")
        wait_until(lambda: not is_being_dialled(), "the replica to hang up")
    assert client.call("INCR", "count") == 1
