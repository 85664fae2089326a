"""redis-py, unmodified, on both protocols."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import MissingProgram, wait_until

try:
    import redis
except ImportError:
    redis = None


@pytest.fixture(params=[2, 3], ids=["RESP2", "RESP3"])
def library(perigee, request):
    if redis is None or int(redis.__version__.partition(".")[0]) < 5:
        raise MissingProgram("redis-py 5 or later is not installed: see scripts/install-tools.sh")
    with redis.Redis("127.0.0.1", perigee.port, protocol=request.param, decode_responses=True) as connection:
        yield connection


def test_a_script_loads_itself_again_after_a_flush(library):
    multiply = library.register_script("return redis.call('GET', KEYS[1]) * ARGV[1]")
    library.set("number", 6)
    assert multiply(["number"], [7]) == 42
    library.script_flush()
    assert multiply(["number"], [2]) == 12
    with pytest.raises(redis.ResponseError, match="attempt to perform arithmetic"):
        multiply(["absent"], [2])


@pytest.mark.parametrize("transaction", [True, False])
def test_a_pipeline_returns_each_result_or_error(library, transaction):
    length = library.register_script("return #redis.call('GET', KEYS[1])")
    with library.pipeline(transaction=transaction) as pipeline:
        pipeline.set("key", "value").lpush("key", "element").hset("hash", mapping={"a": 1}).hgetall("hash")
        length(["key"], client=pipeline)
        stored, error, *rest = pipeline.execute(raise_on_error=False)
    assert (stored, rest) == (True, [1, {"a": "1"}, 5])
    assert str(error).endswith("WRONGTYPE Operation against a key holding the wrong kind of value")


def test_a_lock_keeps_threads_apart(library):
    def increment(_):
        with library.lock("lock", timeout=600, sleep=0.001):
            library.set("total", int(library.get("total") or 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment, range(60)))
    assert library.get("total") == "60"


def test_only_its_owner_extends_or_releases_a_lock(library):
    lock = library.lock("lock", timeout=600)
    assert lock.acquire()
    assert not library.lock("lock").acquire(blocking=False)
    assert lock.extend(600)
    assert library.ttl("lock") > 600
    library.set("lock", "someone else")
    with pytest.raises(redis.exceptions.LockNotOwnedError):
        lock.release()


def test_optimistic_transactions_lose_no_update(library):
    def increment(pipeline):
        total = int(pipeline.get("total") or 0)
        pipeline.multi()
        pipeline.set("total", total + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: library.transaction(increment, "total"), range(60)))
    assert library.get("total") == "60"


def test_a_subscriber_hears_a_message(library):
    with library.pubsub(ignore_subscribe_messages=True) as subscriber:
        subscriber.subscribe("news")
        wait_until(lambda: library.publish("news", "hello"))
        assert wait_until(subscriber.get_message)["data"] == "hello"


def test_it_parses_what_the_server_says_about_itself(library):
    library.set("key", "value", ex=600)
    library.config_set("slowlog-log-slower-than", 0)
    assert library.info()["db0"]["expires"] == 1
    assert library.client_info()["lib-name"] == "redis-py"
    assert library.client_list()[0]["id"] == str(library.client_id())
    assert library.slowlog_get(1)[0]["duration"] >= 0
    assert library.command()["get"]["arity"] == 2
    assert library.memory_usage("key") > 0
    assert library.acl_whoami() == "default"
