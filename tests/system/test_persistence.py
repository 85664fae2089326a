"""What a real process loads, saves and refuses, given what is in its folder."""

import hashlib
import resource
import shutil

import pytest

from harness import ReplyError, StartError, wait_until
from saving import finish_background_work, folder_contents, newest_increment

LOG_OFF = ("--appendonly", "no")
LOG_ON = ("--appendonly", "yes")
NOTHING_ON_DISK = ("--save", "")
LIBRARY = "#!lua name=shop\nredis.register_function('stock', function(keys) return redis.call('GET', keys[1]) end)"


@pytest.fixture
def server(start_server):
    server = start_server(persistent=True)
    server.call("SET", "key", "first")
    return server


def refusal(server, *flags):
    """Why the server does not start. It must not have touched a file."""
    before = folder_contents(server.dir)
    log_size = len(server.log())
    with pytest.raises(StartError):
        server.start(*flags)
    assert folder_contents(server.dir) == before
    return server.log()[log_size:]


def test_the_log_is_on_by_default(server):
    server.kill()
    assert server.start().call("GET", "key") == b"first"
    assert "cmdstat_set" not in server.info("commandstats")


@pytest.mark.parametrize("flags", [NOTHING_ON_DISK, ("--test-mode", "yes", *LOG_ON)])
def test_without_persistence_no_file_is_made(start_server, flags):
    server = start_server("perigee", *flags, persistent=True)
    server.call("SET", "key", "value")
    assert server.call("CONFIG", "GET", "appendonly") == [b"appendonly", b"no"]
    assert server.stop() == 0
    assert list(server.dir.iterdir()) == []


@pytest.mark.parametrize("flags", [LOG_ON, LOG_OFF])
def test_scripts_and_functions_outlive_a_restart(start_server, flags):
    server = start_server("perigee", *flags, persistent=True)
    loaded = server.call("SCRIPT", "LOAD", "return 'loaded'")
    called = hashlib.sha1(b"return 'called'").hexdigest()
    server.call("EVAL", "return 'called'", 0)
    server.call("EVALSHA", called, 0)
    server.call("FUNCTION", "LOAD", LIBRARY)
    server.call("SET", "apples", 3)
    for _ in range(2):
        server.kill() if flags == LOG_ON else server.stop()
        server.start()
        assert [server.call("EVALSHA", digest, 0) for digest in (loaded, called)] == [b"loaded", b"called"]
        assert server.call("FCALL", "stock", 1, "apples") == b"3"
        server.call("BGREWRITEAOF" if flags == LOG_ON else "BGSAVE")
        finish_background_work(server)
    server.call("SCRIPT", "FLUSH")
    assert server.restart().call("SCRIPT", "EXISTS", loaded, called) == [0, 0]


def test_a_snapshot_alone_is_loaded_into_the_log(server):
    server.stop()
    shutil.rmtree(server.dir / "appendonlydir")
    server.start().call("SET", "other", "second")
    server.kill()
    assert server.start().call("MGET", "key", "other") == [b"first", b"second"]


def test_a_backup_copied_in_stops_start_up(server):
    server.call("SAVE")
    backup = (server.dir / "dump.rdb").read_bytes()
    server.call("SET", "key", "second")
    server.stop()
    (server.dir / "dump.rdb").write_bytes(backup)
    for flags in (LOG_ON, LOG_OFF):
        message = refusal(server, *flags)
        assert f"move {server.dir}/appendonlydir away" in message
        assert f"move {server.dir}/dump.rdb away" in message
    shutil.rmtree(server.dir / "appendonlydir")
    assert server.start(*LOG_ON).call("GET", "key") == b"first"


def test_a_backup_copied_in_while_running_is_not_overwritten(server, start_server):
    other = start_server()
    other.call("SAVE")
    shutil.copy(other.dir / "dump.rdb", server.dir)
    assert server.restart().call("GET", "key") == b"first"
    assert (server.dir / "dump.rdb.kept-1").read_bytes() == (other.dir / "dump.rdb").read_bytes()


@pytest.mark.parametrize("flags", [LOG_OFF, NOTHING_ON_DISK])
def test_the_log_cannot_be_switched_off_while_it_is_the_newer(server, flags):
    server.call("SAVE")
    server.call("SET", "key", "second")
    server.kill()
    message = refusal(server, *flags)
    assert "--appendonly yes" in message
    assert f"move {server.dir}/appendonlydir away" in message
    assert server.start(*LOG_ON).call("GET", "key") == b"second"


def test_the_log_goes_off_and_on_between_clean_stops(server):
    server.restart(*LOG_OFF).call("APPEND", "key", " off")
    server.restart(*LOG_OFF).call("APPEND", "key", " still")
    server.restart(*LOG_ON).call("APPEND", "key", " on")
    server.kill()
    assert server.start().call("GET", "key") == b"first off still on"


