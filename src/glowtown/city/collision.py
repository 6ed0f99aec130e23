"""The ground-level collision grid, and sliding one round body across it."""

import math
from collections.abc import Iterator

import numpy as np

from glowtown.city.model import DOOR_WIDTH, RUBBLE_SPEED, WALL_METRES, CityModel, Opening, Side, WallKind
from glowtown.core.arrays import Ints
from glowtown.level.legend import Paint
from glowtown.world.crowd import DOORWAY_SHIFT

_Box = tuple[float, float, float, float]
"""Least x, least z, greatest x, greatest z."""
_CELLS_SEARCHED = 9
_STEPS_IN_A_CELL = 11


def write_collision(city: CityModel, ground_walls: Ints) -> None:
    """Bring the cells of these ground-floor pieces up to date. A cell holds at most one piece."""
    if not len(ground_walls):
        return
    walls = city.walls
    facing = np.uint8(1) << walls.side[ground_walls]
    kind, health, boards = walls.kind[ground_walls], walls.health[ground_walls], walls.boards[ground_walls]
    bits = facing | np.where(kind < WallKind.HORIZONTAL, np.uint8(1) << (kind + 3) % 4, 0)
    bits |= np.where((walls.opening[ground_walls] == Opening.DOOR) & (boards == 0), facing << DOORWAY_SHIFT, 0)
    cells = walls.y[ground_walls], walls.x[ground_walls]
    city.resistance[cells] = resistance = np.where(boards > 0, boards, health)
    city.collision[cells] = bits * (resistance > 0)
    city.ground_revision += 1


def speed_factor(city: CityModel, x: float, z: float) -> float:
    """The share of its speed that a walker keeps here."""
    return RUBBLE_SPEED if (cell := city.cell_under(x, z)) and city.rubble[cell] else 1.0


def slide(city: CityModel, x: float, z: float, dx: float, dz: float, radius: float) -> tuple[float, float]:
    """Where a circle ends up after a move, sliding along walls, water and the map's edge, if there is a map."""
    if not city.surface.size:
        return x + dx, z + dz
    # Steps shorter than the radius keep its centre out of every box, so it is always pushed back the way it came.
    steps = math.floor(math.sqrt(dx * dx + dz * dz) / (radius / 2)) + 1
    for _ in range(steps):
        x, z = x + dx / steps, z + dz / steps
        boxes = list(_boxes_near(city, x, z, 2 * radius))
        # The nearest box pushes first, or the corners where boxes join would snag a body sliding past.
        for _ in range(min(len(boxes), 3)):
            distance, away_x, away_z = min(_away_from(box, x, z) for box in boxes)
            if not 0 < distance < radius:
                break
            push = (radius - distance) / distance
            x, z = x + away_x * push, z + away_z * push
    return x, z


def is_clear(city: CityModel, x: float, z: float, radius: float = 0.0) -> bool:
    """Whether a circle touches no wall or water, and is on the map. A level with no city is clear everywhere."""
    boxes = _boxes_near(city, x, z, radius) if city.surface.size else ()
    return all(_away_from(box, x, z)[0] > radius for box in boxes)


def nearest_clear(city: CityModel, x: float, z: float, radius: float) -> tuple[float, float]:
    """The nearest place where a circle fits, to a few tenths of a metre. On a map that is all water, it stays."""
    cell = city.level.cell_metres
    rows, columns = np.nonzero(city.surface != Paint.WATER)
    if not len(rows):
        return x, z
    gaps_x = np.maximum(np.abs((columns + 0.5) * cell - x) - cell / 2, 0)
    gaps_z = np.maximum(np.abs((rows + 0.5) * cell - z) - cell / 2, 0)
    nearest = np.argsort(gaps_x * gaps_x + gaps_z * gaps_z, kind="stable")[:_CELLS_SEARCHED]
    steps = [(step + 0.5) / _STEPS_IN_A_CELL for step in range(_STEPS_IN_A_CELL)]
    places = [
        ((column + across) * cell, (row + down) * cell)
        for column, row in zip(columns[nearest].tolist(), rows[nearest].tolist(), strict=True)
        for across in steps
        for down in steps
    ]
    places.sort(key=lambda place: math.dist(place, (x, z)))
    return next((place for place in places if is_clear(city, *place, radius)), (x, z))


def _away_from(box: _Box, x: float, z: float) -> tuple[float, float, float]:
    """The length and the parts of the shortest line from a box to a point."""
    left, top, right, bottom = box
    away_x, away_z = x - min(max(x, left), right), z - min(max(z, top), bottom)
    return math.sqrt(away_x * away_x + away_z * away_z), away_x, away_z


def _boxes_near(city: CityModel, x: float, z: float, reach: float) -> Iterator[_Box]:
    cell = city.level.cell_metres
    height, width = city.surface.shape
    for row in range(math.floor((z - reach) / cell), math.floor((z + reach) / cell) + 1):
        for column in range(math.floor((x - reach) / cell), math.floor((x + reach) / cell) + 1):
            left, top, right, bottom = column * cell, row * cell, (column + 1) * cell, (row + 1) * cell
            if not (0 <= column < width and 0 <= row < height) or city.surface.item(row, column) == Paint.WATER:
                yield left, top, right, bottom
            elif bits := city.collision.item(row, column):
                yield from _wall_boxes(bits, (left, top, right, bottom), cell)


def _wall_boxes(bits: int, square: _Box, cell: float) -> Iterator[_Box]:
    left, top, right, bottom = square
    beside_door = cell * (1 - DOOR_WIDTH) / 2
    for side in Side:
        if not bits >> side & 1:
            continue
        spans = [(0, beside_door), (cell - beside_door, cell)] if bits >> side + DOORWAY_SHIFT & 1 else [(0, cell)]
        for start, stop in spans:
            if side in (Side.WEST, Side.EAST):
                face = left if side == Side.WEST else right - WALL_METRES
                yield face, top + start, face + WALL_METRES, top + stop
            else:
                face = top if side == Side.NORTH else bottom - WALL_METRES
                yield left + start, face, left + stop, face + WALL_METRES
