"""Chooses which of a chunk's quads are worth drawing from one place, and in what order.

A software renderer pays for every triangle that it is handed, and again for each pixel that a nearer one covers later.
A choice holds for any direction of view and for some way round the eye, so most frames make none.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Bools, Floats, Ints, Vec3
from glowtown.mesh.quads import Quads

FACE = np.dtype(
    [("low", np.float32, 3), ("high", np.float32, 3), ("facing", np.int8, 4), ("tile", np.uint8)], align=True
)
"""All that is remembered of a quad: its box, its normal and whether it is outdoors, and its texture."""

_LEAST_SLACK_METRES, _SLACK_SHARE = 2.0, 0.06
_DOOR_PIXELS = 2.0
"""To the metre. With fewer, nobody can see in through a door."""
_TRIM_METRES = 0.5, 1.0
"""Kerbs, frames, parapets and lane lines are left out once they are under a pixel wide. These bound that width."""
_PLAIN_PIXELS = 5.0
"""To the cell. With fewer, a texture other than a facade's looks like its mean colour."""
_WRAP = 0.18  # as in lit.glsl, a point light reaches this far round the back


def faces_of(quads: Quads) -> Quads:
    faces, corners = np.empty(len(quads), FACE), np.ascontiguousarray(quads["position"].transpose(1, 2, 0))
    faces["low"], faces["high"] = corners.min(axis=0).T, corners.max(axis=0).T
    first = quads[:, 0]
    faces["facing"][:, :3], faces["facing"][:, 3], faces["tile"] = first["normal"], first["sunlit"], first["tile"]
    return faces


@dataclass(frozen=True, eq=False)
class Choice:
    eye: Vec3
    slack: float
    """How far the eye may move before it must be made again."""
    quads: Ints
    is_plain: Bools
    indoors: Bools
    middle: Floats
    """(3, n), as are the next two."""
    half: Floats
    normal: Floats

    def are_lit(self, lights: Floats) -> Bools:
        """Which of them any of these (n, 7) point lights may reach."""
        reach = lights[:, 3:4]
        way = lights[:, :3, None] - self.middle
        gap = np.maximum(np.abs(way) - self.half, 0)
        in_front = (way * self.normal + self.half * np.abs(self.normal)).sum(axis=1) > -_WRAP * reach
        return np.asarray((in_front & ((gap * gap).sum(axis=1) < reach * reach)).any(axis=0))


@dataclass(frozen=True)
class Detail:
    """With this, what is too small to see is left out as well."""

    pixels: float
    """As a pass has them."""
    cell_metres: float


def choose(faces: Quads, eye: Vec3, detail: Detail | None, is_ground: bool, is_whole: bool) -> Choice:
    """A chunk of buildings `is_whole` while only doors show their insides."""
    low, high = (np.ascontiguousarray(faces[name].T) for name in ("low", "high"))
    facing, tile = np.ascontiguousarray(faces["facing"].T), faces["tile"]
    middle, half, normal = (low + high) / 2, (high - low) / 2, facing[:3] / np.float32(127)
    way = np.array(eye, np.float32)[:, None] - middle
    gap = np.maximum(np.abs(way) - half, 0)
    distance, height = np.sqrt((gap * gap).sum(axis=0)), (way * normal).sum(axis=0)
    keep, indoors = facing[:3].any(axis=0), facing[3] == 0
    slack = max(_SLACK_SHARE * float(distance[keep].min(initial=1e4)), _LEAST_SLACK_METRES)
    # Only a quad that lies along the axes is sure to be flat.
    is_square = half.min(axis=0) == 0
    keep &= (height > -slack) | ~is_square
    is_plain = np.zeros(len(faces), bool)
    if detail:
        nearest = np.maximum(distance - slack, 0.01)
        pixels = detail.pixels / nearest
        width = 2 * (half.sum(axis=0) - half.max(axis=0) - half.min(axis=0)) * (tile != Tile.LANE_LINE)
        is_trim = ((tile == Tile.TRIM) | (tile == Tile.LANE_LINE)) & (width < _TRIM_METRES[1])
        keep &= ~is_trim | (pixels * np.maximum(width, _TRIM_METRES[0]) > 1)
        keep &= ~(indoors & is_whole) | (pixels > _DOOR_PIXELS)
        slant = np.where(is_square, np.minimum((height + slack) / nearest, 1), 1)
        is_plain = (tile < FIRST_FACADE_TILE) & (pixels * slant * detail.cell_metres < _PLAIN_PIXELS)
    quads = np.flatnonzero(keep)
    # Paint comes before the road under it, and rooms after the walls and roofs that all but hide them.
    order = -high[1] if is_ground else np.where(indoors, 1.5 * distance + 3, distance)
    quads = quads[np.argsort(order[quads], kind="stable")]
    shapes = (rows.take(quads, axis=1) for rows in (middle, half, normal))
    return Choice(eye, slack, quads, is_plain[quads], indoors[quads], *shapes)
