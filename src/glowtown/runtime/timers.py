"""Calls that are due at a later tick."""

import heapq
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from glowtown.world.world import TICKS_PER_SECOND

_MOST_TIMERS = 1_000_000
_NEVER_SECONDS = 1e12  # longer than any game runs, and safe to count in ticks


@dataclass(eq=False, slots=True)
class ScheduledCall:
    callback: Callable[[], object] | None
    """None once it is cancelled."""
    period: float | None
    is_wanted: Callable[[], bool]


class Timers:
    def __init__(self) -> None:
        self.tick = 0
        """It stands still during a pause, and runs on across levels and loads."""
        self._due: list[tuple[int, int, float, ScheduledCall]] = []
        self._order = itertools.count()

    def add(
        self, seconds: float, callback: Callable[[], object], repeat: bool, is_wanted: Callable[[], bool]
    ) -> ScheduledCall:
        if len(self._due) >= _MOST_TIMERS:
            raise ValueError(f"There are already {_MOST_TIMERS:,} timers, which is the limit.")
        ticks = max(min(seconds, _NEVER_SECONDS) * TICKS_PER_SECOND, 1)
        self._push(self.tick + ticks, timer := ScheduledCall(callback, ticks if repeat else None, is_wanted))
        return timer

    def run_due(self) -> None:
        while self._due and self._due[0][0] <= self.tick:
            _, _, exactly, timer = heapq.heappop(self._due)
            if timer.callback and timer.is_wanted():
                if timer.period:
                    self._push(exactly + timer.period, timer)  # from the exact time, so that it never drifts
                timer.callback()

    def _push(self, exactly: float, timer: ScheduledCall) -> None:
        heapq.heappush(self._due, (math.ceil(exactly - 1e-6), next(self._order), exactly, timer))
