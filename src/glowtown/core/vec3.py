"""The vector that Python scripts are given, the twin of Lua's `vec3`. The engine itself keeps plain tuples."""

import functools
import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from glowtown.core.arrays import Float3

_new = tuple.__new__


class Vec3(tuple[float, float, float]):
    """A position or a direction: a tuple of x, y and z whose operators do arithmetic."""

    __slots__ = ()
    _fields = "x", "y", "z"  # tells `dataclasses.asdict` to make one as it does a named tuple

    def __new__(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Vec3":
        return tuple.__new__(cls, _parts((x, y, z)))

    def __getnewargs__(self) -> tuple[float, ...]:
        return tuple(self)

    @property
    def x(self) -> float:
        return self[0]

    @property
    def y(self) -> float:
        return self[1]

    @property
    def z(self) -> float:
        return self[2]

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Vec3 can't be changed. Assign a whole one, as in crate.position += (1, 0, 0).")

    # An array is left to NumPy, which gives an array, as it does with any tuple.

    def __add__(self, other: Iterable[float]) -> "Vec3":  # type: ignore[override]
        if type(other) is not Vec3:
            if isinstance(other, np.ndarray):
                return NotImplemented
            other = _parts(other)
        x, y, z = self
        i, j, k = other
        return _new(Vec3, (x + i, y + j, z + k))

    def __radd__(self, other: Iterable[float]) -> "Vec3":
        return self + other

    def __sub__(self, other: Iterable[float]) -> "Vec3":
        if type(other) is not Vec3:
            if isinstance(other, np.ndarray):
                return NotImplemented
            other = _parts(other)
        x, y, z = self
        i, j, k = other
        return _new(Vec3, (x - i, y - j, z - k))

    def __rsub__(self, other: Iterable[float]) -> "Vec3":
        return to_vec3(_parts(other)) - self

    def __mul__(self, other: float | Iterable[float]) -> "Vec3":  # type: ignore[override]
        if type(other) is float:
            return _new(Vec3, (self[0] * other, self[1] * other, self[2] * other))
        if isinstance(other, np.ndarray):
            return NotImplemented
        x, y, z = (float(other),) * 3 if isinstance(other, float | int | Real) else _parts(other)
        return to_vec3((self[0] * x, self[1] * y, self[2] * z))

    def __rmul__(self, other: float | Iterable[float]) -> "Vec3":  # type: ignore[override]
        return self * other

    def __truediv__(self, divisor: float) -> "Vec3":
        if not isinstance(divisor, float | int | Real):
            return NotImplemented
        divisor = float(divisor)
        return to_vec3((self[0] / divisor, self[1] / divisor, self[2] / divisor))

    def __neg__(self) -> "Vec3":
        return to_vec3((-self[0], -self[1], -self[2]))

    def length(self) -> float:
        """The vector's length."""
        return math.sqrt(self.dot(self))

    def normalised(self) -> "Vec3":
        """A vector of length 1 in this one's direction. Zero stays zero."""
        length = self.length()
        return self / length if length else Vec3()

    def dot(self, other: Iterable[float]) -> float:
        """The dot product of this vector and `other`."""
        x, y, z = _parts(other)
        return self[0] * x + self[1] * y + self[2] * z

    def cross(self, other: Iterable[float]) -> "Vec3":
        """The cross product of this vector and `other`."""
        x, y, z = self
        i, j, k = _parts(other)
        return to_vec3((y * k - z * j, z * i - x * k, x * j - y * i))

    def distance(self, other: Iterable[float]) -> float:
        """The distance from this point to `other`."""
        return (self - _parts(other)).length()

    def lerp(self, other: Iterable[float], share: float) -> "Vec3":
        """The point `share` (0 to 1) of the way to `other`."""
        return (to_vec3(_parts(other)) - self) * share + self

    def __repr__(self) -> str:
        return f"Vec3{tuple(self)!r}"


to_vec3: Callable[[Iterable[float]], Vec3] = functools.partial(tuple.__new__, Vec3)
"""Of three floats that need no checking. It is several times quicker than `Vec3(x, y, z)`."""


def _parts(value: Any) -> Float3:
    if type(value) is Vec3:
        return value
    try:
        x, y, z = value
        return float(x + 0), float(y + 0), float(z + 0)  # adding refuses text, which `float` would read
    except (TypeError, ValueError):
        raise TypeError(f"Expected a Vec3, or three numbers, but got {value!r}.") from None
