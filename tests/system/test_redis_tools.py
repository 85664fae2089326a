"""redis-cli, redis-benchmark and Prometheus's redis_exporter, unmodified."""

import hashlib
import http.client
import os
import pty
import select
import subprocess
import termios
from functools import partial

from harness import find_program, free_port, wait_until
from harness.resp import encode
from harness.waiting import PATIENCE


def run_tool(name, server, *arguments, stdin=b""):
    """Returns what it printed, having checked that it complained of nothing."""
    command = [find_program(name), "-p", str(server.port), *map(str, arguments)]
    result = subprocess.run(command, input=stdin, capture_output=True, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, b""), result.stdout
    return result.stdout.decode()


def test_redis_cli_loads_a_script_from_standard_input_and_calls_it(perigee):
    script = b"-- Counts visits.\r\nreturn redis.call('INCRBY', KEYS[1], ARGV[1])\r\n"
    digest = run_tool("redis-cli", perigee, "-x", "SCRIPT", "LOAD", stdin=script).strip()
    assert digest == hashlib.sha1(script).hexdigest()
    assert run_tool("redis-cli", perigee, "EVALSHA", digest, 1, "visits", 5) == "5\n"
    assert run_tool("redis-cli", perigee, "-3", "EVALSHA", digest, 1, "visits", 5) == "10\n"


def test_redis_cli_at_a_terminal_prompts_and_hints_without_a_warning(perigee):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 200))
    command = [find_program("redis-cli"), "-p", str(perigee.port)]
    environment = {"TERM": "xterm", "REDISCLI_HISTFILE": os.devnull}
    shown = bytearray()

    def shows(text):
        if select.select([screen], [], [], 0.01)[0]:
            shown.extend(os.read(screen, 4096))
        return text in shown

    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment) as cli:
        try:
            for awaited, typed in [(b"> ", b"incrby "), (b"key increment", b"visits 5\r"), (b"(integer) 5", b"")]:
                wait_until(partial(shows, awaited), f"{awaited} on the screen")
                os.write(screen, typed)
        finally:
            cli.kill()
            os.close(screen)
            os.close(terminal)
    assert shown.startswith(b"127.0.0.1:%d> " % perigee.port), shown
    assert perigee.info("stats")["total_error_replies"] == "0"


def test_redis_cli_evaluates_a_file(perigee, tmp_path):
    (tmp_path / "echo.lua").write_text("return {KEYS[1], ARGV[1]}")
    assert run_tool("redis-cli", perigee, "--eval", tmp_path / "echo.lua", "key", ",", "argument") == "key\nargument\n"


def test_redis_cli_loads_in_bulk_and_surveys_the_keys(perigee):
    commands = b"".join(encode("RPUSH", f"list:{number % 50}", number) for number in range(5001))
    assert "errors: 0, replies: 5001" in run_tool("redis-cli", perigee, "--pipe", stdin=commands)
    assert len(set(run_tool("redis-cli", perigee, "--scan", "--pattern", "list:?").split())) == 10
    assert '"list:0" has 101 items' in run_tool("redis-cli", perigee, "--bigkeys")
    assert "50 lists with" in run_tool("redis-cli", perigee, "--memkeys")


def test_redis_benchmark_runs_its_default_tests_without_a_warning(perigee):
    report = run_tool("redis-benchmark", perigee, "-n", 600, "-c", 5, "-P", 4, "-r", 100, "--csv")
    assert {"PING_INLINE", "SET", "ZPOPMIN", "XADD"} <= {line.split('"')[1] for line in report.splitlines()}
    assert perigee.info("stats")["total_error_replies"] == "0"


def scrape(port):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
    except ConnectionRefusedError:
        return None
    finally:
        connection.close()
    return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))}


def test_redis_exporter_reports_real_figures(perigee, client):
    client.call("SET", "session", "value", "EX", 600)
    client.call("EVAL", "for i = 1, 3 do redis.call('RPUSH', KEYS[1], i) end", 1, "queue")
    client.frames([("INCR", "queue"), ("GET", "absent")])
    port = free_port()
    options = [f"-redis.addr=127.0.0.1:{perigee.port}", f"-web.listen-address=127.0.0.1:{port}", "-check-keys=queue"]
    with subprocess.Popen([find_program("redis_exporter"), *options], stderr=subprocess.PIPE, text=True) as exporter:
        try:
            metrics = wait_until(lambda: scrape(port), "the exporter")
        finally:
            exporter.kill()
        assert "level=error" not in exporter.stderr.read()
    expected = {
        "redis_up": 1,
        'redis_exporter_last_scrape_error{err=""}': 0,
        'redis_db_keys{db="db0"}': 2,
        'redis_db_keys_expiring{db="db0"}': 1,
        'redis_commands_total{cmd="rpush"}': 3,
        'redis_errors_total{err="WRONGTYPE"}': 1,
        'redis_key_size{db="db0",key="queue"}': 3,
        "redis_keyspace_misses_total": 1,
        "redis_connected_clients": 2,
        "redis_config_maxclients": 10_000,
    }
    assert {name: metrics.get(name) for name in expected} == expected
    assert metrics["redis_memory_used_bytes"] > 0
