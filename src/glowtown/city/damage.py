"""Damage to outer walls and floors: it sets health, writes the ground grids and bumps revisions."""

import math
from typing import Any

import numpy as np

from glowtown.city.grids import write_collision
from glowtown.city.interior import pieces as inner
from glowtown.city.interior.pieces import MOST_BARRICADE_HEALTH, InnerPiece
from glowtown.city.model import FULL_HEALTH, Change, CityModel, FloorState, Opening
from glowtown.city.ruins import have_stumps, write_heap
from glowtown.core.arrays import Bytes, Float3, Floats, Ints, expand

GONE = 4
"""The last stage of damage. 0 is whole, and those between show ever worse cracks."""
INDOOR_REACH_METRES = 40.0
"""A blast or a search finds no part of an interior beyond this, so that a vast one needn't make them all."""
MOST_PLANKS = 6
_PLANK_HEALTH = 20

_KEY_STOREY_SHIFT = 32
_KEY_Y_SHIFT = 16
_SAVED_COLUMNS = "x", "y", "storey", "health", "boards"


def damage_stages(health: Ints, material: Bytes) -> Bytes:
    full = FULL_HEALTH[material]
    lost = full - health
    return np.where(health == 0, GONE, (3 * lost + full - 1) // full).astype(np.uint8)


def planks_of(boards: Ints) -> Ints:
    """How many a barricade shows."""
    return np.minimum(-(-boards // _PLANK_HEALTH), MOST_PLANKS)


def blast(city: CityModel, centre: Float3, radius: float, damage: float) -> int:
    """Hurt the pieces within `radius`: fully at the centre, fading to nothing. Returns how many fell."""
    walls, distance, inner_pieces = _within(city, centre, radius)
    fallen = damage_walls(city, walls, np.ceil(damage * (1 - distance / (radius or 1))))
    for piece, metres in inner_pieces:
        fallen += inner.damage_piece(city, piece, math.ceil(damage * (1 - metres / radius)))
    return fallen


def pieces_within(city: CityModel, centre: Float3, radius: float) -> list[int]:
    """Outer and inner ones alike, nearest first."""
    walls, distance, inner_pieces = _within(city, centre, radius)
    found = [*zip(walls.tolist(), distance.tolist(), strict=True)]
    found += [(piece.number, metres) for piece, metres in inner_pieces]
    return [piece for piece, _ in sorted(found, key=lambda pair: pair[1])]


def damage_pieces(city: CityModel, amounts: dict[int, int]) -> int:
    """Outer and inner ones alike. Returns how many fell."""
    pieces = {number: InnerPiece.numbered(number) for number in amounts}
    fallen = sum(inner.damage_piece(city, piece, amounts[number]) for number, piece in pieces.items() if piece)
    if outer := [number for number, piece in pieces.items() if not piece]:
        fallen += damage_walls(city, np.array(outer), np.array([amounts[number] for number in outer], np.float64))
    return fallen


def _within(city: CityModel, centre: Float3, radius: float) -> tuple[Ints, Floats, list[tuple[InnerPiece, float]]]:
    """The outer pieces and their distances, and the inner ones with theirs."""
    floors = floors_near(city, centre, radius)
    walls = city.walls_of(floors)
    offset = city.wall_positions(walls) - centre
    offset *= offset
    distance = np.sqrt(offset[:, 0] + offset[:, 1] + offset[:, 2])
    reach = min(radius, INDOOR_REACH_METRES)
    floors = floors if reach == radius else floors_near(city, centre, reach)
    inner_pieces = inner.pieces_within(city, floors.tolist(), centre, reach)
    return walls[distance < radius], distance[distance < radius], inner_pieces


def damage_walls(city: CityModel, walls: Ints, amounts: np.ndarray) -> int:
    """Take whole points from distinct pieces: first from any barricade, then from health. Returns how many fell."""
    health, boards = city.walls.health[walls], city.walls.boards[walls]
    left = np.maximum(health - np.maximum(amounts - boards, 0), 0)
    fallen = walls[(health > 0) & (left == 0)]
    set_walls(city, walls, left, np.maximum(boards - amounts, 0))
    if len(fallen):
        city.walls_destroyed += len(fallen)
        city.newly_destroyed.append(fallen)
    return len(fallen)


def repair_wall(city: CityModel, wall: int, amount: float) -> bool:
    """Returns whether it could be: a piece needs a floor to stand on. A rebuilt one replaces the boards in its hole."""
    walls = city.walls
    row = np.array([wall])
    if city.floors.state[walls.floor[wall]] != FloorState.STANDING:
        return False
    health = np.minimum(walls.health[row] + np.ceil([amount]), FULL_HEALTH[walls.material[row]])
    set_walls(city, row, health, walls.boards[row] * ((walls.health[row] > 0) | (health == 0)))
    return True


def board_up(city: CityModel, wall: int, strength: float) -> bool:
    """Returns whether it could be: only a doorway or a hole in a standing floor can."""
    row = np.array([wall])
    is_open = city.walls.health[wall] == 0 or city.walls.opening[wall] == Opening.DOOR
    if not is_open or city.floors.state[city.walls.floor[wall]] != FloorState.STANDING:
        return False
    set_walls(city, row, city.walls.health[row], np.ceil([strength]))
    return True


def set_walls(city: CityModel, walls: Ints, health: np.ndarray, boards: np.ndarray) -> None:
    """Every change to a piece ends here."""
    table = city.walls
    material = table.material[walls]
    stages = damage_stages(table.health[walls], material)
    planks = planks_of(table.boards[walls])
    table.health[walls] = health
    table.boards[walls] = boards
    changed = (damage_stages(table.health[walls], material) != stages) | (planks_of(table.boards[walls]) != planks)
    if changed.any():
        city.floors.revision[table.floor[walls[changed]]] += 1
        city.revision += 1
    is_upstairs = city.floors.storey[table.floor[walls]] > 0
    write_collision(city, walls[~is_upstairs])
    for floor in dict.fromkeys(table.floor[walls[is_upstairs]].tolist()):
        city.touch(floor)


def set_floors(city: CityModel, floors: Ints, state: FloorState) -> None:
    """Floors of one building, from the lowest. Where the ground floor falls, a heap covers the lot."""
    table = city.floors
    lowest = int(floors[0])
    city.floors_lost += int(np.count_nonzero(table.state[floors] == FloorState.STANDING))
    table.state[floors] = state
    table.revision[floors] += 1
    city.revision += 1
    for floor in floors.tolist():
        city.touch(floor)
    if table.storey[lowest]:
        table.revision[lowest - 1] += 1  # it has become the top
    building = table.building.item(lowest)
    ground = city.floors_of(building)[0]
    if table.state[ground] == FloorState.FALLEN:
        write_heap(city, building)
        table.revision[ground] += 1
    if have_stumps(city, floors[:1]).item():
        city.note(Change(table.area(lowest), "things"))


def floors_near(city: CityModel, centre: Float3, radius: float) -> Ints:
    """Those that a sphere may touch. The cost doesn't depend on the map's size."""

    def span(middle: float, metres: float, limit: int) -> tuple[int, int]:
        low, high = (min(max(edge / metres, -1), limit) for edge in (middle - radius, middle + radius))
        return max(math.floor(low), 0), math.floor(high) + 1

    height, width = city.building_at.shape
    cell = city.level.cell_metres
    window = city.building_at[slice(*span(centre[2], cell, height)), slice(*span(centre[0], cell, width))]
    # Each building counts once: at its first cell in the window, which has no part of it above or to the left.
    first = window >= 0
    first[1:] &= window[1:] != window[:-1]
    first[:, 1:] &= window[:, 1:] != window[:, :-1]
    buildings = window[first]
    lowest, above = span(centre[1], city.level.floor_metres, 10_000)
    building, storey = expand(np.maximum(np.minimum(city.buildings.floor_count[buildings], above) - lowest, 0))
    return np.asarray(city.buildings.first_floor[buildings][building] + lowest + storey)


def save_damage(city: CityModel) -> dict[str, Any]:
    """As plain lists. Pieces go by their place, so a save outlasts changes elsewhere on the map."""
    hurt = np.flatnonzero((city.walls.health != FULL_HEALTH[city.walls.material]) | (city.walls.boards > 0))
    columns = *_places(city, hurt), city.walls.health[hurt], city.walls.boards[hurt]
    saved = {name: column.tolist() for name, column in zip(_SAVED_COLUMNS, columns, strict=True)}
    return saved | {"destroyed": city.walls_destroyed, "inner": inner.save_inner_damage(city)}


def restore_damage(city: CityModel, saved: dict[str, Any]) -> int:
    """To a new city. Returns how many of the pieces it no longer has."""
    x, y, storey, health, boards = np.array([saved[key] for key in _SAVED_COLUMNS], np.int64)
    city.walls_destroyed = int(saved["destroyed"])
    # The level itself may have begun with damage that had been repaired by then.
    hurt = np.flatnonzero(city.walls.health != FULL_HEALTH[city.walls.material])
    set_walls(city, hurt, FULL_HEALTH[city.walls.material[hurt]], city.walls.boards[hurt])
    lost = inner.restore_inner_damage(city, saved["inner"])
    if not len(x) or not len(city.walls):
        return lost + len(x)
    keys = _key(*_places(city, np.arange(len(city.walls))))
    keys[city.floors.state[city.walls.floor] == FloorState.REMOVED] = -1
    wanted = _key(x, y, storey)
    order = np.argsort(keys, kind="stable")
    walls = order[keys[order].searchsorted(wanted).clip(max=len(keys) - 1)]
    found = keys[walls] == wanted
    walls = walls[found]
    health = health[found].clip(0, city.walls.health[walls])
    set_walls(city, walls, health, boards[found].clip(0, MOST_BARRICADE_HEALTH))
    return lost + int((~found).sum())


def _places(city: CityModel, walls: Ints) -> tuple[Ints, Ints, Ints]:
    return city.walls.x[walls], city.walls.y[walls], city.floors.storey[city.walls.floor[walls]]


def _key(x: Ints, y: Ints, storey: Ints) -> Ints:
    return (storey.astype(np.int64) << _KEY_STOREY_SHIFT) + (y.astype(np.int64) << _KEY_Y_SHIFT) + x
