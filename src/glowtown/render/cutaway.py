"""Finds the buildings that hide a camera's subject, which are then drawn as an open ground floor."""

import numpy as np

from glowtown.city.model import CityModel
from glowtown.city.tables import FloorState
from glowtown.render.view import View

_STEP_METRES = 1.0
_LOWEST_METRES = 2.8  # what is lower than this is left standing anyway
_FURTHEST_METRES = 400.0
# The line of sight, and four round it that spread with distance: a tower is cut sooner than a cottage.
_SPREAD = np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
_WIDENING = 0.14
_SLACK_METRES = 1.5


def buildings_in_the_way(city: CityModel, view: View, already: frozenset[int]) -> frozenset[int]:
    """Those `already` cut stay so a little longer, so that walking along an edge doesn't make them flicker."""
    if view.subject is None:
        return frozenset()
    return _touched(city, view, 0) | (already and already & _touched(city, view, _SLACK_METRES))


def _touched(city: CityModel, view: View, slack: float) -> frozenset[int]:
    feet = np.array(view.subject)
    sight = view.eye - feet
    length = float(np.sqrt(sight @ sight))
    distance = np.arange(0, min(length, _FURTHEST_METRES), _STEP_METRES)[:, None]
    points = feet + sight / length * distance
    radius = np.maximum(points[:, 1:2] - _LOWEST_METRES, 0) * _WIDENING + slack
    x, z = ((points[:, 2 * axis, None] + radius * _SPREAD[:, axis]) // city.level.cell_metres for axis in (0, 1))
    height, width = city.building_at.shape
    # Under a roof, the first point counts too, however low it is.
    counts = (x >= 0) & (x < width) & (z >= 0) & (z < height) & ((points[:, 1:2] > _LOWEST_METRES) | (distance == 0))
    building = city.building_at[z[counts].astype(np.intp), x[counts].astype(np.intp)]
    level = np.broadcast_to(points[:, 1:2], x.shape)[counts][building >= 0]
    building = building[building >= 0]
    stands = city.floors.state[city.buildings.first_floor[building]] == FloorState.STANDING
    hides = level < city.buildings.floor_count[building] * city.level.floor_metres + slack
    return frozenset(building[stands & hides].tolist())
