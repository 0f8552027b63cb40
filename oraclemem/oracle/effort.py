"""Limits on work. Counting steps keeps results repeatable; only a time limit reads the clock."""

import gc
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Exhausted(Exception):
    """A method gave up, and another must take over."""


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def passed(self) -> bool:
        return self.remaining == 0


class Effort:
    """An allowance of elementary steps."""

    # Work this small is finished even after the deadline: giving up would take longer.
    _GRACE = 100_000

    def __init__(self, steps: int, deadline: Deadline) -> None:
        self.steps = steps
        self.spent = 0
        self._deadline = deadline

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.steps or (self.spent > self._GRACE and self._deadline.passed):
            raise Exhausted


@contextmanager
def collector_paused() -> Iterator[None]:
    """For code that builds many small objects and no cycles, which collections would only scan."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
