"""The marks that blasts and collapses leave on the ground. They touch nothing."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from glowtown.core import checks

MOST_SCORCHES = 128
WIDEST_SCORCH_METRES = 12.0
_SAME_SPOT = 0.5
"""A mark that lies within this share of a new one's radius is taken up into it."""


class Scorch(NamedTuple):
    x: float
    z: float
    radius: float

    @staticmethod
    def checked(x: Any, z: Any, radius: Any) -> "Scorch":
        x, z = (checks.number(part, "A coordinate", -2e9, 2e9) for part in (x, z))
        return Scorch(x, z, checks.number(radius, "radius", 0, WIDEST_SCORCH_METRES))


def with_scorch(marks: tuple[Scorch, ...], new: Scorch) -> tuple[Scorch, ...]:
    """The oldest go first. Marks don't pile up on one spot, where each would be paid for again."""
    others = [
        mark for mark in marks if math.dist(mark[:2], new[:2]) > _SAME_SPOT * new.radius or mark.radius > new.radius
    ]
    if any(math.dist(mark[:2], new[:2]) + new.radius < _SAME_SPOT * mark.radius for mark in others):
        return marks
    return (*others[1 - MOST_SCORCHES :], new)


def checked_scorches(rows: Iterable[Any]) -> tuple[Scorch, ...]:
    return tuple(Scorch.checked(*values) for values in rows)[-MOST_SCORCHES:]
