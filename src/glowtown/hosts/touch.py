"""Turns fingers into events. A drag on the left is a stick, and a tap fires. Any other finger aims, or turns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from glowtown.hosts.events import Button, Drag, Event, Pointer, Stick, Touch, Wheel
from glowtown.render.overlay import jump_button

Point = tuple[float, float]

_TAP_PIXELS = 12
_TAP_SECONDS = 0.3
_STICK_PIXELS = 50
_RUN_PIXELS = 90
_PINCH_PIXELS_PER_NOTCH = 30


@dataclass
class _Finger:
    start: Point
    last: Point
    job: Literal["steer", "turn", "aim", "pinch", "jump"]
    since_seconds: float
    dragging: bool = False


class TouchControls:
    def __init__(self) -> None:
        self.aims = False
        """Whether a finger away from the stick fires for as long as it is down, as suits a camera that can't turn."""
        self.walks = True
        """Whether there is a player to walk, so that a finger which lingers on the left is resting, not tapping."""
        self.has_jump_button = False
        self._down: dict[int, _Finger] = {}

    def interpret(self, touch: Touch) -> Iterator[Event]:
        key, phase, at, screen = touch.finger, touch.phase, touch.at, touch.screen
        if phase == "start":
            yield from self._start(touch)
        elif phase == "move" and key in self._down:
            yield from self._move(self._down[key], at, screen)
        elif finger := self._down.pop(key, None):
            if finger.job == "jump":
                yield Button("TouchJump", False)
            elif finger.job == "aim":
                yield Button("TouchTap", False)
            elif finger.dragging and finger.job == "steer":
                yield from (Stick("move", 0, 0), Button("TouchRun", False))
            elif phase == "end" and self._was_tap(finger, touch.seconds):
                yield from (_pointer(at, screen), Button("TouchTap", True), Button("TouchTap", False))

    def _doing(self, *jobs: str) -> list[_Finger]:
        return [finger for finger in self._down.values() if finger.job in jobs]

    def _was_tap(self, finger: _Finger, seconds: float) -> bool:
        has_rested = self.walks and finger.job == "steer" and seconds - finger.since_seconds > _TAP_SECONDS
        return not (has_rested or finger.dragging or self._doing("aim"))

    def _start(self, touch: Touch) -> Iterator[Event]:
        at, screen = touch.at, touch.screen
        *middle, radius = jump_button(*screen)
        is_stick_free = not self._doing("steer")
        others = self._doing("aim", "pinch")
        finger = self._down[touch.finger] = _Finger(at, at, "turn", touch.seconds)
        if self.has_jump_button and math.dist(at, middle) < radius:
            finger.job = "jump"
            yield Button("TouchJump", True)
        elif at[0] < screen[0] / 2 and is_stick_free:
            finger.job = "steer"
        elif self.aims and others:
            for each in (finger, others[0]):
                each.job = "pinch"
                each.dragging = True
            yield Button("TouchTap", False)
        elif self.aims:
            finger.job = "aim"
            yield from (_pointer(at, screen), Button("TouchTap", True))

    def _move(self, finger: _Finger, at: Point, screen: Point) -> Iterator[Event]:
        x, y = at[0] - finger.start[0], finger.start[1] - at[1]
        distance = math.hypot(x, y)
        finger.dragging |= distance > _TAP_PIXELS
        if finger.job == "aim":
            yield from (_pointer(at, screen), Drag(at[0] - finger.last[0], at[1] - finger.last[1]))
        elif finger.job == "pinch":
            for other in self._doing("pinch"):
                if other is not finger:
                    spread = math.dist(at, other.last) - math.dist(finger.last, other.last)
                    yield Wheel(spread / _PINCH_PIXELS_PER_NOTCH)
        elif finger.dragging and finger.job == "steer":
            reach = max(distance, _STICK_PIXELS)
            yield Stick("move", x / reach, y / reach, anchor=_on_picture(finger.start, screen))
            yield Button("TouchRun", distance > _RUN_PIXELS)
        elif finger.dragging and finger.job == "turn":
            yield Drag(at[0] - finger.last[0], at[1] - finger.last[1])
        finger.last = at


def _pointer(at: Point, screen: Point) -> Pointer:
    return Pointer(*_on_picture(at, screen), 0, 0)


def _on_picture(at: Point, screen: Point) -> Point:
    return 2 * at[0] / screen[0] - 1, 1 - 2 * at[1] / screen[1]
