"""Perigee's tables of commands, ACL rules and settings agree with Redis's, which clients and operators rely on."""

import random
import re
import subprocess

import pytest

from harness import find_program

FACTS = ("arity", "flags", "first key", "last key", "step", "categories", "key specs")
# Perigee has no cluster mode or asynchronous loading, and a script's header decides whether it may run.
IGNORED_FLAGS = {"asking", "no_async_loading"}
IGNORED_KEY_FLAGS = {"variable_flags", "incomplete"}


def key_spec(spec):
    return set(spec[b"flags"]) - IGNORED_KEY_FLAGS, spec[b"begin_search"], spec[b"find_keys"]


def command_facts(server):
    facts = {}
    with server.connect(3) as client:
        for top in client.call("COMMAND"):
            for name, arity, flags, first, last, step, categories, _, specs, _ in [top, *top[-1]]:
                values = arity, set(flags) - IGNORED_FLAGS, first, last, step, set(categories), [*map(key_spec, specs)]
                facts[name.decode()] = dict(zip(FACTS, values, strict=True))
    return facts


def test_commands_are_described_as_by_redis(perigee, start_server):
    ours, theirs = command_facts(perigee), command_facts(start_server("redis"))
    shared = ours.keys() & theirs.keys()
    for name in ("script|kill", "function|kill"):
        theirs[name]["flags"].add("stale")  # A script that may run on a stale replica can be killed there.
    differences = [
        f"{name}, {fact}: {ours[name][fact]} here, {theirs[name][fact]} in Redis"
        for name in sorted(shared)
        for fact in FACTS
        if ours[name][fact] != theirs[name][fact] and not (fact == "flags" and name.startswith("cluster"))
    ]
    assert len(shared) > 200
    assert not differences, "\n".join(differences)


RULES = """
    on off nopass >one >two resetpass reset allkeys resetkeys ~a* %R~b* %W~b* %W~c* %RW~d allchannels resetchannels
    &a* &b +@all -@all +@read -@read +@write -@write +@string -@fast +@pubsub +@admin -@dangerous +@scripting
    +get -get +set -set +config -config +config|get -config|set +select|1 -select clearselectors
"""
SELECTORS = ["(+@read ~b*)", "(+set %W~a* +publish &c)", "(+@all ~c* ~d)"]
CALLS = """
    GET a; GET b; STRLEN c; SET a 1; SET b 1; SET c 1 GET; MSET a 1 c 2; DEL d; COPY b c; RENAME a d; LPUSH c x; LPOP c;
    CONFIG GET x; CONFIG SET x y; SELECT 0; SELECT 1; PUBLISH a m; PUBLISH c m; SUBSCRIBE a b; PSUBSCRIBE a*;
    PSUBSCRIBE ab*; SPUBLISH b m; UNSUBSCRIBE z; EVAL s 1 b; EVAL_RO s 1 b; FLUSHALL; PING; AUTH x; OBJECT FREQ c;
    PFCOUNT b; PFMERGE c b
"""


def test_random_acl_rules_decide_as_in_redis(client, start_server):
    chance = random.Random(1)
    with start_server("redis").connect() as redis:
        for _ in range(300):
            rules = chance.choices(RULES.split() + SELECTORS, k=chance.randint(1, 4))
            commands = [("ACL", "SETUSER", "u", *rules), ("ACL", "GETUSER", "u"), ("ACL", "LIST")]
            commands += [("ACL", "DRYRUN", "u", *call.split()) for call in CALLS.split(";")]
            for command, ours, theirs in zip(commands, client.frames(commands), redis.frames(commands), strict=True):
                assert ours == theirs, (command, redis.call("ACL", "LIST"))


def test_a_file_of_all_the_defaults_of_redis_loads(start_server):
    with start_server("redis").connect(3) as redis:
        defaults = {name.decode(): value.decode() for name, value in redis.call("CONFIG", "GET", "*").items()}
    several_words = {"bind", "client-output-buffer-limit", "latency-tracking-info-percentiles", "oom-score-adj-values"}
    lines = [
        f"{name} {value}" if name in several_words else f'{name} "{value}"'
        for name, value in defaults.items()
        if name not in ("replicaof", "slaveof")
    ]
    server = start_server(config="\n".join(lines))
    assert server.call("CONFIG", "GET", "list-max-ziplist-size") == [b"list-max-ziplist-size", b"-2"]


@pytest.mark.parametrize(("peer", "path"), [("redis7", "etc/redis/redis.conf"), ("redis", "etc/redis.conf")])
def test_the_stock_files_of_debian_and_of_redis_load(start_server, peer, path):
    text = (find_program(peer).parents[1] / path).read_text()
    text = re.sub("(?m)^dir .*", "dir .", text)  # The package would have made the folder.
    server = start_server("perigee", "--daemonize", "no", "--pidfile", "", "--logfile", "", config=text)
    assert server.call("CONFIG", "GET", "repl-diskless-sync-delay") == [b"repl-diskless-sync-delay", b"5"]
    assert server.call("SET", "key", "value") == "OK"


def test_redis_cli_builds_its_help_from_command_docs(perigee):
    def usage(*command):
        arguments = [find_program("redis-cli"), "-h", "127.0.0.1", "-p", str(perigee.port), "help", *command]
        output = subprocess.run(arguments, capture_output=True, text=True, check=True, timeout=60).stdout
        return re.sub(r"\x1b\[[0-9;]*m", "", output).split("\n")[1].strip()

    assert usage("mset") == "MSET key value [key value ...]"
    assert usage("scan") == "SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]"
    assert usage("client", "pause") == "CLIENT PAUSE milliseconds [WRITE|ALL]"
