"""Moves one upright, round body through the city: along walls, up steps and stairs, and under ceilings."""

import math
from collections.abc import Sequence

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing import state as dressing
from glowtown.city.interior.stairs import HUT_METRES, THICKNESS_METRES, Flight, flight_of
from glowtown.city.model import RUBBLE_SPEED, CityModel
from glowtown.city.roofs import HIGHEST_RISE_METRES, roof_height, top_of
from glowtown.city.ruins import heap_height
from glowtown.city.solids import fittings_of, lid_boxes, wall_boxes
from glowtown.core.arrays import Float3, Floats
from glowtown.level.legend import Paint
from glowtown.world.crowd import STEP_METRES

BODY_METRES = 1.75
_FOOT_METRES = 0.2
"""A body stands on whatever comes this near to its middle."""
_CELLS_SEARCHED = 9
_STEPS_IN_A_CELL = 11


def speed_factor(city: CityModel, feet: Float3) -> float:
    """The share of its speed that a walker keeps here."""
    return RUBBLE_SPEED if (cell := city.cell_under(feet[0], feet[2])) and city.rubble[cell] else 1.0


class Surroundings:
    """All that is solid within `reach` metres of a body, to each side, and within `rise` above and below it."""

    def __init__(self, city: CityModel, feet: Float3, reach: float, rise: float = 0.0) -> None:
        self._city = city
        self._boxes: list[Sequence[float]] = []
        """The least and greatest corners of each one's core, and how far it is rounded out from that."""
        self._flights: list[Flight] = []
        self._roofs: list[int] = []
        if not city.surface.size:
            return
        x, y, z = feet
        self._low = x - reach, y - rise - reach - STEP_METRES, z - reach
        self._high = x + reach, y + rise + reach + BODY_METRES, z + reach
        area = Area.under(x - reach, z - reach, x + reach, z + reach, city.level.cell_metres)
        self._add_water(area)
        for square in dressing.squares_near(city, area):
            self._add(dressing.outdoors(city, square, area).solids)
        for building in city.buildings_in(area):
            self._add_building(building)

    def walk(self, feet: Float3, dx: float, dz: float, radius: float, is_grounded: bool) -> Float3:
        """Where it ends up. It steps up onto what is low enough, and if it `is_grounded` also down."""
        x, y, z = feet
        # Steps shorter than the radius keep its centre out of every box, so it is always pushed back the way it came.
        steps = math.floor(math.sqrt(dx * dx + dz * dz) / (radius / 2)) + 1
        for _ in range(steps):
            step = STEP_METRES + sum(each.slope * radius for each in self._flights if self._is_on(each, x, y, z))
            new_x, new_z = self._pushed_out(x + dx / steps, y, z + dz / steps, radius, step)
            if self._meets_flight(new_x, y, new_z, step) and not self._meets_flight(x, y, z, step):
                break
            ground = self.ground(new_x, y, new_z, step)
            if ground > y and ground + BODY_METRES > self.ceiling(new_x, y, new_z, _FOOT_METRES):
                break
            x, z = new_x, new_z
            if ground > y or (is_grounded and ground >= y - step):
                y = ground
        return x, y, z

    def ground(self, x: float, y: float, z: float, step: float = STEP_METRES) -> float:
        """The height of the highest thing under a body that it could step onto. Below the land there is nothing."""
        # A heap has no inside, so whoever it has grown round comes out on top.
        heights = [heap_height(self._city, x, z) if y >= -step else -math.inf]
        heights += [box[4] for box in self._boxes if box[4] <= y + step and _gap(box, x, z)[0] < _FOOT_METRES]
        for flight in self._flights:
            # On the ground there is no room under a flight, so whoever is put there stands on it.
            if flight.stairs.covers(x, z) and ((height := flight.height_at(x, z)) <= y + step or not flight.low):
                heights.append(height)
        city = self._city
        cell = city.cell_under(x, z) if self._roofs else None
        for top in self._roofs:
            if cell and y >= top_of(city, top) - step and city.floors.area(top).holds(cell[1], cell[0]):
                over = flight_of(city, top)
                heights += [] if over and over.stairs.covers(x, z) else [roof_height(city, top, x, z)]
        return max(heights)

    def ceiling(self, x: float, y: float, z: float, radius: float) -> float:
        """The height of the lowest thing over a body's head."""
        head = y + BODY_METRES - 0.01
        heights = [box[1] for box in self._boxes if box[1] >= head and _gap(box, x, z)[0] < radius - 0.01]
        heights += [each.height_at(x, z) - THICKNESS_METRES for each in self._flights if each.stairs.covers(x, z)]
        return min((height for height in heights if height >= head), default=math.inf)

    def is_clear(self, feet: Float3, radius: float) -> bool:
        x, y, z = feet
        return all(_gap(box, x, z)[0] > radius for box in self._in_the_way(y, STEP_METRES))

    def _pushed_out(self, x: float, y: float, z: float, radius: float, step: float) -> tuple[float, float]:
        boxes = self._in_the_way(y, step)
        # The nearest box pushes first, or the corners where boxes join would snag a body sliding past.
        for _ in range(min(len(boxes) + 1, 6) if boxes else 0):
            # One that the body is already inside can't push it, and mustn't keep the others from doing so.
            gaps = (each for box in boxes if (each := _gap(box, x, z))[1] or each[2])
            gap, away_x, away_z = min(gaps, default=(radius, 0.0, 0.0))
            if gap >= radius - 1e-9:
                break
            x, z = x + away_x * (radius - gap), z + away_z * (radius - gap)
        return x, z

    def _in_the_way(self, y: float, step: float) -> list[Sequence[float]]:
        return [box for box in self._boxes if box[4] > y + step and box[1] < y + BODY_METRES - 0.01]

    def _is_on(self, flight: Flight, x: float, y: float, z: float) -> bool:
        return flight.stairs.covers(x, z) and abs(flight.height_at(x, z) - y) < STEP_METRES

    def _meets_flight(self, x: float, y: float, z: float, step: float) -> bool:
        heights = (flight.height_at(x, z) for flight in self._flights if flight.stairs.covers(x, z))
        return any(y + step < height < y + BODY_METRES + THICKNESS_METRES - 0.01 for height in heights)

    def _add(self, boxes: Floats) -> None:
        """They are (n, 6), or (n, 7) with their rounding."""
        rounding = boxes[:, 6:] if boxes.shape[1] > 6 else 0
        near = ((boxes[:, :3] - rounding < self._high) & (boxes[:, 3:6] + rounding > self._low)).all(axis=1)
        self._boxes += [(*box, 0.0)[:7] for box in boxes[near].tolist()]

    def _add_water(self, area: Area) -> None:
        """It is a wall of any height, and so is the map's edge."""
        city = self._city
        cell = city.level.cell_metres
        width, depth = city.map_metres
        far = math.inf
        edges = [(-far, -far, 0.0, far), (-far, -far, far, 0.0), (width, -far, far, far), (-far, depth, far, far)]
        inside = area.on_map(city.surface.shape)
        shores = [] if inside == area else edges
        for row in range(inside.y, inside.y + inside.height):
            for column in range(inside.x, inside.x + inside.width):
                if city.surface.item(row, column) == Paint.WATER:
                    shores.append((column * cell, row * cell, column * cell + cell, row * cell + cell))
        self._boxes += [(left, -far, back, right, far, front, 0.0) for left, back, right, front in shores]

    def _add_building(self, building: int) -> None:
        city = self._city
        floors = city.floors_of(building)
        lowest = city.level.storey_at(self._low[1] - max(HIGHEST_RISE_METRES, HUT_METRES))
        for floor in floors[max(lowest, 0) : max(city.level.storey_at(self._high[1]) + 1, 0)]:
            if city.stands(floor):
                fittings = fittings_of(city, floor)
                self._add(np.concatenate([wall_boxes(city, floor), lid_boxes(city, floor), fittings.boxes]))
                self._add(dressing.indoors(city, floor).solids)
                self._flights += [fittings.flight] if fittings.flight else []
                self._roofs += [floor] * (floor == floors[-1])


