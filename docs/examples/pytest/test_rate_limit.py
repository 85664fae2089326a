"""A 60-second rate-limit window, tested without sleeping. Needs pytest and redis-py."""

import os
import subprocess

import pytest
import redis

ALLOW = """
local calls = redis.call('INCR', KEYS[1])
if calls == 1 then redis.call('EXPIRE', KEYS[1], 60) end
return calls <= tonumber(ARGV[1])
"""


@pytest.fixture(scope="session")
def url():
    command = [os.environ.get("PERIGEE_BINARY", "perigee"), "--test-mode", "--port", "auto", "--exit-with-parent"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def db(url):
    with redis.Redis.from_url(url) as client:
        client.execute_command("TEST", "RESET")
        client.execute_command("TEST", "FREEZE")
        yield client


def test_the_window_reopens_after_exactly_a_minute(db):
    script = db.register_script(ALLOW)

    def allow():
        return bool(script(keys=["limit:ada"], args=[2]))

    assert [allow(), allow(), allow()] == [True, True, False]
    db.execute_command("TEST", "ADVANCE", 59_999)
    assert not allow()
    db.execute_command("TEST", "ADVANCE", 1)
    assert allow()


def test_a_failing_server_reaches_the_caller(db):
    db.execute_command("TEST", "FAIL", "EVALSHA", 1, "READONLY You can't write against a read only replica.")
    with pytest.raises(redis.ReadOnlyError):
        db.register_script(ALLOW)(keys=["limit:ada"], args=[2])
