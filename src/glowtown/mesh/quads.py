"""Textured quads, packed as the GPU takes them: an (n, 4) array of `VERTEX`, anticlockwise from the front."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glowtown.core.arrays import Bools, Floats, Ints

VERTEX = np.dtype(
    [
        ("position", np.float32, 3),
        ("uv", np.float32, 2),
        ("normal", np.int8, 3),
        ("sunlit", np.int8),  # 1 outdoors, 0 indoors
        ("tint", np.uint8, 3),
        ("cracks", np.uint8),
        ("key_colour", np.uint8, 3),  # what the debug view shows
        ("tile", np.uint8),  # a layer of the texture array
    ]
)
QUAD_BYTES = 4 * VERTEX.itemsize
Quads: TypeAlias = NDArray[np.void]

_WORDS = VERTEX.itemsize // 4


def make_quads(
    corners: Floats,
    uv: Floats,
    tile: ArrayLike,
    tint: ArrayLike = 255,
    *,
    indoors: ArrayLike = False,
    cracks: ArrayLike = 0,
    key_colour: ArrayLike = 150,
) -> Quads:
    """`corners` is (n, 4, 3) and `uv` (n, 4, 2). The rest are given once, or once for each quad."""
    # Filled a whole column at a time and turned once, since NumPy is slow over short rows.
    count = len(corners)
    shared = np.empty((3, 4, count), np.uint8)
    shared[0, :3].view(np.int8)[:] = np.rint(face_normals(corners).T * 127)
    shared[0, 3] = np.logical_not(indoors)
    shared[1, :3].T[:] = tint
    shared[1, 3] = cracks
    shared[2, :3].T[:] = key_colour
    shared[2, 3] = tile
    wide = shared.astype(np.uint32)
    words = np.empty((4, _WORDS, count), np.uint32)
    words[:, :3].view(np.float32)[:] = corners.transpose(1, 2, 0)
    words[:, 3:5].view(np.float32)[:] = uv.transpose(1, 2, 0)
    words[:, 5:] = wide[:, 0] | wide[:, 1] << 8 | wide[:, 2] << 16 | wide[:, 3] << 24
    return words.reshape(4 * _WORDS, count).T.copy().view(VERTEX)


def face_normals(corners: Floats) -> Floats:
    """(n, 3), of unit length. A quad with no area faces up."""
    points = corners.transpose(1, 2, 0)
    (ax, ay, az), (bx, by, bz) = np.subtract(points[2:], points[:2], order="C")
    x, y, z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    y += (x == 0) & (y == 0) & (z == 0)
    normals: Floats = (np.array([x, y, z]) / np.sqrt(x * x + y * y + z * z)).T
    return normals


def as_words(quads: Quads) -> NDArray[np.uint32]:
    """A view of each quad as one row of plain integers, which NumPy copies far faster than records."""
    return quads.view(np.uint32)


def take(quads: Quads, which: Ints | Bools) -> Quads:
    rows = np.flatnonzero(which) if which.dtype == bool else which
    return as_words(quads).take(rows, axis=0).view(VERTEX)


def join(parts: list[Quads]) -> Quads:
    return np.concatenate([np.empty((0, 4 * _WORDS), np.uint32), *map(as_words, parts)]).view(VERTEX)


def quad_indices(count: int) -> NDArray[np.uint32]:
    """Two triangles for each of `count` quads."""
    return indices_of(np.arange(count))


def indices_of(quads: Ints) -> NDArray[np.uint32]:
    firsts = quads.astype(np.uint32) * 4
    return (firsts[:, None] + np.array([0, 1, 2, 0, 2, 3], np.uint32)).ravel()


def can_face(quads: Quads, view_rays: Floats) -> Bools:
    """Which quads a camera could see the front of, from any place, given the rays through its four corners."""
    normal = quads["normal"][:, 0, :, None] / np.float32(127)
    toward = normal[:, 0] * view_rays[:, 0] + normal[:, 1] * view_rays[:, 1] + normal[:, 2] * view_rays[:, 2]
    # The margin covers the rounding of stored normals.
    facing: Bools = (toward < 0.015).any(axis=1)
    return facing
