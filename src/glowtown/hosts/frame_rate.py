"""Watches how long frames take, to choose a quality that the machine can hold."""

import statistics

_JUDGE_SECONDS = 3.0
_SLOW_SECONDS = 1 / 26  # a screen that is held to 30 frames a second isn't slow
_FEWEST_FRAMES = 6


class FrameRateMonitor:
    def __init__(self) -> None:
        self._judged: list[float] = []

    def is_too_slow(self, seconds: float, busy_seconds: float) -> bool:
        """Takes each frame, and the part of it that the game's own ticks took, which no quality would win back.

        It goes by the median, so a stall, or a spell in a hidden tab, doesn't count.
        """
        self._judged.append(seconds - busy_seconds)
        if sum(self._judged) < _JUDGE_SECONDS or len(self._judged) < _FEWEST_FRAMES:
            return False
        judged = self._judged
        self._judged = []
        return statistics.median(judged) > _SLOW_SECONDS
