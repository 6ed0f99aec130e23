"""Rotations, one or many at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from glowtown.core.arrays import Floats
from glowtown.core.poses import product
from glowtown.core.vec3 import Vec3, to_vec3

_POLE = np.pi / 2 - 1e-9
"""The pitch beyond which all of a turn about the vertical counts as yaw."""


class Quat:
    """A rotation as a unit quaternion (x, y, z, w), or an array of rotations.

    One rotation gives floats and `Vec3`s; an array of them gives arrays.
    """

    __slots__ = ("_xyzw",)

    def __init__(self, x: ArrayLike = 0.0, y: ArrayLike = 0.0, z: ArrayLike = 0.0, w: ArrayLike = 1.0) -> None:
        plain = type(x) is type(y) is type(z) is type(w) is float
        if plain and abs(x * x + y * y + z * z + w * w - 1) < 1e-15:  # type: ignore[operator]
            self._xyzw: Floats = np.array((x, y, z, w))  # ten times quicker, for scripts that turn things every tick
            return
        self._xyzw = _unit(np.stack(np.broadcast_arrays(x, y, z, w), axis=-1), 4, "quaternion")

    @staticmethod
    def from_direction(direction: ArrayLike) -> "Quat":
        """The shortest turn from +Z onto `direction`: three numbers, or an (n, 3) array."""
        x, y, z = np.moveaxis(_unit(direction, 3, "direction"), -1, 0)
        # 1 + z loses its digits near z = -1, where this equal form keeps them.
        w = np.where(z < 0, (x * x + y * y) / (1 + np.abs(z)), 1 + z)
        # Straight back, any half turn would do; the one about Y stays upright.
        backward = (x == 0) & (y == 0) & (z < 0)
        return Quat(0.0 - y, np.where(backward, 1.0, x), 0.0, w)

    @staticmethod
    def from_to(source: ArrayLike, target: ArrayLike) -> "Quat":
        """The shortest turn from one direction onto another. Opposites get a half turn."""
        # In a frame where the source is +Z this is `from_direction`, which is exact near opposites.
        frame = Quat.from_direction(source)
        turn = Quat.from_direction(frame.inverse().rotate(_unit(target, 3, "direction")))
        x, y, z = np.moveaxis(np.asarray(frame.rotate(turn._xyzw[..., :3])), -1, 0)
        return Quat(x, y, z, turn.w)

    @staticmethod
    def from_axis_angle(axis: ArrayLike, degrees: ArrayLike) -> "Quat":
        """A turn about `axis`, anticlockwise as seen from its tip."""
        half = np.radians(np.asarray(degrees, np.float64)) / 2
        x, y, z = np.moveaxis(_unit(axis, 3, "direction"), -1, 0)
        return Quat(x * np.sin(half), y * np.sin(half), z * np.sin(half), np.cos(half))

    @staticmethod
    def from_euler(x: ArrayLike = 0.0, y: ArrayLike = 0.0, z: ArrayLike = 0.0) -> "Quat":
        """In degrees about the world's axes: a roll about Z, then a pitch about X, and then a yaw about Y."""
        about = Quat.from_axis_angle
        return about((0, 1, 0), y) * about((1, 0, 0), x) * about((0, 0, 1), z)

    def euler(self) -> Any:
        """Its angles, as `from_euler` takes them. The pitch, x, is from -90 to 90, and the others from -180 to 180."""
        x, y, z, w = self
        # Half the sum and half the difference of yaw and roll stay exact near the poles, where the two merge.
        half_sum = np.arctan2(y + z, w - x)
        half_difference = np.arctan2(y - z, w + x)
        pitch = 2 * np.arctan2(np.hypot(w + x, y - z), np.hypot(w - x, y + z)) - np.pi / 2
        half_sum = np.where(pitch > _POLE, half_difference, half_sum)
        half_difference = np.where(pitch < -_POLE, half_sum, half_difference)
        degrees = np.degrees(np.stack([pitch, half_sum + half_difference, half_sum - half_difference], axis=-1))
        return _vectors(degrees - 360 * np.round(degrees / 360))

    def slerp(self, other: "Quat | ArrayLike", share: ArrayLike) -> "Quat":
        """The rotation `share` (0 to 1) of the way to `other`, by the shortest turn and at a steady speed."""
        start = self._xyzw
        end = _unit(other, 4, "quaternion")
        cosine = (start * end).sum(axis=-1, keepdims=True)
        angle = np.arccos(np.minimum(np.abs(cosine), 1))
        shares = np.asarray(share, np.float64)[..., None]
        # These weights are in proportion to sin(share * angle), and hold at no angle too.
        leaving, arriving = (part * np.sinc(part * angle / np.pi) for part in (1 - shares, shares))
        return Quat(*np.moveaxis(start * leaving + end * arriving * np.copysign(1, cosine), -1, 0))

    @overload
    def __mul__(self, other: "Quat") -> "Quat": ...
    @overload
    def __mul__(self, other: Sequence[float]) -> Vec3: ...
    @overload
    def __mul__(self, other: NDArray[Any]) -> Any: ...
    def __mul__(self, other: Any) -> Any:
        """The turn `other`, and then this one; or a vector, turned."""
        if isinstance(other, Quat):
            return Quat(*product(tuple(self), tuple(other)))
        return self.rotate(other) if isinstance(other, tuple | list | np.ndarray) else NotImplemented

    def inverse(self) -> "Quat":
        """The turn that undoes it."""
        return Quat(-self.x, -self.y, -self.z, self.w)

    def rotate(self, vector: ArrayLike) -> Any:
        """Turn a vector, or an (n, 3) array of them."""
        vectors = np.asarray(vector, np.float64)
        if vectors.shape[-1:] != (3,):
            raise ValueError(f"A vector has 3 numbers, but this has the shape {vectors.shape}.")
        axis = self._xyzw[..., :3]
        w = self._xyzw[..., 3:]
        twice_across = 2 * np.cross(axis, vectors)
        return _vectors(vectors + w * twice_across + np.cross(axis, twice_across))

    @property
    def x(self) -> Any:
        return self._component(0)

    @property
    def y(self) -> Any:
        return self._component(1)

    @property
    def z(self) -> Any:
        return self._component(2)

    @property
    def w(self) -> Any:
        return self._component(3)

    def _component(self, index: int) -> Any:
        return float(self._xyzw[index]) if self._xyzw.ndim == 1 else self._xyzw[..., index].copy()

    def __iter__(self) -> Iterator[Any]:
        return (self._component(index) for index in range(4))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._xyzw, dtype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Quat) and np.array_equal(self._xyzw, other._xyzw)

    def __hash__(self) -> int:
        return hash(tuple(self._xyzw.ravel().tolist()))

    def __repr__(self) -> str:
        return "Quat({!r}, {!r}, {!r}, {!r})".format(*self)


def _vectors(values: Floats) -> Any:
    return to_vec3(values.tolist()) if values.ndim == 1 else values


def _unit(values: ArrayLike, size: int, what: str) -> Floats:
    array = np.asarray(values, np.float64)
    if array.shape[-1:] != (size,):
        raise ValueError(f"A {what} has {size} numbers, but this has the shape {array.shape}.")
    # Dividing by the largest part first keeps the squares of tiny and huge values in range.
    largest = np.abs(array).max(axis=-1, keepdims=True)
    if not np.all(np.isfinite(largest) & (largest > 0)):
        raise ValueError(f"A {what} must be finite and not all zero.")
    scaled = array / largest
    unit: Floats = scaled / np.sqrt((scaled * scaled).sum(axis=-1, keepdims=True))
    return unit
