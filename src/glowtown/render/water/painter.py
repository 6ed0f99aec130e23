"""Draws water that is seen through and that reflects, by the two-pass planar method of GPU Gems 2, chapter 19.

The scene is drawn once from the camera's image under the water, for the reflection, and a copy of the main picture
serves for refraction. The water's shader reads both, shifted by ripples.
"""

import itertools
import math
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry.bed import water_beyond, wet_cells
from glowtown.city.geometry.beyond import SOURCE_CELLS
from glowtown.city.geometry.ground import NOTHING, WATER_LEVEL, rectangles
from glowtown.city.model import CityModel
from glowtown.city.surface import WIDEST_BRIDGE
from glowtown.core.arrays import Bools, Bytes, Floats
from glowtown.core.jobs import Job, JobRunner
from glowtown.gpu.device import Device, Draw, TextureId, Textures, upload_texture
from glowtown.level.legend import Paint
from glowtown.render.camera.frustum import PassCache
from glowtown.render.camera.view import View
from glowtown.render.instances import CORNER, UNIT_SQUARE, Instances
from glowtown.render.noise import ripple_texture
from glowtown.render.passes import Pass
from glowtown.render.quality import Quality
from glowtown.render.water.basins import circle
from glowtown.world.ponds import Basin

# Ripples shift what is looked up, so a little of what is under the water is kept. Things would hover otherwise.
CLIP_MARGIN_METRES = 0.12
_RIPPLE_REACH = 0.05

Window = tuple[float, float, float, float]
"""Left, bottom, right and top, in a picture that runs from -1 to 1."""

_LONGEST_CELLS = 16
_MOST_MIRRORS = 2
_LEAST_SHARE_MIRRORED = 0.002
_LEAST_EYE_METRES = 1e-3  # above the water


