"""Fixtures for tests that run real processes. PERIGEE_BINARY names the server under test."""

import os

import pytest

from harness import ROOT, MissingProgram, Server


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """A missing peer or tool skips the test, except in CI, which must run everything."""
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(MissingProgram) and os.environ.get("CI") != "true":
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, str(call.excinfo.value))


@pytest.fixture
def make_server():
    """Takes the arguments of Server and returns one not yet started. A failing test shows the servers' logs."""
    servers = []

    def make(*arguments, **options):
        servers.append(Server(*arguments, **options))
        return servers[-1]

    yield make
    logs = [server.log() for server in servers]
    for server, log in zip(servers, logs, strict=True):
        server.close()
        print(f"--- {server.name} on port {server.port}\n{log[-5000:]}")
    assert not any("Sanitizer" in log or "runtime error:" in log for log in logs), "a sanitizer reported an error"


@pytest.fixture
def start_server(make_server):
    """start_server("redis", "--appendonly", "yes") returns a running Server; the default program is Perigee."""
    return lambda *arguments, **options: make_server(*arguments, **options).start()


@pytest.fixture
def perigee(start_server):
    return start_server()


@pytest.fixture
def client(perigee):
    with perigee.connect() as connection:
        yield connection


@pytest.fixture
def client_libraries():
    """The folder whose node_modules holds the published Node.js clients."""
    folder = ROOT / "tests/clients"
    if not (folder / "node_modules").is_dir():
        raise MissingProgram("the Node.js client libraries are not installed: see scripts/install-tools.sh")
    return folder
