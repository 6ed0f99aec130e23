"""Meshes and draws the stonework of ponds, with the city's textures."""

import numpy as np

from glowtown.city.tiles import Tile
from glowtown.core.arrays import Floats
from glowtown.gpu.device import BufferId, Device, Draw, TextureId, upload
from glowtown.mesh.pose import box_of
from glowtown.mesh.quads import Quads, join, make_quads, quad_indices
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.chunk_buffer import CITY_VERTEX
from glowtown.render.passes import Pass
from glowtown.world.ponds import BED_METRES, FREEBOARD_METRES, RIM_METRES, Basin

SIDES = 40
_TILE_METRES = 4.0
_COPING_METRES = 0.14


def circle() -> Floats:
    """(SIDES + 1, 2): x and z round a unit circle, anticlockwise from above, and back to the start."""
    angles = np.arange(SIDES + 1) % SIDES * (2 * np.pi / SIDES)
    return np.stack([np.sin(angles), np.cos(angles)], axis=1)


class Basins:
    def __init__(self, device: Device, filled: bool) -> None:
        """`filled` ones have a plain surface of their own."""
        self._device = device
        self._filled = filled
        self._ponds: tuple[Basin, ...] = ()
        self._meshes: dict[Basin, tuple[BufferId, Floats]] = {}
        self._indices: BufferId | None = None
        self._count = 0
        self._boxes = np.empty((0, 2, 3))

    def update(self, ponds: tuple[Basin, ...]) -> None:
        if ponds == self._ponds:
            return
        for gone in self._meshes.keys() - ponds:
            self._device.destroy(self._meshes.pop(gone)[0])
        for pond in ponds:
            if pond not in self._meshes:
                quads = _mesh(pond, self._filled)
                self._meshes[pond] = upload(self._device, "vertices", quads), box_of(quads["position"].reshape(-1, 3))
                self._count = 6 * len(quads)
                self._indices = self._indices or upload(self._device, "indices", quad_indices(len(quads)))
        self._ponds = ponds
        self._boxes = np.reshape([self._meshes[pond][1] for pond in ponds], (-1, 2, 3))

    def draws(self, drawing: Pass, tiles: TextureId) -> list[Draw]:
        if not self._ponds:
            return []
        pipeline = drawing.pipeline("city", CITY_VERTEX)
        return [
            Draw(pipeline, self._meshes[self._ponds[index]][0], self._count, self._indices, textures=(tiles,))
            for index in np.flatnonzero(visible_boxes(drawing.matrix, self._boxes)).tolist()
        ]


def _mesh(pond: Basin, filled: bool) -> Quads:
    inner = pond.radius
    outer = pond.radius + RIM_METRES
    top = pond.depth + FREEBOARD_METRES
    under = top - _COPING_METRES
    coping = (outer - 0.08, under), (outer, under), (outer, top - 0.04), (outer - 0.05, top), (inner + 0.05, top)
    floor = pond.depth if filled else BED_METRES
    floor_tile, floor_tint = (Tile.WATER, 255) if filled else (Tile.PAVING, (170, 215, 220))
    outside = _turned(pond, Tile.QUAY, 255, (0, 0), (outer - 0.08, 0), coping[0])
    rim = _turned(pond, Tile.TRIM, (250, 244, 232), *coping, (inner, top - 0.04), (inner, under))
    inside = _turned(pond, Tile.QUAY, (215, 228, 220), (inner, under), (inner, floor))
    return join([outside, rim, inside, _turned(pond, floor_tile, floor_tint, (inner, floor), (0, floor))])


def _turned(pond: Basin, tile: Tile, tint: int | tuple[int, ...], *profile: tuple[float, float]) -> Quads:
    """Sweeps a line of (radius, height) round the pond. It faces to its right, as seen with the middle on the left."""
    radius, height = np.array(profile).T[..., None]
    x, z = circle().T
    repeats = max(round(2 * np.pi * pond.radius / _TILE_METRES), 1)
    round_uv = np.arange(SIDES + 1) * repeats / SIDES, -height / _TILE_METRES
    grid = np.stack(np.broadcast_arrays(radius * x, height, radius * z, *round_uv), axis=-1)
    corners = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2).reshape(-1, 4, 5)
    level = (corners[:, 0, 1] == corners[:, 2, 1])[:, None, None]
    uv = np.where(level, corners[..., 0:3:2] / _TILE_METRES, corners[..., 3:])
    return make_quads(corners[..., :3] + pond.position, uv, tile, tint)