@dataclass(frozen=True, eq=False)
class Mirror:
    """It sees the reflection upside down, so faces keep their winding."""

    view: View
    matrix: Floats
    """Its near plane lies just under the water, which clips every kind of geometry at no cost to any shader."""
    window: Window
    """The part of its picture that the water can show."""

    @staticmethod
    def of(view: View, height: float, water: Window) -> "Mirror":
        x, y, z = view.eye
        i, j, k = view.target
        image = View((x, 2 * height - y, z), (i, 2 * height - j, k), view.lens)
        matrix = image.matrix(1, 2)
        lowest = height - min(CLIP_MARGIN_METRES, (y - height) / 2)
        # No ray climbs faster than this, so nothing is ever beyond the far plane.
        scale = 2 / math.hypot(1, view.lens.across, view.lens.up)
        matrix[2] = (0, scale, 0, -lowest * scale) - matrix[3]
        left, bottom, right, top = water
        reach = _RIPPLE_REACH
        return Mirror(image, matrix, _inside_picture(left - reach, -top - reach, right + reach, -bottom + reach))

    def narrowed(self) -> Floats:
        """The matrix of the window alone, to cull with."""
        left, bottom, right, top = self.window
        across = 2 / (right - left), 0, 0, (left + right) / (left - right)
        up = 0, 2 / (top - bottom), 0, (bottom + top) / (bottom - top)
        return np.asarray(np.array([across, up, (0, 0, 1, 0), (0, 0, 0, 1)], float) @ self.matrix)

    def scissor(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        left, bottom, right, top = ((edge + 1) / 2 * side for edge, side in zip(self.window, size * 2, strict=True))
        return int(left), int(bottom), math.ceil(right) - int(left), math.ceil(top) - int(bottom)


def with_mirrored(view_rays: Floats) -> Floats:
    """A fixed camera's image sees undersides that the camera can't."""
    return np.concatenate([view_rays, view_rays * np.array([1, -1, 1])])


def corners_of(boxes: Floats) -> Floats:
    """Of (n, 2, 3) level rectangles, as columns for a matrix."""
    corners = np.concatenate([boxes, np.where([True, True, False], boxes, boxes[:, ::-1])]).reshape(-1, 3)
    return np.vstack([corners.T, np.ones(len(corners))])


def window_of(matrix: Floats, corners: Floats) -> Window:
    """Round level `corners` below the camera. What reaches behind it leaves by the foot of the picture."""
    clip = matrix @ corners
    if clip[3].min() > 1e-3:
        places = clip[:2] / clip[3]
        return _inside_picture(*places.min(axis=1).tolist(), *places.max(axis=1).tolist())
    _, y, _, w = clip[:, clip[3] > 1e-3]
    return _inside_picture(-1, -1, 1, float((y / w).max(initial=-1)))


def _inside_picture(*edges: float) -> Window:
    left, bottom, right, top = (min(max(edge, -1.0), 1.0) for edge in edges)
    return left, bottom, right, top


@dataclass(frozen=True, eq=False)
class _Level:
    """Surfaces that are drawn together, each as a (2, 3) level box. As float32, they are sent only once."""

    rivers: Floats
    ponds: Floats
    corners: Floats | None
    """If they lie at one `height`, and are worth measuring for a mirror."""
    height: float


@dataclass(frozen=True, eq=False)
class WaterBatch:
    levels: list[_Level]
    textures: Textures
    """Its mirror, if it has one."""


class Water:
    def __init__(self, device: Device, city: CityModel, jobs: JobRunner, quality: Quality) -> None:
        self._device = device
        self._quality = quality
        self._rivers: Floats = np.empty((0, 2, 3))
        self._ponds: Floats = np.empty((0, 2, 3))
        self._basins: tuple[Basin, ...] = ()
        self._ripples: TextureId | None = None
        self._jobs = jobs
        self.use_city(city)
        rim = circle() / 2 + 0.5
        disc = np.stack([np.full_like(rim[1:], 0.5), rim[:-1], rim[1:]], axis=1).reshape(-1, 2).astype(np.float32)
        self._squares = Instances(device, UNIT_SQUARE[::-1].copy())
        self._discs = Instances(device, disc)

    def use_city(self, city: CityModel) -> None:
        self._city = city
        self._changes = len(city.changes)
        wanted = self._quality.per_pixel_lighting and (city.surface == Paint.WATER).any()
        self._finding = self._jobs.submit(_find_rivers(city)) if wanted else None
        self._use(self._rivers if wanted else self._rivers[:0], self._ponds)

    def update(self, ponds: tuple[Basin, ...], wait: bool) -> None:
        changes = self._city.changes[self._changes :]
        self._changes += len(changes)
        for area, kind in changes if self._quality.per_pixel_lighting else ():
            if kind == "paint":
                self._repaint(area)
        if self._finding and (wait or self._finding.done()):
            rivers, ripples = self._finding.result()
            self._finding = None
            self._use(rivers, self._ponds)
            self._ripples = self._ripples or upload_texture(self._device, ripples, self._quality.filter)
        if self._quality.per_pixel_lighting and ponds != self._basins:
            self._basins = ponds
            self._use(self._rivers, np.reshape([_surface_of(pond) for pond in ponds], (-1, 2, 3)))
            self._ripples = self._ripples or upload_texture(self._device, ripple_texture(), self._quality.filter)

    def _repaint(self, area: Area) -> None:
        """No rectangle of a river crosses a multiple of `_LONGEST_CELLS`, so whole squares of them can be replaced."""
        city = self._city
        cell = city.level.cell_metres
        near = area.grown(SOURCE_CELLS)
        if self._finding or not self._ripples or near.on_map(city.surface.shape) != near:
            if self._finding or len(self._rivers) or (city.surface[area.window] == Paint.WATER).any():
                self.use_city(city)
            return
        squares = reduce(Area.joined, area.grown(WIDEST_BRIDGE).squares(_LONGEST_CELLS)).on_map(city.surface.shape)
        around = squares.grown(_LONGEST_CELLS).on_map(city.surface.shape)
        wet = wet_cells(replace(city, surface=city.surface[around.window]))
        boxes = _boxes_of(wet, cell, (around.x, around.y))
        left, back, right, front = squares.in_metres(cell)
        middles = (each.mean(axis=1)[:, ::2] for each in (self._rivers, boxes))
        old, new = (((at > (left, back)) & (at < (right, front))).all(axis=1) for at in middles)
        self._use(np.concatenate([self._rivers[~old], boxes[new]]), self._ponds)

    def in_view(self, main: Pass, reflect: Callable[[str, Mirror], TextureId]) -> list[WaterBatch]:
        """Before the scene. The most prominent levels have mirrors, which `reflect` draws in a pass of that name."""
        if not (len(self._rivers) or len(self._ponds)):
            return []
        inputs = main.frustum, bisect(self._heights, main.view.eye[1] - _LEAST_EYE_METRES)
        nearby = self._in_view.get(main.name, inputs, lambda: _levels_near_view(main, self._rivers, self._ponds))
        plain: list[_Level] = []
        batches: list[WaterBatch] = []
        for share, window, level in _by_prominence(main, nearby):
            if self._quality.reflections and share > _LEAST_SHARE_MIRRORED and len(batches) < _MOST_MIRRORS:
                picture = reflect(f"mirror {len(batches)}", Mirror.of(main.view, level.height, window))
                batches.append(WaterBatch([level], {"mirror": picture}))
            else:
                plain.append(level)
        return [*batches, WaterBatch(plain, {})] if plain else batches

    def passes(self, batches: list[WaterBatch], main: Pass, after: list[Draw]) -> Iterator[tuple[Textures, list[Draw]]]:
        """Each batch's own textures, and its draws. What comes `after` the water shares its last pass."""
        assert self._ripples
        numbers = map(str, itertools.count())
        for batch in batches:
            pipeline = main.pipeline("water", CORNER, (("float", 3),) * 2, *["MIRRORED"] * bool(batch.textures))
            draws = []
            for level, name in zip(batch.levels, numbers, strict=False):
                draws += self._squares.draws(name, level.rivers, pipeline, self._ripples)
                draws += self._discs.draws(name, level.ponds, pipeline, self._ripples)
            yield batch.textures, draws + after * (batch is batches[-1])

    def _use(self, rivers: Floats, ponds: Floats) -> None:
        self._rivers = rivers
        self._ponds = ponds
        self._in_view = PassCache[list[_Level]]()
        self._heights = sorted({*rivers[:1, 0, 1].tolist(), *ponds[:, 0, 1].tolist()})


def _levels_near_view(main: Pass, rivers: Floats, ponds: Floats) -> list[_Level]:
    highest = main.view.eye[1] - _LEAST_EYE_METRES
    levels = []
    rivers, ponds = (boxes[main.frustum.may_see(boxes) & (boxes[:, 0, 1] <= highest)] for boxes in (rivers, ponds))
    # Of many ponds, only those that look largest are worth measuring.
    distances = np.abs(ponds.mean(axis=1) - main.view.eye).sum(axis=1)
    largest = ponds[np.argsort(distances / (ponds[:, 1, 0] - ponds[:, 0, 0]))[: 2 * _MOST_MIRRORS]]
    for height in sorted({*rivers[:1, 0, 1].tolist(), *largest[:, 0, 1].tolist()}):
        river = rivers[:, 0, 1] == height
        pond = ponds[:, 0, 1] == height
        corners = corners_of(np.concatenate([rivers[river], ponds[pond]]))
        levels.append(_Level(rivers[river].astype(np.float32), ponds[pond].astype(np.float32), corners, height))
        rivers = rivers[~river]
        ponds = ponds[~pond]
    return [*levels, _Level(rivers.astype(np.float32), ponds.astype(np.float32), None, 0)] if len(ponds) else levels


def _by_prominence(main: Pass, levels: list[_Level]) -> list[tuple[float, Window, _Level]]:
    """Those in the picture, with the share and the part of it that each spans."""
    found = []
    for level in levels:
        if level.corners is None:
            found.append((0.0, (-1.0, -1.0, 1.0, 1.0), level))
            continue
        left, bottom, right, top = window = window_of(main.matrix, level.corners)
        if share := (right - left) * (top - bottom) / 4:
            found.append((share, window, level))
    return sorted(found, key=lambda each: -each[0])


def _surface_of(pond: Basin) -> Floats:
    """A little wider than the basin, so that its edge is inside the wall."""
    x, _, z = pond.position
    reach = pond.radius + 0.05
    return np.array([(x + way * reach, pond.water_height, z + way * reach) for way in (-1, 1)])


def _find_rivers(city: CityModel) -> Job[tuple[Floats, Bytes]]:
    wet = wet_cells(city)
    inside = _boxes_of(wet, city.level.cell_metres, (0, 0))
    yield 0.5
    return np.concatenate([inside, water_beyond(city)]), ripple_texture()


def _boxes_of(wet: Bools, cell: float, origin: tuple[int, int]) -> Floats:
    corners, _ = rectangles(np.where(wet, np.uint8(0), np.uint8(NOTHING)), cell, _LONGEST_CELLS, origin)
    return np.asarray(corners[:, ::2] + np.array([0, WATER_LEVEL, 0]))