def test_the_log_goes_off_and_on_at_run_time(server):
    server.call("CONFIG", "SET", "appendonly", "no")
    server.call("APPEND", "key", " off")
    with server.connect() as client:
        client.pipeline([("MULTI",), ("CONFIG", "SET", "appendonly", "yes"), ("APPEND", "key", " on"), ("EXEC",)])
    server.call("APPEND", "key", " starting")
    finish_background_work(server)
    server.kill()
    assert server.start().call("GET", "key") == b"first off on starting"


def test_only_a_server_without_persistence_shares_a_folder(server, make_server):
    second = make_server(persistent=True)
    assert "another server keeps its data" in refusal(second, "--dir", server.dir)
    before = folder_contents(server.dir)
    second.start("--dir", server.dir, *NOTHING_ON_DISK)
    for command in (["SAVE"], ["BGREWRITEAOF"], ["CONFIG", "SET", "appendonly", "yes"]):
        with pytest.raises(ReplyError, match="another server keeps its data"):
            second.call(*command)
    server.kill()
    with pytest.raises(ReplyError, match="data that this server has not loaded"):
        second.call("CONFIG", "SET", "appendonly", "yes")
    assert folder_contents(server.dir) == before
    assert server.start().call("GET", "key") == b"first"


def test_a_log_without_its_manifest_is_not_overwritten(server):
    server.kill()
    (server.dir / "appendonlydir/appendonly.aof.manifest").unlink()
    assert "no manifest lists it" in refusal(server)


def test_damage_is_reported_with_its_file(server):
    server.stop()
    shutil.rmtree(server.dir / "appendonlydir")
    snapshot = server.dir / "dump.rdb"
    snapshot.write_bytes(snapshot.read_bytes().replace(b"first", b"fir5t"))
    assert f"{snapshot}: at offset {snapshot.stat().st_size}, the checksum is wrong" in refusal(server)


def test_save_rules_and_growth_start_background_work(start_server):
    server = start_server("perigee", "--save", "1 1", "--auto-aof-rewrite-min-size", "10kb", persistent=True)
    with server.connect() as client:
        client.pipeline([("INCR", "counter")] * 1000)
    wait_until(lambda: server.info()["rdb_changes_since_last_save"] == "0", "a save")
    wait_until(lambda: server.info()["aof_rewrites"] != "0", "a rewrite")
    finish_background_work(server)
    assert not (server.dir / "appendonlydir/appendonly.aof.1.incr.aof").exists()
    server.kill()
    assert server.start().call("GET", "counter") == b"1000"


def test_a_full_disk_refuses_writes_until_it_has_room(server):
    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    # Large, because the limit also applies to the file that takes the server's output.
    server.call("SET", "filler", "x" * 100_000)
    limit_files(newest_increment(server).stat().st_size + 10)
    with server.connect() as writer:
        writer.send("SET", "key", "second")
        wait_until(lambda: server.info()["aof_last_write_status"] == "err", "the failure")
        with pytest.raises(ReplyError, match=r"^MISCONF Errors writing to the AOF file: File too large"):
            server.call("SET", "key", "refused")
        assert server.call("STRLEN", "filler") == 100_000
        limit_files(resource.RLIM_INFINITY)
        assert writer.read() == "OK"
    server.call("APPEND", "key", " third")
    server.kill()
    assert server.start().call("GET", "key") == b"second third"


def test_a_failed_background_save_refuses_writes_until_one_works(server):
    obstacle = server.dir / "temp-dump.rdb.part"
    obstacle.mkdir()
    server.call("BGSAVE")
    wait_until(lambda: server.info()["rdb_last_bgsave_status"] == "err", "the failure")
    with pytest.raises(ReplyError, match=r"^MISCONF Redis is configured to save RDB snapshots"):
        server.call("SET", "key", "refused")
    with pytest.raises(ReplyError, match="Errors trying to SHUTDOWN"):
        server.call("SHUTDOWN")
    obstacle.rmdir()
    wait_until(lambda: server.info()["rdb_last_bgsave_status"] == "ok", "a retry")
    assert server.call("SET", "key", "taken") == "OK"


def test_config_rewrite_pins_appendonly(start_server):
    server = start_server(persistent=True, config="")
    server.call("CONFIG", "SET", "save", "")
    server.call("CONFIG", "REWRITE")
    assert server.restart().info()["aof_enabled"] == "1"


def test_the_data_can_be_saved_when_the_log_has_been_damaged(server):
    newest_increment(server).unlink()
    assert server.stop() == 0
    assert "appendonly.aof.1.incr.aof: No such file" in refusal(server)
    shutil.rmtree(server.dir / "appendonlydir")
    assert server.start().call("GET", "key") == b"first"


def test_debug_reloads_without_disturbing_the_log(start_server):
    server = start_server("perigee", "--enable-debug-command", "local", persistent=True)
    with server.connect() as client:
        client.pipeline([("SET", "key", "brief", "PX", 1), ("DEBUG", "SLEEP", 0.002), ("DEBUG", "RELOAD")])
        client.pipeline([("RPUSH", "key", "one"), ("DEBUG", "LOADAOF"), ("RPUSH", "key", "two")])
    server.kill()
    assert server.start().call("LRANGE", "key", 0, -1) == [b"one", b"two"]
