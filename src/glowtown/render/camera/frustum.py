"""Frustum culling that holds good while the camera moves a few metres and turns a few degrees.

Each pass culls against a padded frustum, and keeps the result until its real frustum leaves that one. So most frames
do no culling at all.
"""

import math
from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from glowtown.core.arrays import Bools, Float3, Floats

_SLACK_METRES = 2.5
_SLACK_RADIANS = 0.03
_SLACK_PER_ALTITUDE = 0.02  # a high camera moves faster, and it shows less

T = TypeVar("T")
_Plane = tuple[float, float, float, float]


class Frustum:
    """The four sides of what a matrix sees, with room to spare."""

    def __init__(self, matrix: Floats, eye: Float3) -> None:
        self._planes = _sides(matrix)
        self._eye = eye
        self._slack = max(_SLACK_METRES, _SLACK_PER_ALTITUDE * eye[1])

    def still_covers(self, matrix: Floats) -> bool:
        x, y, z = self._eye
        for (i, j, k, offset), (a, b, c, d) in zip(self._planes, _sides(matrix), strict=True):
            a, b, c = a - i, b - j, c - k
            if abs(a * x + b * y + c * z + d - offset) > self._slack or math.hypot(a, b, c) > _SLACK_RADIANS:
                return False
        return True

    def metres_outside(self, middles: Floats, distances: Floats) -> Floats:
        """At the least, for as long as it `still_covers`. `distances` are from the eye."""
        planes = np.array(self._planes, np.float32)
        inside = (planes[:, :3] @ middles.T + planes[:, 3:]).min(axis=0)
        return np.asarray(-inside - self._slack - _SLACK_RADIANS * distances)

    def may_see(self, boxes: Floats) -> Bools:
        """Which of these (n, 2, 3) boxes may come into view, for as long as it `still_covers`."""
        planes = np.array(self._planes)
        normals = planes[:, :3, None]
        at_eye = planes @ (*self._eye, 1)
        ends = np.ascontiguousarray(boxes.transpose(1, 2, 0)) - np.reshape(self._eye, (3, 1))
        low, high = (normals * end + _SLACK_RADIANS * np.abs(end) for end in ends)
        return np.asarray((np.maximum(low, high).sum(axis=1) + at_eye[:, None]).min(axis=0) >= -self._slack)


class Frustums:
    """Each pass keeps the same one for as long as it can, and painters keep what they found in it."""

    def __init__(self) -> None:
        self._by_pass: dict[str, Frustum] = {}

    def covering(self, pass_name: str, matrix: Floats, eye: Float3) -> Frustum:
        frustum = self._by_pass.get(pass_name)
        if not (frustum and frustum.still_covers(matrix)):
            frustum = self._by_pass[pass_name] = Frustum(matrix, eye)
        return frustum


class PassCache(Generic[T]):
    """Something for each pass, which is made again only when what it was made from changes."""

    def __init__(self) -> None:
        self._by_pass: dict[str, tuple[object, T]] = {}

    def get(self, pass_name: str, inputs: object, make: Callable[[], T]) -> T:
        kept = self._by_pass.get(pass_name)
        if not kept or kept[0] != inputs:
            kept = self._by_pass[pass_name] = inputs, make()
        return kept[1]


def _sides(matrix: Floats) -> list[_Plane]:
    """Unit planes, facing in. This runs in every pass, and for so few numbers plain Python is quicker."""
    across, up, _, (x, y, z, w) = matrix.tolist()
    planes = []
    for i, j, k, offset in across, up:
        for a, b, c, d in (x + i, y + j, z + k, w + offset), (x - i, y - j, z - k, w - offset):
            length = math.hypot(a, b, c)
            planes.append((a / length, b / length, c / length, d / length))
    return planes
