"""Calls that are due at a later tick."""

import heapq
import itertools
import math
from collections.abc import Callable

from glowtown.world.world import TICKS_PER_SECOND

_MOST_TIMERS = 1_000_000
_NEVER_SECONDS = 1e12  # longer than any game runs, and safe to count in ticks


class Timer:
    """A call that is waiting its turn. It ends with the script that asked for it, and isn't in saved games."""

    __slots__ = ("_callback", "_is_wanted", "_period")

    def __init__(self, callback: Callable[[], object], period: float | None, is_wanted: Callable[[], bool]) -> None:
        self._callback: Callable[[], object] | None = callback
        self._period, self._is_wanted = period, is_wanted

    def cancel(self) -> None:
        """Doing it twice, or after the call, is harmless."""
        self._callback = None


class Timers:
    def __init__(self) -> None:
        self.tick = 0
        """It stands still during a pause, and runs on across levels and loads."""
        self._due: list[tuple[int, int, float, Timer]] = []
        self._order = itertools.count()

    def add(self, seconds: float, callback: Callable[[], object], repeat: bool, is_wanted: Callable[[], bool]) -> Timer:
        if len(self._due) >= _MOST_TIMERS:
            raise ValueError(f"There are already {_MOST_TIMERS:,} timers, which is the limit.")
        ticks = max(min(seconds, _NEVER_SECONDS) * TICKS_PER_SECOND, 1)
        self._push(self.tick + ticks, timer := Timer(callback, ticks if repeat else None, is_wanted))
        return timer

    def run_due(self) -> None:
        while self._due and self._due[0][0] <= self.tick:
            _, _, exactly, timer = heapq.heappop(self._due)
            if timer._callback and timer._is_wanted():
                if timer._period:
                    self._push(exactly + timer._period, timer)  # from the exact time, so that it never drifts
                timer._callback()

    def _push(self, exactly: float, timer: Timer) -> None:
        heapq.heappush(self._due, (math.ceil(exactly - 1e-6), next(self._order), exactly, timer))
