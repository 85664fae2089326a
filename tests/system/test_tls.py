"""TLS, with certificates made for the run."""

import random
import ssl
import subprocess

import pytest

from harness import Client, MissingProgram, ReplyError, StartError, find_program, free_port, wait_until
from replicating import NO_DELAY, assert_equal_after_catching_up


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """A folder with two unrelated self-signed identities, `ours` and `theirs`."""
    folder = tmp_path_factory.mktemp("certificates")
    for name in ("ours", "theirs"):
        command = (
            f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name} "
            f"-addext subjectAltName=DNS:localhost,IP:127.0.0.1 -keyout {name}.key -out {name}.crt"
        )
        subprocess.run([find_program("openssl"), *command.split()], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def start_secure(start_server, certificates):
    def start(*flags, program="perigee"):
        port = free_port()
        files = {"cert": "ours.crt", "key": "ours.key", "ca-cert": "ours.crt"}
        tls = [word for kind, name in files.items() for word in (f"--tls-{kind}-file", certificates / name)]
        return start_server(program, "--tls-port", port, *tls, *flags), port

    return start


def connect(port, certificates, identity, trusted="ours"):
    context = ssl.create_default_context(cafile=certificates / f"{trusted}.crt")
    if identity:
        context.load_cert_chain(certificates / f"{identity}.crt", certificates / f"{identity}.key")
    return Client(port, tls=context)


def test_a_forked_debugger_carries_on_the_tls_session(start_secure, certificates):
    _, port = start_secure()
    with connect(port, certificates, "ours") as client:
        client.call("SCRIPT", "DEBUG", "YES")
        assert client.call("EVAL", "return ('x'):rep(5e6)", 0)[-1] == "-> 1   return ('x'):rep(5e6)"
        assert client.call("continue") == ["<endsession>"]
        assert client.read() == b"x" * 5_000_000


def test_large_values_and_pipelines(start_secure, certificates):
    _, port = start_secure()
    value = bytes(range(256)) * 20_000
    with connect(port, certificates, "ours") as client:
        client.call("SET", "key", value)
        assert client.pipeline([["GET", "key"]] * 4) == [value] * 4
        assert client.pipeline([["INCR", "n"]] * 5000)[-1] == 5000


@pytest.mark.parametrize(
    ("policy", "identity", "admitted"),
    [
        ("yes", None, False),
        ("yes", "theirs", False),
        ("optional", None, True),
        ("optional", "theirs", False),
        ("no", None, True),
    ],
)
def test_client_certificates(start_secure, certificates, policy, identity, admitted):
    server, port = start_secure("--tls-auth-clients", policy)
    try:
        with connect(port, certificates, identity) as client:
            client.call("SET", "key", "value")
    except OSError:
        pass
    assert server.call("EXISTS", "key") == admitted


def test_plain_text_on_the_secure_port_is_dropped(start_secure):
    server, port = start_secure()
    with Client(port) as client, pytest.raises((OSError, ValueError)):
        client.call("SET", "key", "value")
    assert server.call("EXISTS", "key") == 0


def test_redis_cli(start_secure, certificates):
    _, port = start_secure()
    flags = f"-p {port} --tls --cacert ours.crt --cert ours.crt --key ours.key".split()
    assert (
        subprocess.check_output([find_program("redis-cli"), *flags, "EVAL", "return 7", "0"], cwd=certificates)
        == b"7\n"
    )


def test_redis_py(start_secure, certificates):
    try:
        import redis
    except ImportError as error:
        raise MissingProgram("redis-py is not installed: see scripts/install-tools.sh") from error
    _, port = start_secure()
    ours = certificates / "ours.crt"
    with redis.Redis(
        "127.0.0.1", port, ssl=True, ssl_ca_certs=ours, ssl_certfile=ours, ssl_keyfile=certificates / "ours.key"
    ) as client:
        assert client.register_script("return ARGV[1]")(args=["secret"]) == b"secret"


def test_certificates_are_replaced_whole_or_not_at_all(start_secure, certificates):
    server, port = start_secure("--tls-auth-clients", "no")
    with pytest.raises(ReplyError, match="TLS"):
        server.call("CONFIG", "SET", "tls-cert-file", f"{certificates}/theirs.crt")
    with connect(port, certificates, None) as client:
        client.call(
            "CONFIG", "SET", "tls-cert-file", f"{certificates}/theirs.crt", "tls-key-file", f"{certificates}/theirs.key"
        )
    with connect(port, certificates, None, trusted="theirs") as client:
        assert client.call("PING") == "PONG"


def test_a_missing_file_is_named(start_secure):
    with pytest.raises(StartError, match=r"absent\.key: No such file"):
        start_secure("--tls-key-file", "absent.key")


@pytest.mark.parametrize(("leading", "following"), [("perigee", "perigee"), ("redis", "perigee"), ("perigee", "redis")])
def test_replication(start_secure, leading, following):
    primary, port = start_secure(*NO_DELAY, program=leading)
    primary.call("SET", "synced", random.Random(1).randbytes(3_000_000))
    replica, own_port = start_secure("--tls-replication", "yes", "--replicaof", "127.0.0.1", port, program=following)
    assert_equal_after_catching_up(replica, primary)
    primary.call("COPY", "synced", "copy")
    primary.call("SET", "streamed", "x" * 8_000_000)
    assert_equal_after_catching_up(replica, primary)
    assert f"port={own_port}," in primary.info("replication")["slave0"]


def test_a_replica_refuses_a_primary_that_it_does_not_trust(start_secure, certificates):
    _, port = start_secure()
    trust = ("--tls-replication", "yes", "--tls-ca-cert-file", certificates / "theirs.crt")
    replica, _ = start_secure(*trust, "--replicaof", "127.0.0.1", port)
    assert "certificate verify failed" in wait_until(lambda: replica.info("replication").get("master_link_error"))
