"""What the meshers of the ground share: covering a grid with rectangles, and laying textures by position."""

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Bytes, Floats, differs_from_previous, runs
from glowtown.mesh.quads import Quads, face_normals, make_quads

WATER_LEVEL = -1.0
BED_LEVEL = -3.6
NOTHING = 255

Cell = tuple[int, int]
"""x, y"""


def horizon_metres(shape: tuple[int, ...], cell: float) -> float:
    """How far the land runs on beyond a map's edge."""
    return 4000 + 4 * (max(shape) + 2) * cell


def pulled_to_horizon(corners: Floats, shape: tuple[int, ...], cell: float) -> Floats:
    """Moves the mesh of a map's border, one cell wide, into place, and pulls its outer edge away."""
    for axis, cells in ((0, shape[1]), (2, shape[0])):
        line = corners[..., axis]
        outward = (line > (cells + 1.5) * cell).astype(np.float32) - (line < cell / 2)
        line += horizon_metres(shape, cell) * outward - cell
    return corners


def textured(corners: Floats, cell: float, tile: ArrayLike, tint: ArrayLike = 255) -> Quads:
    """Textures are laid by world position, so neighbours match and overlaps don't flicker."""
    x, y, z = planes = np.ascontiguousarray(corners.T)
    level = np.abs(face_normals(planes.T)[:, 1]) > 0.5
    uv = np.array([np.where(level, x, x + z), np.where(level, z, -y)]) / np.float32(2 * cell)
    return make_quads(planes.T, uv.T, tile, tint)


def rectangles(tiles: Bytes, cell: float, longest: int, origin: Cell = (0, 0)) -> tuple[Floats, Bytes]:
    """Covers a grid that begins at `origin` with level rectangles of one tile, crossing no multiple of `longest`.

    This is greedy meshing: each row is cut into runs of one tile, and equal runs in consecutive rows are stacked.
    """
    width = tiles.shape[1]
    begins = np.ones(tiles.shape, bool)
    begins[:, 1:] = tiles[:, 1:] != tiles[:, :-1]
    begins[:, ::longest] = True
    first, last = runs(begins.ravel())
    tile = tiles.ravel()[first]
    first, last, tile = first[tile != NOTHING], last[tile != NOTHING], tile[tile != NOTHING]
    row, left = np.divmod(first, width)
    right = left + last - first + 1

    shape = (left.astype(np.int64) * (width + 1) + right) * 256 + tile
    order = np.argsort(shape, kind="stable")
    row = row[order]
    top, bottom = runs(differs_from_previous(shape[order], row - np.arange(len(row)), row // longest))
    corners = np.zeros((len(top), 4, 3), np.float32)
    corners[:, :2, 0], corners[:, 2:, 0] = left[order[top], None], right[order[top], None]
    corners[:, ::3, 2], corners[:, 1:3, 2] = row[top, None], row[bottom, None] + 1
    return (corners + np.array([origin[0], 0, origin[1]], np.float32)) * np.float32(cell), tile[order[top]]
