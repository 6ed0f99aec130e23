"""Chooses the floors that are drawn with their rooms, stairs and furniture: those that can be seen into nearby."""

import math

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.model import OUTWARD, CityModel, Opening
from glowtown.city.rays import Cut
from glowtown.core.arrays import Float3
from glowtown.render.camera.view import View

_DOOR_METRES = 26.0
_HOLE_METRES = 45.0
"""From how far a ground floor is seen through its door, and a damaged floor through its holes."""
_UP_THE_STAIRS = 0.3
"""Within this share of that, the next floor shows too."""
_SLACK = 1.25
"""One that is drawn already stays so a little further off, so that it doesn't flicker."""
_MOST_FROM_OUTSIDE = 8
_MOST_CUT = 6
_STEP_METRES = 1.5
"""The choice is made again when the eye has moved about this far."""


class InteriorChoice:
    def __init__(self, city: CityModel) -> None:
        self._city = city
        self.floors: frozenset[int] = frozenset()
        self.is_settled = True
        self._chosen_for: object = None

    def update(self, view: View, cut: Cut, wait: bool) -> None:
        """Those that are seen from outside come one a frame, unless it is to `wait` for all."""
        city = self._city
        places = [view.eye, *([view.subject] if view.subject else [])]
        state = (
            [tuple(int(part // _STEP_METRES) for part in place) for place in places],
            cut,
            city.revision,
            len(city.changes),
        )
        if (state == self._chosen_for and self.is_settled) or not city.surface.size:
            return
        is_first = self._chosen_for is None
        self._chosen_for = state
        needed = self._round_the_eye(view.eye) + self._laid_open(cut, places[-1])
        glimpsed = [floor for floor in self._glimpsed(places, cut) if floor not in needed][:_MOST_FROM_OUTSIDE]
        new = [floor for floor in glimpsed if floor not in self.floors]
        put_off = [] if wait or is_first else new[1:]
        wanted = [floor for floor in needed + glimpsed if floor not in put_off]
        self.floors = frozenset(floor for floor in wanted if wait or self._is_measured(floor))
        self.is_settled = not put_off

    def _round_the_eye(self, eye: Float3) -> list[int]:
        """With those that show up and down the stairs."""
        city = self._city
        if not (cell := city.cell_under(eye[0], eye[2])) or (building := city.building_at.item(cell)) < 0:
            return []
        storey = city.level.storey_at(eye[1])
        return [*city.floors_of(building)[max(storey - 2, 0) : max(storey + 2, 0)]]

    def _laid_open(self, cut: Cut, subject: Float3) -> list[int]:
        nearest = sorted(
            cut,
            key=lambda building: (self._metres_to(self._city.floors_of(building)[cut[building]], subject), building),
        )
        floors = [self._city.floors_of(building)[max(cut[building] - 1, 0) : cut[building] + 1] for building in nearest]
        return [*floors[0], *(each[-1] for each in floors[1:_MOST_CUT])] if floors else []

    def _glimpsed(self, places: list[Float3], cut: Cut) -> list[int]:
        """Nearest first. A camera high above sees into no door, but it sees the holes round its subject."""
        city = self._city
        x, _, z = places[-1]
        reach = _HOLE_METRES * _SLACK
        found = []
        for building in city.buildings_in(
            Area.under(x - reach, z - reach, x + reach, z + reach, city.level.cell_metres)
        ):
            floors = city.floors_of(building)[: cut.get(building, 1000) + 1]
            damaged = np.flatnonzero(city.floors.revision[floors.start : floors.stop]) + floors.start
            for floor in {floors[0], *damaged.tolist()}:
                metres = (
                    self._metres_to(floor, places[-1]) if floor in damaged else self._metres_to_door(floor, places[0])
                )
                limit = (_HOLE_METRES if floor in damaged else _DOOR_METRES) * (_SLACK if floor in self.floors else 1)
                found += [(metres, floor)] * (metres < limit and city.stands(floor))
                if metres < limit * _UP_THE_STAIRS and floor + 1 in floors and city.stands(floor + 1):
                    found.append((metres + city.level.floor_metres, floor + 1))
        return [*dict.fromkeys(floor for _, floor in sorted(found))]

    def _metres_to(self, floor: int, place: Float3) -> float:
        level = self._city.level
        left, back, right, front = self._city.floors.area(floor).in_metres(level.cell_metres)
        x, y, z = place
        up = y - level.base_of(self._city.floors.storey.item(floor) + 0.5)
        return float((max(left - x, x - right, 0) ** 2 + up * up + max(back - z, z - front, 0) ** 2) ** 0.5)

    def _metres_to_door(self, floor: int, eye: Float3) -> float:
        """To the nearest that faces the eye."""
        city = self._city

        def doors() -> list[list[float]]:
            pieces = city.floors.pieces(floor)
            rows = pieces.start + np.flatnonzero(city.walls.opening[pieces] == Opening.DOOR)
            places: list[list[float]] = np.hstack([city.wall_positions(rows), OUTWARD[city.walls.side[rows]]]).tolist()
            return places

        facing = (
            math.dist(eye, (x, y, z))
            for x, y, z, out_x, out_z in city.cached(("doors", floor), None, doors)
            if (eye[0] - x) * out_x + (eye[2] - z) * out_z > -_STEP_METRES
        )
        return min(facing, default=math.inf)

    def _is_measured(self, floor: int) -> bool:
        """Whether its plan can be made without waiting for a placed model."""
        city = self._city
        return city.clearings.is_known(
            city.buildings.area(city.floors.building.item(floor)).in_metres(city.level.cell_metres)
        )
