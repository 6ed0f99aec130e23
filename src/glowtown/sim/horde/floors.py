"""Floors as walkers see them: what a place stands on, and the grids and stairs of each layer.

A layer is the top of a floor: the next storey with any terrace round it, or a flat roof. It goes by the floor under it.
"""

import numpy as np

from glowtown.city.grids import wall_cells
from glowtown.city.interior.pieces import STAIRS_SLOT, InnerPiece, has_stairs
from glowtown.city.interior.plan import Edge, plan_of
from glowtown.city.interior.stairs import flight_of, stairs_of
from glowtown.city.model import OUTWARD, CityModel, Opening, Side, WallKind
from glowtown.city.roofs import is_pitched, roof_height
from glowtown.core.arrays import Bools, Bytes, Float3, Ints
from glowtown.world.crowd import DOORWAY_SHIFT, STEP_METRES

GROUND = -1
"""In place of a floor."""
_LEAP_METRES = 2.5
"""Whatever is higher than this above a roof is in the air, and not on the building."""


def floor_under(city: CityModel, position: Float3) -> int:
    """The floor on top of which a place lies, or `GROUND`. On a flight, it is the one that the flight starts from."""
    x, y, z = position
    if y < 2 or not (cell := city.cell_under(x, z)) or (building := city.building_at.item(cell)) < 0:
        return GROUND
    floors = city.floors_of(building)
    stairs = stairs_of(city, building)
    in_well = bool(stairs and stairs.area.holds(cell[1], cell[0]))
    if in_well and (flight := flight_of(city, floors[0])):
        y -= flight.height_at(x, z)
    for floor in reversed(floors[: max(city.level.storey_at(y + STEP_METRES), 0)]):
        if not (city.stands(floor) and city.floors.area(floor).holds(cell[1], cell[0])):
            continue
        if floor == floors[-1] and y > roof_height(city, floor, x, z) + _LEAP_METRES:
            return GROUND
        if not (in_well and flight_of(city, floor)) or (floor != floors[-1] and has_stairs(city, floor + 1)):
            return floor
    return GROUND


def is_walkable(city: CityModel, under: int) -> bool:
    """A tiled roof isn't."""
    return not (city.is_top(under) and is_pitched(city, city.floors.building.item(under)))


def storeys_up_to(city: CityModel, under: int) -> range:
    return range(city.floors_of(city.floors.building.item(under))[0], under + 1)


def floor_on(city: CityModel, under: int) -> int:
    """The one that stands on a layer, or -1."""
    return under + 1 if not city.is_top(under) and city.stands(under + 1) else -1


def inner_grids(city: CityModel, floor: int) -> tuple[Bytes, Ints]:
    """Over a floor's own cells: its partitions and any barricade on its stairs, as `Ground.walls` and `resistance`."""
    area = city.floors.area(floor)
    walls, resistance = np.zeros((area.height, area.width), np.uint8), np.zeros((area.height, area.width), np.int16)
    if not (city.stands(floor) and (plan := plan_of(city, floor))):
        return walls, resistance

    def add(x: int, y: int, bits: int, health: int) -> None:
        cell = y - area.y, x - area.x
        walls[cell] |= bits
        resistance[cell] = max(resistance.item(cell), health)

    for edge, has_doorway in plan.partitions.items():
        health, boards = InnerPiece.on(city, floor, edge).state(city)
        if has_doorway and health and not boards:
            add(edge.x, edge.y, (1 | 1 << DOORWAY_SHIFT) << edge.side, 0)
        elif health or boards:
            add(edge.x, edge.y, 1 << edge.side, boards or health)
    health, boards = InnerPiece(floor, STAIRS_SLOT).state(city)
    if health and boards and (flight := flight_of(city, floor)):
        add(*flight.stairs.cell(1), 1 << (flight.stairs.up + 2) % 4, boards)
    return walls, resistance


def layer_grids(city: CityModel, under: int) -> tuple[Bools, Bytes, Ints]:
    """Over the cells of the floor `under` it: where there is nothing to stand on, its walls, and their resistance."""
    area = city.floors.area(under)
    shape = area.height, area.width
    void = np.full(shape, not city.stands(under))
    walls, resistance = np.zeros(shape, np.uint8), np.zeros(shape, np.int16)
    if (floor := floor_on(city, under)) >= 0:
        x, y, width, height = city.floors.area(floor)
        own = np.s_[y - area.y : y - area.y + height, x - area.x : x - area.x + width]
        walls[own], resistance[own] = inner_grids(city, floor)
        pieces = city.walls_of(np.array([floor]))
        cells = city.walls.y[pieces] - area.y, city.walls.x[pieces] - area.x
        bits, health = wall_cells(city, pieces)
        walls[cells] |= bits
        resistance[cells] = np.maximum(resistance[cells], health)
    if (flight := flight_of(city, under)) and not (floor >= 0 and has_stairs(city, floor)):
        x, y, width, height = flight.stairs.area
        void[y - area.y : y - area.y + height, x - area.x : x - area.x + width] = True
    return void, walls, resistance


def piece_at(city: CityModel, floor: int, x: int, y: int, side: int) -> int:
    """The one that stands on a side of one of a floor's cells, or -1."""
    area = city.floors.area(floor)
    dx, dy = OUTWARD[side].tolist()
    if not (city.stands(floor) and area.holds(x, y)):
        return -1
    if not area.holds(x + dx, y + dy):
        wall = city.wall_at(floor, x, y, Side(side))
        is_door = city.walls.opening.item(wall) == Opening.DOOR and city.walls.side.item(wall) == side
        return wall if city.walls.boards.item(wall) or (city.walls.health.item(wall) and not is_door) else -1
    flight = flight_of(city, floor)
    is_stairs = flight and flight.stairs.cell(1) == (x, y)
    piece = InnerPiece(floor, STAIRS_SLOT) if is_stairs else InnerPiece.on(city, floor, Edge.of(x, y, side))
    if not piece.exists(city):
        return -1
    health, boards = piece.state(city)
    return piece.number if boards or (health and not piece.is_stairs and not piece.has_doorway(city)) else -1


def bearing_walls(city: CityModel, floor: int) -> list[tuple[int, int, int]]:
    """The cell and the side of each of a floor's outer walls that can be attacked."""
    walls = city.walls
    pieces = city.walls_of(np.array([floor]))
    pieces = pieces[(walls.health[pieces] > 0) & ((walls.opening[pieces] != Opening.DOOR) | (walls.boards[pieces] > 0))]
    corners = pieces[walls.kind[pieces] < WallKind.HORIZONTAL]
    sides = np.concatenate([walls.side[pieces], (walls.side[corners] + 3) % 4])
    pieces = np.concatenate([pieces, corners])
    return [*zip(walls.x[pieces].tolist(), walls.y[pieces].tolist(), sides.tolist(), strict=True)]
