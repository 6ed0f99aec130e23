"""Where a ray meets a box, a ball or a mesh."""

import math

import numpy as np

from glowtown.core.arrays import Floats

_SEAM = 1e-9  # so that no ray slips between two triangles


def meet_box(start: Floats, way: Floats, box: Floats) -> tuple[float, Floats] | None:
    """The distance and the normal. A ray that starts inside meets nothing."""
    crossings = (box - start) / np.where(way == 0, 1e-30, way)
    enters, leaves = crossings.min(axis=0), crossings.max(axis=0)
    axis = int(enters.argmax())
    return (float(enters[axis]), -np.sign(way) * np.eye(3)[axis]) if 0 <= enters[axis] <= leaves.min() else None


def meet_ball(start: Floats, way: Floats) -> tuple[float, Floats] | None:
    """The same, for a ball 1 across at the origin."""
    a, b, c = float((way * way).sum()), float((start * way).sum()), float((start * start).sum()) - 0.25
    if c < 0 or b > 0 or b * b < a * c:
        return None
    distance = (-b - math.sqrt(b * b - a * c)) / a
    return distance, start + way * distance


class Triangles:
    """A mesh to cast rays at. Only the triangles in the box round a ray are tried, so short rays are quick."""

    def __init__(self, corners: Floats) -> None:
        """`corners` is (n, 3, 3)."""
        self._corners = corners
        self._lows = np.ascontiguousarray(corners.min(axis=1).T)
        self._highs = np.ascontiguousarray(corners.max(axis=1).T)

    def meet(self, start: Floats, way: Floats, reach: float) -> tuple[float, Floats] | None:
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
        return float(distances[first]), normals[first]
