"""Finds the buildings that hide a camera's subject, which are then drawn as an open ground floor."""

import math

import numpy as np

from glowtown.city.model import CityModel, FloorState
from glowtown.render.camera.view import View

_STEP_METRES = 1.0
_LOWEST_METRES = 2.8  # what is lower than this is left standing anyway
_FURTHEST_METRES = 400.0
# The line of sight, and four round it that spread with distance: a tower is cut sooner than a cottage.
_SPREAD = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)]).T[:, None, :, None]
_WIDENING = 0.14
_SLACKS_METRES = np.array([0, 1.5])  # for any building, and for one that is cut already


def buildings_in_the_way(city: CityModel, view: View, already: frozenset[int]) -> frozenset[int]:
    """Those `already` cut stay so a little longer, so that walking along an edge doesn't make them flicker."""
    if view.subject is None or not view.cuts_away:
        return frozenset()
    feet = np.array(view.subject)
    sight = view.eye - feet
    length = math.hypot(*sight.tolist())
    distance = np.arange(0, min(length, _FURTHEST_METRES), _STEP_METRES)
    points = feet[:, None] + (sight / length)[:, None] * distance
    # Under a roof, the first point counts too, however low it is.
    points = points[:, (points[1] > _LOWEST_METRES) | (distance == 0)]
    radii = np.maximum(points[1] - _LOWEST_METRES, 0) * _WIDENING + _SLACKS_METRES[:, None, None]
    x, z = np.floor((points[::2, None, None] + radii * _SPREAD) / city.level.cell_metres).astype(np.intp)
    height, width = city.building_at.shape
    slack, _, step = on_map = np.nonzero((x >= 0) & (x < width) & (z >= 0) & (z < height))
    building = city.building_at[z[on_map], x[on_map]]
    built = np.flatnonzero(building >= 0)
    building = building[built]
    slack = slack[built]
    level = points[1, step[built]]
    stands = city.floors.state[city.buildings.first_floor[building]] == FloorState.STANDING
    hides = stands & (level < city.level.base_of(city.buildings.floor_count[building]) + _SLACKS_METRES[slack])
    return frozenset(building[hides & (slack == 0)].tolist()) | already.intersection(building[hides].tolist())
