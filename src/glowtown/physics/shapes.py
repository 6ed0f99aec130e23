"""Makes shapes that are safe to simulate out of any sizes and points, however flat, empty or huge."""

from dataclasses import replace
from typing import Literal

import numpy as np

from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.physics.interface import Shape

Primitive = Literal["box", "sphere", "capsule", "cylinder"]

THINNEST = 0.01
LARGEST = 20_000.0
_LARGEST_HULL = 2_000.0  # the inertia of a much larger one overflows a float32
_LATTICE = np.mgrid[-3:4, -3:4, -3:4].reshape(3, -1).T
_DIRECTIONS = _LATTICE[np.abs(_LATTICE).max(axis=1) == 3]
_CUBE = np.mgrid[-1:2:2, -1:2:2, -1:2:2].reshape(3, -1).T / 2


def primitive(kind: Primitive, size: Float3, centre: Float3) -> Shape:
    """A round shape stays round: it is as wide as its widest side."""
    x, y, z = (min(abs(length), LARGEST) if abs(length) > THINNEST else THINNEST for length in size)
    if kind == "sphere":
        x = y = z = max(x, y, z)
    elif kind != "box":
        x = z = max(x, z)
    if kind == "capsule" and y < x + THINNEST:
        kind = "sphere"
        y = x
    return Shape(kind, (x, y, z), _within_reach(centre))


def outermost(points: Floats) -> Floats:
    """At most 218 of the points: those that lie furthest in some direction, which nearly span their hull."""
    points = _tamed(points)
    if len(points) <= len(_DIRECTIONS):
        return points
    x, y, z = np.ascontiguousarray((points / np.maximum(np.ptp(points, axis=0), 1e-9)).T, np.float32)
    return points[sorted({int(np.argmax(a * x + b * y + c * z)) for a, b, c in _DIRECTIONS.tolist()})]


def convex(points: Floats, centre: Float3 = (0.0, 0.0, 0.0)) -> Shape:
    points = outermost(points).clip(-_LARGEST_HULL / 2, _LARGEST_HULL / 2)
    if not len(points):
        return primitive("box", (0.0, 0.0, 0.0), centre)
    points, size, centre = _centred(points, centre)
    # Rapier can't make a hull of points that lie in a plane or a line, so those grow into small cubes.
    least = max(THINNEST, max(size) / 500)
    spread = points - points.mean(axis=0)
    if np.ptp(spread @ np.linalg.eigh(spread.T @ spread)[1], axis=0).min() < least:
        points = (points[:, None] + _CUBE * least).reshape(-1, 3)
        size = size[0] + least, size[1] + least, size[2] + least
    return Shape("convex", size, centre, np.ascontiguousarray(np.unique(points.astype(np.float32), axis=0)))


def mesh(points: Floats, triangles: Ints, centre: Float3 = (0.0, 0.0, 0.0)) -> Shape:
    """Triangles with no area are dropped. With none left, it is the points' hull."""
    triangles = triangles[((triangles >= 0) & (triangles < len(points))).all(axis=1)]
    if len(triangles):
        moved, size, middle = _centred(_tamed(points), centre)
        moved = np.ascontiguousarray(moved, np.float32)
        a, b, c = moved[triangles.T.astype(np.intp)]
        if len(triangles := triangles[np.abs(np.cross(b - a, c - a)).max(axis=1) > 1e-9]):
            return Shape("mesh", size, middle, moved, np.ascontiguousarray(triangles, np.uint32))
    return convex(points, centre)


def shifted(shape: Shape, offset: Float3) -> Shape:
    x, y, z = (part + more for part, more in zip(shape.centre, offset, strict=True))
    return replace(shape, centre=(x, y, z))


def is_box(shape: Shape) -> bool:
    """Whether it is a box, or else a hull or a closed mesh of twelve triangles that reaches its eight corners."""
    if shape.points is None or (shape.triangles is not None and len(shape.triangles) != 12):
        return shape.kind == "box"
    if not (np.abs(shape.points[:, None] - _CUBE * shape.size).max(axis=2).min(axis=0) < 1e-3).all():
        return False
    if shape.triangles is None:
        return True
    # Two triangles lie in each face.
    sides = shape.points[shape.triangles.astype(np.intp)].sum(axis=1) / np.maximum(shape.size, THINNEST)
    return bool(((sides > 1.499).sum(axis=0) == 2).all() and ((sides < -1.499).sum(axis=0) == 2).all())


def _tamed(points: Floats) -> Floats:
    return np.asarray(np.nan_to_num(points.astype(np.float64)).clip(-LARGEST / 2, LARGEST / 2))


def _centred(points: Floats, centre: Float3) -> tuple[Floats, Float3, Float3]:
    low, high = points.min(axis=0), points.max(axis=0)
    middle = (low + high) / 2
    x, y, z = (high - low).tolist()
    return points - middle, (x, y, z), _within_reach((middle + centre).tolist())


def _within_reach(centre: Float3) -> Float3:
    x, y, z = (min(value, LARGEST) if value > -LARGEST else -LARGEST for value in centre)
    return x, y, z
