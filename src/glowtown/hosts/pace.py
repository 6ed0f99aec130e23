"""Watches how long frames take, to choose a quality that the machine can hold; and keeps time where there are none."""

import statistics
import time
from collections.abc import Callable

from glowtown.world.world import TICK_SECONDS

_JUDGE_SECONDS = 3.0
_SLOW_SECONDS = 1 / 26  # a screen that is held to 30 frames a second isn't slow
_FEWEST_FRAMES = 6
_MOST_OWED_SECONDS = 0.25


def in_real_time(tick: Callable[[], None], is_finished: Callable[[], bool]) -> None:
    """After a long stall it slows down, and doesn't race to catch up."""
    due = time.perf_counter()  # on Windows, `monotonic` may move in steps of half a tick
    while not is_finished():
        time.sleep(max(due - time.perf_counter(), 0))
        tick()
        due = max(due + TICK_SECONDS, time.perf_counter() - _MOST_OWED_SECONDS)


class Pace:
    def __init__(self) -> None:
        self._judged: list[float] = []

    def is_too_slow(self, seconds: float, busy_seconds: float) -> bool:
        """Takes each frame, and the part of it that the game's own ticks took, which no quality would win back.

        It goes by the median, so a stall, or a spell in a hidden tab, doesn't count.
        """
        self._judged.append(seconds - busy_seconds)
        if sum(self._judged) < _JUDGE_SECONDS or len(self._judged) < _FEWEST_FRAMES:
            return False
        judged, self._judged = self._judged, []
        return statistics.median(judged) > _SLOW_SECONDS
