"""Shadow mapping: where the sun's depth picture is taken from, and the plain blocks that stand in for buildings."""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.city.model import CityModel, FloorState
from glowtown.city.roofs import roof_slopes
from glowtown.core.arrays import Float3, Floats, float3
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.render.camera.frustum import PassCache
from glowtown.render.camera.view import View
from glowtown.render.instances import Instances
from glowtown.render.passes import Pass

_STREET_REACH_METRES = 90.0
_TALLEST_METRES = 600.0
_SIZE_STEP = 1.2
VERTEX: Layout = (("float", 3),)
BLOCK: Layout = (("float", 4), ("float", 4))


@dataclass(frozen=True, eq=False)
class SunView:
    matrix: Floats
    texel_metres: float


def ground_in_view(view: View, map_metres: tuple[float, ...]) -> tuple[Float3, float]:
    """The middle and the radius of a ball round as much of it as has shadows."""
    x, y, z = view.eye
    altitude = max(view.eye[1], 1.0)
    nearby = _STREET_REACH_METRES if any(map_metres) else max(2.5 * math.dist(view.eye, view.target), 25)
    points = []
    for i, j, k in (view.ray(across, up) for across in (-1, 1) for up in (-1, 1)):
        far = min(altitude / max(-j, 1e-9), nearby + 3 * altitude)
        points += [(x + i * metres, y + j * metres, z + k * metres) for metres in (far, 0.7 * far * (altitude > 30))]
    x, y, z = middle = [sum(column) / len(points) for column in zip(*points, strict=True)]
    radius = max(math.dist(point, middle) for point in points)
    if any(map_metres) and radius > (whole := math.hypot(*map_metres) / 2 + 20):
        x, y, z = map_metres[0] / 2, 0, map_metres[1] / 2
        radius = whole
    return (x, y, z), max(radius, 4)


def sun_view(middle: Float3, radius: float, to_light: Floats, side: int) -> SunView:
    """Round a ball. It moves by whole texels and grows by steps, so that edges never crawl."""
    x, y, z = middle
    radius = _SIZE_STEP ** math.ceil(math.log(radius, _SIZE_STEP))
    axes = View(float3(to_light), (0, 0, 0)).directions
    texel = 2 * radius / side
    rows = [
        (i / reach, j / reach, k / reach, -round((i * x + j * y + k * z) / texel) * texel / reach)
        for (i, j, k), reach in zip(axes, (radius, radius, radius + _TALLEST_METRES), strict=True)
    ]
    return SunView(np.array([*rows, (0.0, 0.0, 0.0, 1.0)]), texel)


class BuildingBlocks:
    """They are far cheaper than the real faces, and are whole even where those are cut away or left out.

    Only the faces that turn from the sun are drawn, so a building can never shade its own sunny side.
    """

    def __init__(self, device: Device, city: CityModel) -> None:
        self._city = city
        self._instances = Instances(device, _inside_out_block())
        self._built_for: object = None
        self._draws = PassCache[list[Draw]]()
        self._rows: Floats = np.empty((0, 8))
        self._boxes: Floats = np.empty((0, 2, 3))

    def draws(self, shadow: Pass) -> list[Draw]:
        return self._draws.get(shadow.name, (shadow.frustum, self._state), lambda: self._choose(shadow))

    @property
    def _state(self) -> object:
        return self._city.floors_lost, len(self._city.strokes)

    def _choose(self, shadow: Pass) -> list[Draw]:
        if self._built_for != self._state:
            self._built_for = self._state
            self._rows = _blocks(self._city)
            self._boxes = self._rows[:, [[0, 4, 1], [2, 6, 3]]]
        rows = self._rows[shadow.frustum.may_see(self._boxes)]
        return self._instances.draws(shadow.name, rows, shadow.pipeline("blocks", VERTEX, BLOCK))


def _blocks(city: CityModel) -> Floats:
    """For each stack of like floors: its outline, the heights of its foot, eaves and ridge, and its roof's inset."""
    table = city.floors
    cell = city.level.cell_metres
    floors = np.flatnonzero(table.state == FloorState.STANDING)
    lowest, top = table.stacks(floors)
    inset, rise = roof_slopes(city, top)
    x, z = table.x[top] * cell, table.y[top] * cell
    eaves = city.level.base_of(table.storey[top] + 1)
    outline = x, z, x + table.width[top] * cell, z + table.height[top] * cell
    foot = city.level.base_of(table.storey[lowest]) - 0.5
    return np.stack([*outline, foot, eaves, eaves + rise, inset], axis=1).astype("f4")


def _inside_out_block() -> Floats:
    ring = [(0, 0), (1, 0), (1, 1), (0, 1)]
    quads = [[(x, 0, z) for x, z in ring[::-1]]]
    for level in (0, 1):
        for (x, z), (i, k) in zip(ring, ring[1:] + ring[:1], strict=True):
            quads.append([(x, level, z), (i, level, k), (i, level + 1, k), (x, level + 1, z)])
    return np.array(quads, np.float32)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
