"""Checks on the arguments of public functions, so that a mistake fails where it is made."""

import math
import operator
from collections.abc import Iterable

from glowtown.core.arrays import Vec3
from glowtown.core.quat import Quat


def point(value: Iterable[float], name: str) -> Vec3:
    try:
        x, y, z = (float(part) for part in value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be three numbers (x, y, z), not {value!r}.") from None
    if not math.isfinite(x + y + z):
        raise ValueError(f"{name} must be finite, not {value!r}.")
    return x, y, z


def rotation(value: Iterable[float]) -> tuple[float, ...]:
    """A `Quat`, or its four numbers."""
    try:
        x, y, z, w = (float(part) for part in value)
    except (TypeError, ValueError):
        raise ValueError(f"rotation must be a Quat, or four numbers (x, y, z, w), not {value!r}.") from None
    return tuple(Quat(x, y, z, w))


def amount(value: float, name: str) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{name} must be a finite number, zero or more, not {value!r}.")
    return float(value)


def whole(value: int, name: str, least: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}.") from None
    if least is not None and number < least:
        raise ValueError(f"{name} must be {least} or more, not {number}.")
    return number
