"""One server process on a free loopback port, with a folder of its own."""

import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from harness.client import Client, ReplyError
from harness.programs import find_program
from harness.waiting import PATIENCE, wait_until

Flag = str | int | Path

NO_PERSISTENCE = ("--save", "", "--appendonly", "no")


class StartError(Exception):
    """The server exited before it answered; str() gives its status and what it printed."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


class Server:
    """Call start(), or use `with`. The port and the data folder stay the same across restarts.

    `program` is anything that find_program() takes. Persistence is off unless `persistent` leaves it at the server's
    defaults or `flags` turn it on. `config` is the text of a configuration file to start from, kept in
    `config_file`. `launcher` is a command that execs the server, such as taskset or prlimit.
    """

    def __init__(
        self,
        program: str | Path = "perigee",
        *flags: Flag,
        persistent: bool = False,
        config: str | None = None,
        launcher: tuple[str, ...] = (),
    ) -> None:
        self.name = str(program)
        self.binary = find_program(program)
        self.flags = flags
        self.persistent = persistent
        self.launcher = launcher
        self.port = free_port()
        self._home = Path(tempfile.mkdtemp(prefix="perigee-"))
        self.dir = self._home / "data"
        self.dir.mkdir()
        self.config_file = self._home / "server.conf"
        if config is not None:
            self.config_file.write_text(config)
        self._log_file = self._home / "output.log"
        self._log_file.touch()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def process(self) -> subprocess.Popen[bytes]:
        assert self._process, "the server was never started"
        return self._process

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def log(self) -> str:
        """Standard output and standard error of every run so far."""
        return self._log_file.read_text(errors="replace")

    def start(self, *flags: Flag) -> Self:
        """Returns once the server has loaded its data and answers. Any `flags` replace the earlier ones."""
        assert not self.running, "the server is already running"
        self.flags = flags or self.flags
        if self._process:
            # A child that was forked just before a crash holds the port until the system first runs it.
            wait_until(lambda: is_free(self.port), f"the port of {self.name} to be free")
        with self._log_file.open("ab") as log:
            self._process = subprocess.Popen(
                self._command(), cwd=self.dir, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT
            )
        wait_until(self._answers, f"{self.name} to start")
        return self

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Signals the server, if it still runs, and returns its exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def restart(self, *flags: Flag) -> Self:
        """Stops cleanly and starts again. For a crash, call kill() first."""
        self.stop()
        return self.start(*flags)

    def close(self) -> None:
        """Kills the server and deletes its folder."""
        if self.running:
            self.kill()
        shutil.rmtree(self._home, ignore_errors=True)

    def connect(self, protocol: int = 2) -> Client:
        return Client(self.port, protocol)

    def call(self, *command: bytes | str | int | float) -> Any:
        """One command on a connection of its own."""
        with self.connect() as client:
            return client.call(*command)

    def info(self, *sections: str) -> dict[str, str]:
        with self.connect() as client:
            return client.info(*sections)

    def _command(self) -> list[str]:
        command: list[Flag] = [*self.launcher, self.binary]
        if self.config_file.exists():
            command.append(self.config_file)
        command += ["--bind", "127.0.0.1", "--port", self.port, "--dir", self.dir]
        if not self.persistent:
            command += NO_PERSISTENCE
        return [str(word) for word in (*command, *self.flags)]

    def _answers(self) -> bool:
        if not self.running:
            raise StartError(f"{self.name} exited with status {self.process.returncode}:\n{self.log()}")
        try:
            self.call("PING")
        except ReplyError as error:
            return not str(error).startswith("LOADING")
        except ConnectionError:
            return False
        return True
