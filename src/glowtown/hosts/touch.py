"""Turns fingers into events. A drag on the left is a stick, and a tap fires. Any other finger aims, or turns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from glowtown.hosts.events import Button, Drag, Event, Pointer, Stick, Wheel
from glowtown.render.overlay import jump_button

Point = tuple[float, float]

_TAP_PIXELS = 12
_STICK_PIXELS = 50
_RUN_PIXELS = 90
_PINCH_PIXELS_PER_NOTCH = 30


@dataclass
class _Finger:
    start: Point
    last: Point
    job: Literal["steer", "turn", "aim", "pinch", "jump"]
    dragging: bool = False


class TouchControls:
    def __init__(self) -> None:
        self.aims = False
        """Whether a finger away from the stick fires for as long as it is down, as suits a camera that can't turn."""
        self.has_jump_button = False
        self._down: dict[int, _Finger] = {}

    def interpret(self, key: int, phase: str, at: Point, screen: Point) -> Iterator[Event]:
        """`phase` is start, move, end or cancel. `at` and `screen` are in the page's pixels, from the top left."""
        if phase == "start":
            yield from self._start(key, at, screen)
        elif phase == "move" and key in self._down:
            yield from self._move(self._down[key], at, screen)
        elif finger := self._down.pop(key, None):
            if finger.job == "jump":
                yield Button("TouchJump", False)
            elif finger.job == "aim":
                yield Button("TouchTap", False)
            elif finger.dragging and finger.job == "steer":
                yield from (Stick("move", 0, 0), Button("TouchRun", False))
            elif not (finger.dragging or self._doing("aim")) and phase == "end":
                yield from (_pointer(at, screen), Button("TouchTap", True), Button("TouchTap", False))

    def _doing(self, *jobs: str) -> list[_Finger]:
        return [finger for finger in self._down.values() if finger.job in jobs]

    def _start(self, key: int, at: Point, screen: Point) -> Iterator[Event]:
        *middle, radius = jump_button(*screen)
        if self.has_jump_button and math.dist(at, middle) < radius:
            self._down[key] = _Finger(at, at, "jump")
            yield Button("TouchJump", True)
        elif at[0] < screen[0] / 2 and not self._doing("steer"):
            self._down[key] = _Finger(at, at, "steer")
        elif not self.aims:
            self._down[key] = _Finger(at, at, "turn")
        elif others := self._doing("aim", "pinch"):
            self._down[key] = _Finger(at, at, "pinch", dragging=True)
            others[0].job = "pinch"
            others[0].dragging = True
            yield Button("TouchTap", False)
        else:
            self._down[key] = _Finger(at, at, "aim")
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