def slide(city: CityModel, feet: Float3, dx: float, dz: float, radius: float) -> Float3:
    """Where a body that stands on something ends up after a move."""
    reach = max(abs(dx), abs(dz)) + 2 * radius
    return Surroundings(city, feet, reach).walk(feet, dx, dz, radius, is_grounded=True)


def is_clear(city: CityModel, feet: Float3, radius: float = 0.0) -> bool:
    """Whether a body touches nothing solid and no water, and is on the map. With no city, everywhere is clear."""
    return Surroundings(city, feet, radius + 0.01).is_clear(feet, radius)


def nearest_clear(city: CityModel, feet: Float3, radius: float) -> Float3:
    """The nearest place at the same height where a body fits, to a few tenths of a metre, or else the same."""
    x, y, z = feet
    cell = city.level.cell_metres
    reach = 2
    while True:
        area = Area.under(x, z, x, z, cell).grown(reach).on_map(city.surface.shape)
        rows, columns = np.nonzero(city.surface[area.window] != Paint.WATER)
        if len(rows) >= _CELLS_SEARCHED or area[2:] == city.surface.shape[::-1]:
            break
        reach *= 4
    rows, columns = rows + area.y, columns + area.x
    gaps_x = np.maximum(np.abs((columns + 0.5) * cell - x) - cell / 2, 0)
    gaps_z = np.maximum(np.abs((rows + 0.5) * cell - z) - cell / 2, 0)
    nearest = np.argsort(gaps_x * gaps_x + gaps_z * gaps_z, kind="stable")[:_CELLS_SEARCHED]
    steps = [(step + 0.5) / _STEPS_IN_A_CELL for step in range(_STEPS_IN_A_CELL)]
    places = [
        ((column + across) * cell, y, (row + down) * cell)
        for column, row in zip(columns[nearest].tolist(), rows[nearest].tolist(), strict=True)
        for across in steps
        for down in steps
    ]
    places.sort(key=lambda place: math.dist(place, feet))
    return next((place for place in places if is_clear(city, place, radius)), feet)


def _gap(box: Sequence[float], x: float, z: float) -> tuple[float, float, float]:
    """How far a point is to the side of a box, and the way out. From inside its core, there is no way."""
    left, _, back, right, _, front, rounding = box
    away_x, away_z = x - min(max(x, left), right), z - min(max(z, back), front)
    distance = math.sqrt(away_x * away_x + away_z * away_z)
    return (distance - rounding, away_x / distance, away_z / distance) if distance else (-rounding, 0.0, 0.0)
