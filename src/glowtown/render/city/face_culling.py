"""Culls a chunk's quads one by one on the CPU, and sorts the rest into runs that each take the cheapest shader.

A software renderer pays for every triangle that it is handed, and again for each pixel that a nearer one covers later.
So back faces, details under a pixel wide and whatever the skyline hides are left out, and the rest go front to back.
A choice holds for any direction of view and for some way round the eye, so most frames make none.
"""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Bools, Bytes, Float3, Floats, Ints
from glowtown.gpu.device import Device, GrowingBuffer
from glowtown.mesh.quads import Quads, indices_of
from glowtown.render.city.meshes import Chunk
from glowtown.render.city.skyline import Skyline

_LEAST_SLACK_METRES = 2.0
_SLACK_SHARE = 0.06
_DOOR_PIXELS = 2.0
"""To the metre. With fewer, nobody can see in through a door."""
_TRIM_METRES = 0.5, 1.0
"""Kerbs, frames, parapets and lane lines are left out once they are under a pixel wide. These bound that width."""
_PLAIN_PIXELS = 5.0
"""To the cell. With fewer, a texture other than a facade's looks like its mean colour."""
_WRAP = 0.18  # as in lit.glsl, a point light reaches this far round the back

_PLAIN, _LIT, _HIDDEN = range(1, 4)


@dataclass(frozen=True, eq=False)
class VisibleFaces:
    eye: Float3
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


def cull_faces(faces: Quads, eye: Float3, detail: Detail | None, is_ground: bool, is_whole: bool) -> VisibleFaces:
    """A chunk of buildings `is_whole` while only doors show their insides."""
    low, high = (np.ascontiguousarray(faces[name].T) for name in ("low", "high"))
    facing = np.ascontiguousarray(faces["facing"].T)
    tile = faces["tile"]
    middle = (low + high) / 2
    half = (high - low) / 2
    normal = facing[:3] / np.float32(127)
    way = np.array(eye, np.float32)[:, None] - middle
    gap = np.maximum(np.abs(way) - half, 0)
    distance = np.sqrt((gap * gap).sum(axis=0))
    height = (way * normal).sum(axis=0)
    keep = facing[:3].any(axis=0)
    indoors = facing[3] == 0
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
    return VisibleFaces(eye, slack, quads, is_plain[quads], indoors[quads], *shapes)


class ChunkIndices:
    def __init__(self, device: Device, chunk: Chunk) -> None:
        self._device = device
        self._chunk = chunk
        self.buffer = GrowingBuffer(device, "indices")
        self.runs: list[tuple[int, int, bool, bool]] = []
        """The first index, how many there are, and whether those quads are plain, and lit by point lights."""
        self._choice: VisibleFaces | None = None
        self._chosen_for: tuple[int, Detail | None] | None = None
        self._skyline: Skyline | None = None
        self._kinds: Bytes = np.empty(0, np.uint8)
        self._sent: Bytes | None = None

    def update(self, eye: Float3, detail: Detail | None, skyline: Skyline | None, lights: Floats | None) -> None:
        chunk = self._chunk
        choice = self._choice
        wanted = (chunk.quads.revision, detail)
        if not choice or self._chosen_for != wanted or math.dist(eye, choice.eye) > choice.slack:
            faces = chunk.quads.faces[: chunk.quads.end]
            choice = cull_faces(faces, eye, detail, is_ground=not len(chunk.floors), is_whole=not chunk.quads.revision)
            self._sent = None
        if choice is not self._choice or skyline is not self._skyline:
            self._choice = choice
            self._chosen_for = wanted
            self._skyline = skyline
            self._kinds = choice.is_plain.astype(np.uint8)
            if skyline:
                self._kinds[skyline.hides(choice.middle, choice.half, choice.indoors)] = _HIDDEN
        kinds = self._kinds if lights is None else np.maximum(self._kinds, choice.are_lit(lights) * np.uint8(_LIT))
        if self._sent is None or not (kinds is self._sent or np.array_equal(kinds, self._sent)):
            self._send(choice.quads, kinds)
        self._sent = kinds

    def _send(self, quads: Ints, kinds: Bytes) -> None:
        counts = np.bincount(kinds)[:_HIDDEN].tolist()
        indices = indices_of(quads[np.argsort(kinds, kind="stable")[: sum(counts)]])
        if self._device.first_vertex_provokes:  # a hill's corners differ, so FACETED must light it by the same one
            indices = np.roll(indices.reshape(-1, 3), 1, axis=1)
        self.buffer.write(indices)
        self.runs = [
            (6 * sum(counts[:kind]), 6 * n, kind == _PLAIN, kind == _LIT) for kind, n in enumerate(counts) if n
        ]
