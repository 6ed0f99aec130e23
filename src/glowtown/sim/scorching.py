"""Where fire marks the ground."""

import math

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3
from glowtown.level.legend import Paint
from glowtown.world.scorches import WIDEST_SCORCH_METRES, Scorch, with_scorch
from glowtown.world.world import World

_BURNT_SHARE = 0.75
"""Of a blast's radius."""
_SMALLEST_METRES = 0.4


def scorch_ground(city: CityModel, world: World, centre: Float3, radius: float) -> None:
    """Where a ball of fire meets the land. The mark stops short of any water, over which it would hang in the air."""
    x, y, z = centre
    if not city.cell_under(x, z):
        return
    fire = min(_BURNT_SHARE * radius, 1e6)
    reach = min(math.sqrt(max(fire * fire - y * y, 0)), WIDEST_SCORCH_METRES)
    cell = city.level.cell_metres
    area = Area.under(x - reach, z - reach, x + reach, z + reach, cell).on_map(city.surface.shape)
    rows, columns = np.nonzero(city.surface[area.window] == Paint.WATER)
    if len(rows):
        gaps = np.abs((np.array([columns + area.x, rows + area.y]) + 0.5) * cell - [[x], [z]]) - cell / 2
        reach = min(reach, gaps.max(axis=0).min().item())
    if reach >= _SMALLEST_METRES:
        world.scorches = with_scorch(world.scorches, Scorch(round(x, 2), round(z, 2), round(reach, 2)))


def wipe_scorches(city: CityModel, world: World, area: Area) -> None:
    """Those that reach into cells which have been painted afresh."""
    left, back, right, front = area.in_metres(city.level.cell_metres)
    world.scorches = tuple(
        mark
        for mark in world.scorches
        if max(left - mark.x, mark.x - right, back - mark.z, mark.z - front) >= mark.radius
    )
