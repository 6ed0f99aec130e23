"""Turns fingers into events: a tap blasts, a drag on the left is a stick, and a drag on the right turns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from glowtown.hosts.events import Button, Drag, Event, Pointer, Stick

Point = tuple[float, float]

_TAP_PIXELS = 12
_STICK_PIXELS = 50
_RUN_PIXELS = 90


@dataclass
class _Finger:
    start: Point
    last: Point
    steers: bool
    dragging: bool = False


class Fingers:
    def __init__(self) -> None:
        self._down: dict[int, _Finger] = {}

    def interpret(self, key: int, phase: str, at: Point, screen: Point) -> Iterator[Event]:
        """`phase` is start, move, end or cancel. `at` and `screen` are in the page's pixels, from the top left."""
        if phase == "start":
            steers = at[0] < screen[0] / 2 and not any(finger.steers for finger in self._down.values())
            self._down[key] = _Finger(at, at, steers)
        elif phase == "move" and key in self._down:
            yield from _moved(self._down[key], at, screen)
        elif finger := self._down.pop(key, None):
            if finger.dragging and finger.steers:
                yield from (Stick("move", 0, 0), Button("TouchRun", False))
            elif not finger.dragging and phase == "end":
                yield from (
                    Pointer(*_on_picture(at, screen), 0, 0),
                    Button("TouchTap", True),
                    Button("TouchTap", False),
                )


def _moved(finger: _Finger, at: Point, screen: Point) -> Iterator[Event]:
    x, y = at[0] - finger.start[0], finger.start[1] - at[1]
    distance = math.hypot(x, y)
    finger.dragging |= distance > _TAP_PIXELS
    if finger.dragging and finger.steers:
        reach = max(distance, _STICK_PIXELS)
        yield Stick("move", x / reach, y / reach, anchor=_on_picture(finger.start, screen))
        yield Button("TouchRun", distance > _RUN_PIXELS)
    elif finger.dragging:
        yield Drag(at[0] - finger.last[0], at[1] - finger.last[1])
    finger.last = at


def _on_picture(at: Point, screen: Point) -> Point:
    return 2 * at[0] / screen[0] - 1, 1 - 2 * at[1] / screen[1]
