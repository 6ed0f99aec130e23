"""Keeps a game to 30 ticks a second where there are no frames to pace it."""

import time
from collections.abc import Callable

from glowtown.world.world import TICK_SECONDS

_MOST_OWED_SECONDS = 0.25


def in_real_time(tick: Callable[[], None], is_finished: Callable[[], bool]) -> None:
    """After a long stall it slows down, and doesn't race to catch up."""
    due = time.perf_counter()  # on Windows, `monotonic` may move in steps of half a tick
    while not is_finished():
        time.sleep(max(due - time.perf_counter(), 0))
        tick()
        due = max(due + TICK_SECONDS, time.perf_counter() - _MOST_OWED_SECONDS)
