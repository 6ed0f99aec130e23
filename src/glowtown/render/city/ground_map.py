"""The city from above, as a texture for lighting: how built-up it is, lamplight, roofs' height and windows' light."""

import math

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing.state import lanterns
from glowtown.city.model import DRESSING_CELLS, OUTWARD, Change, CityModel, FloorState, Opening
from glowtown.core.arrays import Bools, Bytes, Floats, Ints
from glowtown.core.jobs import Job, JobRunner, Pending, drain
from glowtown.gpu.device import Device, upload_texture

_FINEST_SIDE = 2048
_ROWS_AT_ONCE = 128
_LAMP_REACH_METRES = 10.0
_LAMPS_AT_ONCE = 200
_SHARE_LIT = 0.42
"""Of rooms, at night, as in city.glsl."""
_SPILL = 220, 130
"""For each texel out from a wall."""


class GroundMap:
    """It is blank until it is first wanted, since a plain picture by day has no use for it."""

    def __init__(self, device: Device, city: CityModel, jobs: JobRunner) -> None:
        self._device = device
        self._jobs = jobs
        self.texture = upload_texture(device, np.zeros((1, 1, 1, 4), np.uint8), "linear", clamp=True)
        self.use_city(city)

    def use_city(self, city: CityModel) -> None:
        """The last one's picture stays until this one's is painted."""
        self._city = city
        self._zoom = 2 if 2 * max(city.surface.shape) <= _FINEST_SIDE else 1
        self._painting: Pending[tuple[Bytes, Floats]] | None = None
        self._lamplight: Bytes | None = None
        self._state = city.floors.state.copy()
        self._floors_lost = city.floors_lost
        self._changes = len(city.changes)
        self._lamps: Floats = np.empty((0, 2))

    def update(self, wait: bool) -> None:
        if self._lamplight is not None:
            self._follow_collapses(self._lamplight)
            while self._changes < len(self._city.changes):
                self._changes += 1
                self._follow(self._city.changes[self._changes - 1], self._lamplight)
        elif self._city.surface.size:
            self._changes = self._changes if self._painting else len(self._city.changes)
            self._painting = self._painting or self._jobs.submit(self._paint_all())
            if wait or self._painting.done():
                pixels, self._lamps = self._painting.result()
                self._painting = None
                self._lamplight = pixels[..., 1].copy()
                self._device.destroy(self.texture)
                self.texture = upload_texture(self._device, pixels[None], "linear", clamp=True)

    def _follow_collapses(self, lamplight: Bytes) -> None:
        floors = self._city.floors
        if self._floors_lost == self._city.floors_lost:
            return
        before = np.pad(self._state, (0, len(floors) - len(self._state)))
        changed = np.flatnonzero((before == FloorState.STANDING) & (floors.state != FloorState.STANDING))
        self._state = floors.state.copy()
        self._floors_lost = self._city.floors_lost
        if len(changed):
            self._redo_rows(
                int(floors.y[changed].min()) - 2, int((floors.y + floors.height)[changed].max()) + 2, lamplight
            )

    def _follow(self, change: Change, lamplight: Bytes) -> None:
        city = self._city
        cell = city.level.cell_metres
        area = change.area.grown(1 + DRESSING_CELLS // 3 * (change.kind == "paint")).on_map(city.surface.shape)
        left, back, right, front = area.in_metres(cell)

        def are_inside(lamps: Floats) -> Bools:
            return np.asarray(((lamps >= (left, back)) & (lamps < (right, front))).all(axis=1))

        lamps = lanterns(city, area.grown(1).on_map(city.surface.shape))
        lamps, were_inside = lamps[are_inside(lamps)], are_inside(self._lamps)
        if change.kind != "paint" and len(lamps) == were_inside.sum():
            return
        self._lamps = np.concatenate([self._lamps[~were_inside], lamps])
        lit = area.grown(math.ceil(_LAMP_REACH_METRES / cell) + 1).on_map(city.surface.shape)
        lamplight[Area(*(part * self._zoom for part in lit)).window] = 0
        left, back, right, front = lit.grown(math.ceil(_LAMP_REACH_METRES / cell) + 1).in_metres(cell)
        drain(_add_lamplight(lamplight, self._lamps[are_inside(self._lamps)], cell / self._zoom))
        self._redo_rows(lit.y, lit.y + lit.height, lamplight)

    def _redo_rows(self, top: int, bottom: int, lamplight: Bytes) -> None:
        top = max(top, 0)
        pixels = self._paint_rows(top, min(bottom, len(self._city.surface)))
        pixels[..., 1] = lamplight[top * self._zoom :][: len(pixels)]
        self._device.write_texture(self.texture, pixels[None], top * self._zoom)

    def _paint_all(self) -> Job[tuple[Bytes, Floats]]:
        """With the places of the lamps."""
        city = self._city
        bands = []
        lamps = []
        for top in range(0, len(city.surface), _ROWS_AT_ONCE):
            bands.append(self._paint_rows(top, min(top + _ROWS_AT_ONCE, len(city.surface))))
            yield top / len(city.surface)
            lamps.append(lanterns(city, Area(0, top, city.surface.shape[1], _ROWS_AT_ONCE)))
            yield top / len(city.surface)
        pixels = np.concatenate(bands)
        light = np.zeros(pixels.shape[:2], np.uint8)
        yield from _add_lamplight(light, np.concatenate(lamps), city.level.cell_metres / self._zoom)
        pixels[..., 1] = light
        return pixels, np.concatenate(lamps)

    def _paint_rows(self, top: int, bottom: int) -> Bytes:
        city = self._city
        zoom = self._zoom
        # A stroke may come while this runs on another thread, so the lots are read before the tables that they name.
        lots = city.building_at[max(top - 1, 0) : bottom + 1].copy()
        floors = city.floors
        standing = np.bincount(floors.building[floors.state == 0], minlength=len(city.buildings) + 1)
        metres = np.minimum(city.level.base_of(standing), 255).astype(np.uint8)
        heights = np.pad(metres[lots], ((top == 0, 1), (1, 1)))
        heights = heights[: bottom - top + 2].repeat(zoom, axis=0).repeat(zoom, axis=1)
        built = (heights > 0).astype(np.uint8) * np.uint8(15)
        for _ in range(2):
            built = (built[:-2] + 2 * built[1:-1] + built[2:]).T
            heights = np.maximum(np.maximum(heights[:-2], heights[2:]), heights[1:-1]).T
        inner = np.s_[zoom - 1 : len(built) - zoom + 1, zoom - 1 : built.shape[1] - zoom + 1]
        pixels = np.zeros((*built[inner].shape, 4), np.uint8)
        pixels[..., 0], pixels[..., 2] = built[inner], heights[inner]
        pixels[..., 3] = _window_light(city, top, bottom, zoom)
        # What is at the edge is also what is read for all that lies beyond the map.
        pixels[:, [0, -1]] = pixels[[0] * (top == 0) + [-1] * (bottom == len(city.surface))] = 0
        return pixels


def _window_light(city: CityModel, top: int, bottom: int, zoom: int) -> Bytes:
    """For these rows of the map: what spills from the doors and the lit windows of ground floors."""
    first = max(top - 1, 0)
    pieces = city.ground_wall[first : bottom + 1].copy()
    y, x = np.nonzero(pieces >= 0)
    opening = city.walls.opening[pieces[y, x]]
    y += first
    is_lit = (opening == Opening.DOOR) | ((opening == Opening.WINDOW) & (_room_chance(x, y) < _SHARE_LIT))
    light = np.zeros(((bottom - top + 4) * zoom, (city.surface.shape[1] + 2) * zoom), np.uint8)
    texels = np.arange(zoom)
    for side, (dx, dy) in enumerate(OUTWARD.tolist()):
        faces = is_lit & (city.collision[y, x] >> side & 1 > 0)
        rows = ((y[faces] + dy - top + 2) * zoom)[:, None, None] + texels[:, None]
        columns = ((x[faces] + dx + 1) * zoom)[:, None, None] + texels
        fading = np.array(_SPILL[:zoom], np.uint8)[:: dx + dy]
        light[rows, columns] = np.maximum(light[rows, columns], fading if dx else fading[:, None])
    return light[2 * zoom : -2 * zoom, zoom:-zoom]


def _room_chance(x: Ints, z: Ints) -> Floats:
    """As `hash` in common.glsl gives it, for rooms on the ground."""
    mixed = x.astype(np.uint32) * np.uint32(1597334673) ^ z.astype(np.uint32) * np.uint32(2798796415)
    return np.asarray(((mixed ^ mixed >> 15) * np.uint32(2246822519) >> 8) / (1 << 24))


def _add_lamplight(light: Bytes, lamps: Floats, texel_metres: float) -> Job[None]:
    """`lamps` is (n, 2): x and z. Where pools overlap, the brighter counts."""
    reach = int(_LAMP_REACH_METRES / texel_metres) + 1
    steps = np.arange(-reach, reach + 1)
    for first in range(0, len(lamps), _LAMPS_AT_ONCE):
        x, z = lamps[first : first + _LAMPS_AT_ONCE].T[:, :, None, None] / texel_metres
        row = (z.astype(np.intp) + steps[:, None]).clip(1, max(light.shape[0] - 2, 1)) % light.shape[0]
        column = (x.astype(np.intp) + steps).clip(1, max(light.shape[1] - 2, 1)) % light.shape[1]
        squared = ((row + 0.5 - z) ** 2 + (column + 0.5 - x) ** 2) * (texel_metres / _LAMP_REACH_METRES) ** 2
        pool = np.maximum(1 - squared, 0) / (1 + 2.2 * squared) * 200
        flat = (row * light.shape[1] + column).ravel()
        np.maximum.at(light.reshape(-1), flat, pool.astype(np.uint8).ravel())
        yield 1.0
