"""The server among other programs: test mode's start-up, supervisors, passwords from outside, and where it listens."""

import os
import socket
import stat
import subprocess
import sys
from urllib.parse import urlparse

import pytest

from harness import ROOT, Client, ReplyError, StartError, find_program, free_port, wait_until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_test_mode_prints_only_its_address_and_touches_no_disk(tmp_path):
    command = [find_program("perigee"), "--test-mode", "--port", "auto"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = urlparse(server.stdout.readline().strip())
            assert (url.scheme, url.hostname) == ("redis", "127.0.0.1")
            with Client(url.port) as client:
                client.frames([["SET", "key", "value"], ["SAVE"], ["BGREWRITEAOF"]])
                assert client.call("CONFIG", "GET", "bind") == [b"bind", b"127.0.0.1 -::1"]
        finally:
            server.terminate()
        assert server.stdout.read() == ""
    assert server.returncode == 0
    assert list(tmp_path.iterdir()) == []


def test_it_can_exit_with_its_parent():
    script = '"$0" --test-mode --port auto --exit-with-parent & read -r _'
    command = ["sh", "-c", script, find_program("perigee")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as parent:
        port = urlparse(parent.stdout.readline().strip()).port
        assert is_listening(port)
        parent.kill()
    wait_until(lambda: not is_listening(port), "the orphan to exit")


def test_it_tells_systemd_and_keeps_a_pid_file(start_server, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(60)
        flags = ["--supervised", "auto", "--daemonize", "yes", "--pidfile", tmp_path / "pid"]
        server = start_server("perigee", *flags, launcher=("env", f"NOTIFY_SOCKET={tmp_path}/notify"))
        assert systemd.recv(100) == b"READY=1"
    assert int((tmp_path / "pid").read_text()) == server.process.pid
    server.stop()
    assert not (tmp_path / "pid").exists()


@pytest.mark.parametrize("contents", [None, b"s3cret", b"s3cret\n", b"\xef\xbb\xbfs3cret\r\n"])
def test_a_password_from_the_environment(start_server, tmp_path, contents):
    variable = "PERIGEE_PASSWORD=s3cret"
    if contents:
        (tmp_path / "password").write_bytes(contents)
        variable = f"PERIGEE_PASSWORD_FILE={tmp_path}/password"
    server = start_server(launcher=("env", variable))
    with pytest.raises(ReplyError, match="NOAUTH"):
        server.call("GET", "key")
    assert server.call("AUTH", "s3cret") == "OK"
    assert "s3cret" not in server.log()


@pytest.mark.parametrize("variable", ["PERIGEE_PASSWORD=", f"PERIGEE_PASSWORD_FILE={os.devnull}"])
def test_an_empty_password_stops_start_up(start_server, variable):
    with pytest.raises(StartError, match="PERIGEE_PASSWORD"):
        start_server(launcher=("env", variable))


# In a network namespace of its own, a client reaches the server at an address that is not loopback's.
STRANGER = """
import socket, subprocess, sys
subprocess.run("ip link set lo up && ip address add 192.0.2.1/32 dev lo", shell=True, check=True)
with subprocess.Popen([*sys.argv[1:], "--port", "auto", "--save", ""], stdout=subprocess.PIPE, text=True) as server:
    port = int(server.stdout.readline().rsplit(":", 1)[1])
    try:
        with socket.create_connection(("192.0.2.1", port), 60) as client:
            client.sendall(b"PING\\r\\n")
            print(client.recv(1000).decode())
    except ConnectionRefusedError:
        print("refused")
    finally:
        server.terminate()
"""


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("perigee", "-DENIED"),
        ("perigee --requirepass s3cret", "-NOAUTH"),
        ("perigee --protected-mode no", "+PONG"),
        ("perigee --test-mode --protected-mode no", "refused"),
        ("perigee-entrypoint redis-server", "-DENIED"),
        ("perigee-entrypoint --test-mode", "-DENIED"),
        ("perigee-entrypoint --test-mode --protected-mode no", "+PONG"),
    ],
)
def test_a_stranger_gets_in_only_when_invited(command, reply):
    find_program("ip")
    isolated = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"]).returncode != 0:
        pytest.skip("this machine allows no network namespace")
    path = f"PATH={find_program('perigee').parent}:{ROOT / 'docker'}:{os.environ['PATH']}"
    stranger = [*isolated, "env", path, sys.executable, "-c", STRANGER, *command.split()]
    assert subprocess.check_output(stranger, text=True).startswith(reply)


def test_a_unix_socket(start_server, tmp_path):
    path = tmp_path / "server.sock"
    server = start_server("perigee", "--unixsocket", path, "--unixsocketperm", "700")
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    with pytest.raises(StartError, match="cannot listen"):
        start_server("perigee", "--unixsocket", path)
    server.kill()
    server.start()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(path))
        client.sendall(b"PING\r\n")
        assert client.recv(100) == b"+PONG\r\n"
    server.stop()
    assert not path.exists()


def test_a_port_that_is_taken_leaves_the_old_one_open(perigee, client, start_server):
    with pytest.raises(ReplyError, match="Unable to listen"):
        client.call("CONFIG", "SET", "port", start_server().port)
    assert perigee.call("PING") == "PONG"
    port = free_port()
    client.call("CONFIG", "SET", "port", port)
    assert (is_listening(perigee.port), is_listening(port)) == (False, True)
