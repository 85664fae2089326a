"""Where Perigee is, and the peers and tools that scripts/install-tools.sh installs."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "perigee"

INSTALLED = {
    "redis": "redis/bin/redis-server",
    "redis-benchmark": "redis/bin/redis-benchmark",
    "redis-check-aof": "redis/bin/redis-check-aof",
    "redis-check-rdb": "redis/bin/redis-check-rdb",
    "redis-cli": "redis/bin/redis-cli",
    "redis-sentinel": "redis/bin/redis-sentinel",
    "valkey": "valkey/bin/valkey-server",
    "redis7": "redis7/bin/redis-server",
    "nutcracker": "nutcracker/sbin/nutcracker",
    "redis_exporter": "exporter/bin/prometheus-redis-exporter",
}


class MissingProgram(Exception):
    """A peer, tool or library is not installed."""


def find_program(name: str | Path) -> Path:
    """Resolves "perigee", a key of INSTALLED, a program on PATH, or a path."""
    if name == "perigee":
        path = Path(os.environ.get("PERIGEE_BINARY") or ROOT / "build/release/perigee").absolute()
        if not path.is_file():
            raise FileNotFoundError(f"{path} does not exist: build it, or set PERIGEE_BINARY")
        return path
    found = shutil.which(TOOLS / INSTALLED[str(name)] if name in INSTALLED else name)
    if found is None:
        raise MissingProgram(f"{name} is not installed: see scripts/install-tools.sh")
    return Path(found).absolute()
