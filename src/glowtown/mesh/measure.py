"""How large a model is, and the sizes and directions of its triangles."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.mesh.model import Model
from glowtown.mesh.pose import box_of, posed_parts

_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Measures:
    """As drawn in the rest pose, counting a part once for each node that shows it."""

    triangles: int
    vertices: int
    area: float
    extent: Float3
    textures: int
    """How many images are not stand-ins."""


def measure(model: Model) -> Measures:
    triangles = vertices = 0
    area = 0.0
    corners = []
    for part in posed_parts(model):
        triangles += len(part.triangles)
        vertices += len(part.positions)
        area += sum(float(lengths(vectors).sum()) for _, vectors in area_vectors(part.positions, part.triangles))
        if len(part.positions):
            corners += list(box_of(part.positions))
    x, y, z = np.ptp(corners, axis=0).tolist() if corners else (0.0, 0.0, 0.0)
    return Measures(triangles, vertices, area, (x, y, z), sum(not image.stand_in for image in model.images))


def blocks(count: int) -> Iterator[slice]:
    """Runs of rows short enough that their temporary arrays stay in the processor's cache."""
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS))


def area_vectors(positions: Floats, triangles: Ints) -> Iterator[tuple[slice, Floats]]:
    """For each block of triangles, (3, k) float64: vectors out of their fronts, as long as their areas."""
    for block in blocks(len(triangles)):
        a, b, c = (positions.take(corner, axis=0).T.astype(np.float64, order="C") for corner in triangles[block].T)
        ux, uy, uz = b - a
        vx, vy, vz = c - a
        yield block, np.stack([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]) / 2


def lengths(vectors: Floats) -> Floats:
    """`vectors` is (3, k)."""
    result: Floats = np.sqrt(np.einsum("ik,ik->k", vectors, vectors))
    return result
