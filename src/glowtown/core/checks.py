"""Checks on the arguments of public functions, so that a mistake fails where it is made."""

import math
import operator
import sys
from collections.abc import Collection, Iterable
from numbers import Real

from glowtown.core.arrays import Float3
from glowtown.core.errors import suggest
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.quat import Quat


def point(value: Iterable[float], name: str) -> Float3:
    try:
        x, y, z = () if isinstance(value, str) else value
        x, y, z = float(x), float(y), float(z)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be three numbers (x, y, z), not {value!r}.") from None
    if not abs(x) + abs(y) + abs(z) < LARGEST_NUMBER:
        raise ValueError(f"{name} must be finite, and under a billion, not {value!r}.")
    return x, y, z


def direction(value: Iterable[float], name: str) -> Float3:
    """Of unit length."""
    x, y, z = point(value, name)
    if not (length := math.sqrt(x * x + y * y + z * z)):
        raise ValueError(f"{name} must point somewhere, but it is (0, 0, 0).")
    return x / length, y / length, z / length


def rotation(value: Iterable[float]) -> tuple[float, ...]:
    """A `Quat`, or its four numbers."""
    try:
        x, y, z, w = map(float, value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"rotation must be a Quat, or four numbers (x, y, z, w), not {value!r}.") from None
    if 1e-100 < (length := math.sqrt(x * x + y * y + z * z + w * w)) < 1e100:
        return x / length, y / length, z / length, w / length
    return tuple(Quat(x, y, z, w))


def number(value: float, name: str, least: float = -LARGEST_NUMBER, most: float = LARGEST_NUMBER) -> float:
    if type(value) not in (float, int) and (isinstance(value, bool) or not isinstance(value, Real)):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value!r}.")
    return float(value)


def amount(value: float, name: str) -> float:
    try:
        return number(value, name, 0, sys.float_info.max)
    except ValueError:
        raise ValueError(f"{name} must be a finite number, zero or more, not {value!r}.") from None


def whole(value: int, name: str, least: int | None = None, most: int | None = None) -> int:
    try:
        # Division in Lua always gives a float.
        count = int(value) if isinstance(value, float) and value % 1 == 0 else operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}.") from None
    if least is not None and count < least:
        raise ValueError(f"{name} must be {least} or more, not {count}.")
    if most is not None and count > most:
        raise ValueError(f"{name} must be at most {most:,}, not {count:,}.")
    return count


def text(value: str, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, not {value!r}.")
    return value


def choice(value: str, name: str, choices: Collection[str]) -> str:
    if text(value, name) not in choices:
        raise ValueError(f'"{value}" is not a known {name}. {suggest(value, choices)}')
    return value
