"""Watches how long frames take, and chooses the quality and resolution at which a machine holds 60 a second.

A frame's length doesn't tell a slow card from a slow CPU, or from a screen that a battery saver holds back. So a step
down is only a trial until it has won something. The host makes each step take effect.
"""

import math
import statistics
from dataclasses import dataclass
from typing import NamedTuple


class Step(NamedTuple):
    quality: str
    scale: float = 1
    """Of the world's picture, along each side."""


# Of any two steps in a row, one saves triangles and draws, and the other about half of the pixels.
STEPS = Step("high"), Step("medium"), Step("medium", 0.7), Step("low", 0.7), Step("low", 0.5)
_PHONE_BEST = STEPS.index(Step("medium"))
_PHONE_FIRST = _PHONE_BEST + 1
_PHONE_PIXELS = 1_400_000
_AIM_SECONDS = 1 / 60
_LONGEST_REFRESH_SECONDS = 1 / 30
_SLACK = 1.1
"""Frames that differ by less than this factor are as good as alike."""
_WORSE = 1.3
"""After a trial that won nothing, there is no other until frames are this much slower."""
_TRIAL_STEPS = 2
"""Vertical sync hides a gain until a frame fits into one refresh fewer, which can take more than one step."""
_SETTLE_SECONDS = 1.0
_JUDGE_SECONDS = 2.0
_FEWEST_FRAMES = 6
_CLIMB_SECONDS = 20.0
"""Of steady frames, before a step up is tried. Each one that has to be taken back makes the wait four times longer."""


@dataclass(frozen=True)
class Display:
    """What a host knows of its screen."""

    is_phone: bool = False
    """A tablet counts as one."""
    refresh_seconds: float = 0
    """The time between frames when there is nothing to draw, or 0 if that isn't known."""


class _Trial(NamedTuple):
    """The step that it began from, and how long a frame took there."""

    start: int
    seconds: float


class AdaptiveQuality:
    def __init__(self, is_software: bool, display: Display) -> None:
        """A software renderer stays at `low`, where enlarging a picture would cost about as much as it saved."""
        self._steps = (Step("low"),) if is_software else STEPS
        self._is_phone = display.is_phone and not is_software
        self._best = _PHONE_BEST if self._is_phone else 0
        self._index = _PHONE_FIRST if self._is_phone else 0
        self._aim_seconds = max(min(display.refresh_seconds, _LONGEST_REFRESH_SECONDS), _AIM_SECONDS) * _SLACK
        self._slow_seconds = self._aim_seconds
        self._trial: _Trial | None = None
        self._steady_seconds = 0.0
        self._climb_seconds = _CLIMB_SECONDS
        self._has_just_climbed = False
        self.start_afresh()

    @property
    def quality(self) -> str:
        return self._steps[self._index].quality

    def scale(self, size: tuple[int, int]) -> float:
        """At which to draw the world, for a picture of `size` pixels."""
        cap = min(math.sqrt(_PHONE_PIXELS / max(size[0] * size[1], 1)), 1) if self._is_phone else 1
        return self._steps[self._index].scale * cap

    def start_afresh(self) -> None:
        """Forgets the latest frames and passes over the next few, as it must when something has just loaded."""
        self._settling_seconds = _SETTLE_SECONDS
        self._frames: list[float] = []
        self._watched_seconds = 0.0

    def note_frame(self, seconds: float, busy_seconds: float) -> None:
        """Takes each frame, and the part of it that the game's own work took, which no step would win back."""
        if self._settling_seconds > 0:
            self._settling_seconds -= seconds
            return
        self._frames.append(seconds - busy_seconds)
        self._watched_seconds += min(seconds, _JUDGE_SECONDS / _FEWEST_FRAMES)
        if self._watched_seconds >= _JUDGE_SECONDS:
            # The slowest tenth is left out, so that a stall, or a spell in a hidden tab, doesn't count.
            usual = statistics.fmean(sorted(self._frames)[: len(self._frames) * 9 // 10])
            self._frames = []
            self._watched_seconds = 0.0
            self._judge(usual)

    def _judge(self, seconds: float) -> None:
        has_just_climbed = self._has_just_climbed
        self._has_just_climbed = False
        if seconds <= self._aim_seconds:
            self._slow_seconds = self._aim_seconds
        if seconds <= self._slow_seconds:
            self._trial = None
            self._climb_when_due(seconds <= self._aim_seconds)
            return
        self._steady_seconds = 0.0
        if has_just_climbed:
            self._climb_seconds *= 4
        if not self._trial or seconds * _SLACK < self._trial.seconds:
            self._trial = _Trial(self._index, seconds)
        if self._index < min(self._trial.start + _TRIAL_STEPS, len(self._steps) - 1):
            self._move_to(self._index + 1)
        else:
            self._slow_seconds = self._trial.seconds * _WORSE
            self._move_to(self._trial.start)
            self._trial = None

    def _climb_when_due(self, is_steady: bool) -> None:
        """What made it slow may have passed, and nothing but trying can show how much time a frame has to spare."""
        self._steady_seconds = self._steady_seconds + _JUDGE_SECONDS if is_steady else 0.0
        if self._steady_seconds >= self._climb_seconds and self._index > self._best:
            self._steady_seconds = 0.0
            self._has_just_climbed = True
            self._move_to(self._index - 1)

    def _move_to(self, index: int) -> None:
        self._index = index
        self.start_afresh()
