"""Gives every vertex a unit normal. Made-up normals are smooth over gentle bends, and split at creases."""

import math
from dataclasses import replace

import numpy as np

from glowtown.assets.repair.parts import Outcome, with_parts, with_vertices, without_unused_vertices
from glowtown.assets.repair.weld import first_equal_rows
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.mesh.measure import area_vectors, blocks, lengths
from glowtown.mesh.model import Model, Part

_CREASE = math.radians(40)
# After this many smooth fans round one point, the faces that are left are shaded flat.
_MOST_FANS = 8


def give_normals(model: Model) -> Outcome:
    """Many formats have no normals to store, so this is never reported."""
    return with_parts(model, [_with_normals(part) for part in model.parts]), None


def _with_normals(part: Part) -> Part:
    if part.normals is None:
        return _with_made_normals(part, np.ones(len(part.positions), bool))
    length = lengths(part.normals.T)
    if (np.abs(length - 1) < 2e-4).all():
        return part
    lacking = ~(np.isfinite(length) & (length > 1e-12))
    part = replace(part, normals=part.normals / np.where(lacking, 1, length)[:, None])
    return _with_made_normals(part, lacking) if lacking.any() else part


def _with_made_normals(part: Part, lacking: Bools) -> Part:
    # Faces meet at points, not at vertices: a UV seam is no reason for a hard edge.
    point_of = first_equal_rows([part.positions])
    points = part.triangles if point_of is None else point_of.astype(np.uint32)[part.triangles]
    faces = np.empty((3, len(points)), np.float32)
    for block, vectors in area_vectors(part.positions, part.triangles):
        faces[:, block] = vectors / lengths(vectors)
    normals, creased = _smooth_normals(points, faces, len(part.positions))
    if point_of is not None:
        normals, creased = normals.take(point_of, axis=0), creased[point_of]
    if part.normals is not None:
        normals[~lacking] = part.normals[~lacking]
    part, creased = replace(part, normals=normals), creased & lacking
    if not creased.any():
        return part

    corners = np.flatnonzero(creased[part.triangles])
    fan, fan_normals = _fans(points.ravel()[corners], faces.take(corners // 3, axis=1), len(normals))
    triangles, fans = part.triangles.flatten(), len(fan_normals)
    pairs, copy = np.unique(triangles[corners].astype(np.int64) * fans + fan, return_inverse=True)
    triangles[corners] = len(normals) + copy
    split = with_vertices(part, np.concatenate([np.arange(len(normals)), pairs // fans]), triangles.reshape(-1, 3))
    return without_unused_vertices(replace(split, normals=np.concatenate([normals, fan_normals[pairs % fans]])))


def _smooth_normals(points: Ints, faces: Floats, count: int) -> tuple[Floats, Bools]:
    """The mean of the (3, m) face normals at each point, and whether some face there strays too far from it."""
    sums = np.zeros((3, count), np.float32)
    for block in blocks(len(points)):
        for corner in points[block].T.astype(np.intp, order="C"):
            for axis in range(3):
                np.add.at(sums[axis], corner, faces[axis, block])
    sums /= np.maximum(lengths(sums), 1e-20)
    normals, creased = np.ascontiguousarray(sums.T), np.zeros(count, bool)
    for block in blocks(len(points)):
        for corner in points[block].T.astype(np.intp, order="C"):
            x, y, z = normals.take(corner, axis=0).T * faces[:, block]
            creased[corner[x + y + z < math.cos(_CREASE / 2)]] = True
    return normals, creased


def _fans(points: Ints, faces: Floats, count: int) -> tuple[Ints, Floats]:
    """Groups the corners at each point by direction. Returns each corner's group, and each group's normal."""
    leader, left = np.arange(len(points)), np.arange(len(points))
    chosen = np.empty(count, np.intp)
    for _ in range(_MOST_FANS):
        at = points[left]
        chosen[at] = len(points)
        np.minimum.at(chosen, at, left)
        leaders = chosen[at]
        alike = sum(axis[left] * axis[leaders] for axis in faces) > math.cos(_CREASE)
        leader[left[alike]] = leaders[alike]
        left = left[np.logical_not(alike)]
    fan = (np.cumsum(leader == np.arange(len(points))) - 1)[leader]
    sums: Floats = np.array([np.bincount(fan, axis) for axis in faces], np.float64)
    return fan, (sums / lengths(sums)).T.astype(np.float32, order="C")
