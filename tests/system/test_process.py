"""The server as a process: how it starts and stops."""

import signal

import pytest

from harness import StartError


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_signal_stops_it_cleanly(perigee, client, how):
    assert client.call("SET", "key", "value") == "OK"
    assert perigee.stop(how) == 0


def test_shutdown_stops_it_cleanly(perigee, client):
    with pytest.raises(ConnectionError):
        client.call("SHUTDOWN")
    assert perigee.process.wait(60) == 0


def test_without_persistence_it_leaves_nothing(perigee):
    perigee.call("SET", "key", "value")
    assert perigee.restart().call("GET", "key") is None
    assert list(perigee.dir.iterdir()) == []


def test_flags_override_the_configuration_file(start_server):
    server = start_server("perigee", "--maxclients", 77, config="maxclients 55\ntimeout 300\n")
    assert server.call("CONFIG", "GET", "maxclients") == [b"maxclients", b"77"]
    assert server.call("CONFIG", "GET", "timeout") == [b"timeout", b"300"]


def test_an_unknown_setting_stops_start_up_and_is_named(start_server):
    with pytest.raises(StartError, match="no-such-setting"):
        start_server(config="timeout 300\nno-such-setting yes\n")
