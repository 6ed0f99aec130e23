"""Finds the small things that buildings hide, so that a software renderer's few triangles go on those that show."""

import math

import numpy as np

from glowtown.city.model import DOOR_WIDTH, CityModel, Opening
from glowtown.city.rays import Cut
from glowtown.core.arrays import Float3, Floats
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.city.skyline import SLACK_METRES, Skyline

_HIGHEST_HIDDEN_FROM_METRES = 8.0  # from higher up, too little is hidden to be worth finding
_FURNITURE_METRES = 1.2  # the radius of the largest
_GLIMPSED = 0.2


class Skylines:
    """Keeps one for as long as it holds good."""

    def __init__(self, meshes: CityMeshes) -> None:
        self._meshes = meshes
        self._skyline: Skyline | None = None
        self._made_for: object = None

    def seen_from(self, eye: Float3) -> Skyline | None:
        city = self._meshes.city
        if not 0 < eye[1] < _HIGHEST_HIDDEN_FROM_METRES:
            return None
        cell = city.cell_under(eye[0], eye[2])
        state = (
            city.revision,
            self._meshes.kit_built.union(self._meshes.cut, [city.building_at.item(cell)] if cell else []),
        )
        if not self._skyline or self._made_for != state or math.dist(eye, self._skyline.eye) > SLACK_METRES:
            self._skyline = Skyline(city, eye, state[1])
            self._made_for = state
        return self._skyline


def prominence_indoors(city: CityModel, floor: int, places: Floats, eye: Float3, slack: float, cut: Cut) -> Floats:
    """For the furniture at these (n, 3) places on a floor, from within `slack` metres of the eye.

    It is 1 in plain view, less if only a doorway or a stairwell shows it, and 0 if it is hidden.
    """
    building = city.floors.building.item(floor)
    storey = city.floors.storey.item(floor)
    left, back, right, front = city.floors.area(floor).in_metres(city.level.cell_metres)
    is_inside = left - slack < eye[0] < right + slack and back - slack < eye[2] < front + slack
    is_level = abs(eye[1] - city.level.base_of(storey + 0.5)) < city.level.floor_metres / 2 + slack / 2
    if (is_inside and is_level) or cut.get(building) == storey or city.floors.revision[floor]:
        return np.ones(len(places))
    if is_inside:  # up or down the stairs
        return np.full(len(places), _GLIMPSED)
    pieces = city.floors.pieces(floor)
    doors = city.wall_positions(pieces.start + np.flatnonzero(city.walls.opening[pieces] == Opening.DOOR))
    # How far each line of sight passes from each door's middle.
    way = places - eye
    way /= np.sqrt((way * way).sum(axis=1, keepdims=True))
    to_doors = doors - eye
    missed_by = (to_doors * to_doors).sum(axis=1) - (way @ to_doors.T) ** 2
    limit = DOOR_WIDTH * city.level.cell_metres / 2 + _FURNITURE_METRES + slack / 2
    return np.asarray((missed_by < limit * limit).any(axis=1) * _GLIMPSED)
