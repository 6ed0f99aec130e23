"""Turns a gamepad's state, which hosts poll, into events."""

import math
from collections.abc import Iterator, Sequence

from glowtown.hosts.events import Button, Event, Stick

_DEAD_ZONE = 0.2


class Gamepad:
    def __init__(self) -> None:
        self._held: set[str] = set()
        self._sticks = Stick("move", 0, 0), Stick("look", 0, 0)

    def changes(self, axes: Sequence[float], held: set[str]) -> Iterator[Event]:
        """`axes` is the left and then the right stick, rightward and downward. With no gamepad, both are empty."""
        left_x, left_y, right_x, right_y = [*axes, 0, 0, 0, 0][:4]
        sticks = Stick("move", *_lean(left_x, -left_y)), Stick("look", *_lean(right_x, -right_y))
        yield from (now for now, before in zip(sticks, self._sticks, strict=True) if now != before)
        yield from (Button(name, name in held) for name in sorted(held ^ self._held))
        self._held = held
        self._sticks = sticks


def _lean(x: float, y: float) -> tuple[float, float]:
    """A worn stick never quite centres, so the lean starts from nothing at the edge of a dead zone."""
    length = math.hypot(x, y)
    scale = (min(length, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE) / length if length > _DEAD_ZONE else 0
    return x * scale, y * scale
