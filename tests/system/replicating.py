"""What the tests of replication share."""

import socket
import threading
from contextlib import suppress

from harness import wait_until
from state import dump_state

# Redis and Valkey otherwise wait five seconds for more replicas before a full sync.
NO_DELAY = ("--repl-diskless-sync-delay", 0)


def is_linked(replica):
    return replica.info("replication").get("master_link_status") == "up"


def wait_for_field(server, name, value):
    wait_until(lambda: server.info().get(name) == str(value), f"{name} to be {value}")


def follow(replica, primary):
    """`primary` is anything with a port."""
    replica.call("REPLICAOF", "127.0.0.1", primary.port)
    wait_for_field(replica, "master_link_status", "up")
    return replica


def moment(server):
    info = server.info("replication")
    return info["master_replid"], int(info["master_repl_offset"])


def catch_up(replica, primary):
    def is_over():
        info = replica.info("replication")
        assert info.get("master_link_halted") != "1", info["master_link_error"]
        return is_linked(replica) and moment(replica) == moment(primary)

    wait_until(is_over, "the replica to catch up")


def state(server):
    with server.connect() as client:
        return dump_state(client)


def assert_same(found, expected):
    for key in found.keys() | expected.keys():
        assert found.get(key) == expected.get(key), f"{key} is {found.get(key)}, not {expected.get(key)}"


def assert_equal_after_catching_up(replica, primary):
    catch_up(replica, primary)
    assert_same(state(replica), state(primary))


def syncs(primary):
    """How many full and partial syncs it has served."""
    info = primary.info("stats")
    return int(info["sync_full"]), int(info["sync_partial_ok"])


def shut(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)


class Relay:
    """Stands between a replica and its primary. Each connection carries as many bytes to the replica as `allowance()`
    says, and is then cut; or, if `stalls`, it stays open and carries no more until release()."""

    def __init__(self, primary, allowance=lambda: float("inf"), stalls=False):
        self.allowance = allowance
        self.stalls = stalls
        self._primary_port = primary.port
        self._released = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = []
        self._threads = []
        self._spawn(self._accept)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shut(self._listener)
        self._threads[0].join()
        self.release()
        self.cut()
        for thread in self._threads:
            thread.join()
        for each in (self._listener, *self._sockets):
            each.close()

    def release(self):
        self._released.set()

    def cut(self):
        shut(*self._sockets)

    def _spawn(self, work, *arguments):
        self._threads.append(threading.Thread(target=work, args=arguments))
        self._threads[-1].start()

    def _accept(self):
        with suppress(OSError):
            while True:
                replica, _ = self._listener.accept()
                primary = socket.create_connection(("127.0.0.1", self._primary_port))
                self._sockets += [replica, primary]
                self._spawn(self._carry, replica, primary, float("inf"))
                self._spawn(self._carry, primary, replica, self.allowance())

    def _carry(self, source, target, left):
        with suppress(OSError):
            while left > 0 and (data := source.recv(min(left, 65536))):
                target.sendall(data)
                left -= len(data)
                if left == 0 and self.stalls and self._released.wait():
                    left = float("inf")
        shut(source, target)
