"""Where a ray meets a box, a ball or a mesh."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from glowtown.city.ray_boxes import span
from glowtown.core.arrays import Float3, Floats, float3

Box: TypeAlias = tuple[Sequence[float], Sequence[float]]
"""Its least and its greatest corner."""
UNIT_BOX: Box = (-0.5, -0.5, -0.5), (0.5, 0.5, 0.5)
_SEAM = 1e-9  # so that no ray slips between two triangles


def meet_box(start: Sequence[float], way: Sequence[float], box: Box) -> tuple[float, Float3] | None:
    """The distance and the normal. A ray that starts inside meets nothing."""
    enters, leaves, axis = span((*box[0], *box[1]), start, way)
    if not 0 <= enters <= leaves:
        return None
    x, y, z = [1.0 if pace < 0 else -1.0 for pace in way]
    return enters, (x * (axis == 0), y * (axis == 1), z * (axis == 2))


def meet_ball(start: Sequence[float], way: Sequence[float]) -> tuple[float, Float3] | None:
    """The same, for a ball 1 across at the origin."""
    (x, y, z), (dx, dy, dz) = start, way
    a = dx * dx + dy * dy + dz * dz
    b = x * dx + y * dy + z * dz
    c = x * x + y * y + z * z - 0.25
    if c < 0 or b > 0 or b * b < a * c:
        return None
    distance = (-b - math.sqrt(b * b - a * c)) / a
    return distance, (x + dx * distance, y + dy * distance, z + dz * distance)


class Triangles:
    """A mesh to cast rays at. Only the triangles in the box round a ray are tried, so short rays are quick."""

    def __init__(self, corners: Floats) -> None:
        """`corners` is (n, 3, 3)."""
        self._corners = corners
        self._lows = np.ascontiguousarray(corners.min(axis=1).T)
        self._highs = np.ascontiguousarray(corners.max(axis=1).T)

    def meet(self, start: Floats, way: Floats, reach: float) -> tuple[float, Float3] | None:
        """The distance and the normal of the first one, from either side, by Möller and Trumbore's method."""
        ends = np.array([start, start + way * reach], self._lows.dtype)[:, :, None]
        near = ((self._lows <= ends.max(axis=0)) & (self._highs >= ends.min(axis=0))).all(axis=0)
        a, b, c = self._corners[near].astype(np.float64).transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        facing = -(normals * way).sum(axis=1)
        facing[facing == 0] = np.nan
        sweep = np.cross(start - a, way)
        u = ((c - a) * sweep).sum(axis=1) / facing
        v = ((a - b) * sweep).sum(axis=1) / facing
        distances = ((start - a) * normals).sum(axis=1) / facing
        met = np.flatnonzero((u >= -_SEAM) & (v >= -_SEAM) & (u + v <= 1 + _SEAM) & (distances >= 0))
        if not len(met):
            return None
        first = met[distances[met].argmin()]
        return float(distances[first]), float3(normals[first])
