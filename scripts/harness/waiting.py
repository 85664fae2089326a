"""Waiting for a condition, so that nothing has to sleep for a guessed time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Generous, because it only bounds a failure and the machine may be heavily loaded.
PATIENCE = 60.0


def wait_until(condition: Callable[[], T | None], what: str = "a condition", timeout: float = PATIENCE) -> T:
    """Polls until `condition` returns something true, and returns that."""
    started = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - started
        if waited > timeout:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        # Polling in proportion to the wait keeps short waits exact enough to be measured.
        time.sleep(min(0.05, 0.0002 + waited / 50))
    return result
