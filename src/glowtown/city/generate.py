"""Turns a level's paint into buildings, their floors, and the wall pieces round those, with windows and doors."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from glowtown.city import model
from glowtown.city.facades import FACADES
from glowtown.city.grids import write_collision
from glowtown.city.model import ALONG, SIDE_START, Buildings, CityModel, Floors, Generated, Int32s, Opening, Side, Walls
from glowtown.city.pins import Pinned, chance_of, edit_walls, facade_in, lots_around, standing_pins
from glowtown.city.surface import distance_to, find_start, lift_marks
from glowtown.core.arrays import Bytes, Ints, expand, starts_of
from glowtown.core.variety import pick
from glowtown.level.legend import FIRST_BUILDING, STYLES, BuildingType, Paint
from glowtown.level.level import Level

GENERATOR_VERSION = 1
"""Rises when the same level would give other buildings, so that stored levels can keep theirs."""

_TINTS = np.array([[facade.tints[i % len(facade.tints)] for i in range(60)] for facade in FACADES], np.uint8)

_MATERIALS = np.array([facade.material for facade in FACADES], np.uint8)
_STRAIGHT_KINDS = np.array([model.WallKind.VERTICAL, model.WallKind.HORIZONTAL] * 2, np.uint8)
# Between equally good doors, prefer those that the follow camera sees.
_SIDE_RANK = np.array([2, 0, 1, 3])
_NO_WAY_OUT = 30_000


def generate_city(level: Level) -> CityModel:
    surface = lift_marks(level.paint)
    buildings, pinned = make_buildings(surface, level)
    building_at = _footprints(buildings, surface.shape)
    surface[surface >= FIRST_BUILDING] = Paint.GROUND
    floors = make_floors(buildings, level, pinned)
    walls = make_walls(buildings, floors, Neighbourhood(building_at, surface, full_floors(buildings, floors)))
    edit_walls(pinned, buildings, floors, walls)
    city = CityModel(
        level,
        surface,
        building_at,
        buildings,
        floors,
        walls,
        collision=np.zeros(surface.shape, np.uint8),
        ground_wall=np.full(surface.shape, -1, np.int32),
        resistance=np.zeros(surface.shape, np.int16),
        rubble=np.zeros(surface.shape, np.uint8),
        start=find_start(level.paint, building_at >= 0),
        generated=Generated(level.paint, len(buildings), len(walls)),
    )
    on_the_ground = city.walls_of(np.flatnonzero(floors.storey == 0))
    city.ground_wall[walls.y[on_the_ground], walls.x[on_the_ground]] = on_the_ground
    write_collision(city, on_the_ground)
    return city


class Neighbourhood(NamedTuple):
    """What new buildings stand among. The grids may be a window of the map's."""

    building_at: Int32s
    surface: Bytes
    full_floors: Ints
    """By building, with a last place for none: how many of its floors cover its whole lot."""
    corner: tuple[int, int] = (0, 0)
    first_building: int = 0
    """The number that the first new one has in `building_at`."""


def full_floors(buildings: Buildings, floors: Floors) -> Ints:
    is_full = (floors.width == buildings.width[floors.building]) & (floors.height == buildings.height[floors.building])
    return np.bincount(floors.building[is_full], minlength=len(buildings) + 1).astype(np.int16)


def make_buildings(paint: Bytes, level: Level, corner: tuple[int, int] = (0, 0)) -> tuple[Buildings, list[Pinned]]:
    """`paint` begins at a `corner` of the map."""
    types = level.legend.building_types
    pins = standing_pins(level.pins, paint)
    lots_by_type = [
        lots_around(pins, paint, FIRST_BUILDING + index, kind) if (paint == FIRST_BUILDING + index).any() else []
        for index, kind in enumerate(types)
    ]
    lots = [lot for lots in lots_by_type for lot in lots]
    type_of, _ = expand(np.array([len(lots) for lots in lots_by_type]))
    x, y, width, height = np.array(lots, np.int16).reshape(-1, 4).T.copy()
    x += corner[0]
    y += corner[1]
    row_of = {lot: row for row, lot in enumerate(lots if pins else ())}
    pinned = [(row_of[pin.lot], pin) for pin in pins]
    names = [kind.name for kind in types]
    for row, pin in pinned:
        if pin.type in names:
            type_of[row] = names.index(pin.type)

    # The lots of one building draw their chances together.
    chance_x, chance_y = x.astype(np.int32), y.astype(np.int32)
    for row, pin in pinned:
        chance_x[row], chance_y[row] = chance_of(pin)
    chance = level.seed, chance_x, chance_y

    fewest, most = np.array([kind.floors for kind in types]).T[:, type_of]
    floor_count = fewest + pick(most - fewest + 1, "floors", *chance)
    styles = [facade.style for facade in FACADES]
    first_facade, facades = np.array([(styles.index(k.style), styles.count(k.style)) for k in types]).T[:, type_of]
    facade = first_facade + pick(facades, "facade", *chance)
    for row, pin in pinned:
        floor_count[row] = pin.floors or floor_count[row]
        if pin.material and FACADES[facade[row]].material.name.lower() != pin.material:
            facade[row] = facade_in(pin.material, types[type_of[row]].style, pin, level)
    tint = _TINTS[facade, pick(_TINTS.shape[1], "tint", *chance)]
    buildings = Buildings(
        x,
        y,
        width,
        height,
        type=type_of.astype(np.uint8),
        facade=facade.astype(np.uint8),
        tint=(tint * np.array([_wash(kind) for kind in types])[type_of] // 255).astype(np.uint8),
        first_floor=starts_of(floor_count).astype(np.int32),
        floor_count=floor_count.astype(np.int16),
    )
    return buildings, pinned


def _wash(kind: BuildingType) -> list[int]:
    """A colour that sets a legend's own type apart from the built-in one whose style it borrows."""
    if kind.name in STYLES:
        return [255, 255, 255]
    shades = [255, 225, 195]
    choice = zlib.crc32(kind.name.encode())
    return [shades.pop(choice % 3), shades.pop(choice // 3 % 2), shades.pop()]


def _footprints(buildings: Buildings, shape: tuple[int, ...]) -> Int32s:
    building_at = np.full(shape, -1, np.int32)
    lots = np.stack([buildings.x, buildings.y, buildings.width, buildings.height], axis=1).tolist()
    for building, (x, y, width, height) in enumerate(lots):
        building_at[y : y + height, x : x + width] = building
    return building_at


def make_floors(buildings: Buildings, level: Level, pinned: Sequence[Pinned] = ()) -> Floors:
    building, storey = expand(buildings.floor_count)
    steps = _setback_steps(buildings, building, storey, level)
    if grouped := [row for row, pin in pinned if pin.group]:
        steps[np.isin(building, grouped)] = 0  # or the lots of one building would part as they rose
    smallest = np.array([kind.side[0] for kind in level.legend.building_types])[buildings.type[building]]
    # A pin may give a building a type for which it is too small.
    inset_x = np.minimum(steps, np.maximum(buildings.width[building] - smallest, 0) // 2).astype(np.int16)
    inset_y = np.minimum(steps, np.maximum(buildings.height[building] - smallest, 0) // 2).astype(np.int16)
    width = buildings.width[building] - 2 * inset_x
    height = buildings.height[building] - 2 * inset_y
    wall_count = 2 * (width + height) - 4
    return Floors(
        buildings.x[building] + inset_x,
        buildings.y[building] + inset_y,
        width,
        height,
        building=building.astype(np.int32),
        storey=storey.astype(np.int16),
        blind_sides=np.zeros(len(building), np.uint8),
        first_wall=starts_of(wall_count).astype(np.int32),
        wall_count=wall_count,
        revision=np.zeros(len(building), np.int32),
        state=np.zeros(len(building), np.uint8),
    )


def _setback_steps(buildings: Buildings, building: Ints, storey: Ints, level: Level) -> Ints:
    """How many cells each floor stands back: one above a low podium, and in some towers two near the top."""
    place = (buildings.x, buildings.y)
    podium = 2 + pick(np.maximum(buildings.floor_count // 3, 1), "podium", level.seed, *place)
    crown = np.maximum(buildings.floor_count - pick(4, "crown", level.seed, *place), podium + 3)
    steps = (storey >= podium[building]).astype(np.intp) + (storey >= crown[building])
    has_setbacks = np.array([kind.setbacks for kind in level.legend.building_types])
    return np.where(has_setbacks[buildings.type[building]], steps, 0)


def make_walls(buildings: Buildings, floors: Floors, around: Neighbourhood) -> Walls:
    """Also fills in `floors.blind_sides`."""
    # A side owns the corner that it begins at, so it has one piece fewer than it has cells.
    pieces_per_side = np.stack([floors.height, floors.width] * 2, axis=1).ravel() - 1
    side_starts = starts_of(pieces_per_side)
    repeats = pieces_per_side.astype(np.intp)

    # Repeating what is known of each side takes far less time and memory than indexing by piece.
    def for_pieces(for_sides: Ints) -> Any:
        return np.broadcast_to(for_sides, (len(floors), 4)).ravel().repeat(repeats)

    side = for_pieces(np.arange(4, dtype=np.uint8))
    place = (np.arange(len(side), dtype=np.int32) - side_starts.astype(np.int32).repeat(repeats)).astype(np.int16)
    x, y = (
        for_pieces(start[:, None] + SIDE_START[:, axis] * (size[:, None] - 1)) + for_pieces(ALONG[:, axis]) * place
        for axis, (start, size) in enumerate([(floors.x, floors.width), (floors.y, floors.height)])
    )
    material = _MATERIALS[buildings.facade[floors.building], None]
    walls = Walls(
        for_pieces(np.arange(len(floors), dtype=np.int32)[:, None]),
        x,
        y,
        kind=np.where(place == 0, side, for_pieces(_STRAIGHT_KINDS)),
        side=side,
        material=for_pieces(material),
        opening=np.zeros(len(side), np.uint8),
        health=for_pieces(model.FULL_HEALTH[material]),
        boards=np.zeros(len(side), np.int16),
    )
    if len(walls):
        _add_windows(walls, floors, around, side_starts)
        _add_doors(walls, floors, around)
    return walls


def _add_windows(walls: Walls, floors: Floors, around: Neighbourhood, side_starts: Ints) -> None:
    """Every side has windows, unless a neighbour covers nearly all of it."""
    beyond = _beyond(around.building_at, around.corner, -1, walls.x, walls.y, walls.side)
    numbers = floors.building + around.first_building
    building, storey = (column.repeat(floors.wall_count.astype(np.intp)) for column in (numbers, floors.storey))
    covered = (beyond != building) & (around.full_floors[beyond] > storey)
    blind = np.logical_and.reduceat(covered, side_starts.astype(np.intp)).reshape(-1, 4)
    floors.blind_sides[:] = np.packbits(blind, axis=1, bitorder="little")[:, 0]

    windowless = blind.repeat(np.diff(side_starts, append=len(walls)))
    windowless[side_starts] &= np.roll(blind, 1, axis=1).ravel()  # a corner also faces the side before
    walls.opening[:] = np.where(windowless, np.uint8(Opening.NONE), np.uint8(Opening.WINDOW))


def _add_doors(walls: Walls, floors: Floors, around: Neighbourhood) -> None:
    """One door a building: where the way to a road is shortest, and then nearest the middle of a side."""
    building_at, surface = around.building_at, around.surface
    steps = distance_to(surface == Paint.ROAD).astype(np.uint16)
    steps += ((building_at >= 0) | (surface == Paint.WATER)) * np.uint16(_NO_WAY_OUT)

    ground_floors = np.flatnonzero(floors.storey == 0)
    building, place = expand(floors.wall_count[ground_floors])
    piece = floors.first_wall[ground_floors][building] + place
    floor, x, y, side = walls.floor[piece], walls.x[piece], walls.y[piece], walls.side[piece]
    vertical = (side == Side.WEST) | (side == Side.EAST)
    length = np.where(vertical, floors.height[floor], floors.width[floor])
    off_centre = np.abs(2 * np.where(vertical, y - floors.y[floor], x - floors.x[floor]) + 1 - length)
    cost = _beyond(steps, around.corner, _NO_WAY_OUT, x, y, side).astype(np.int64)
    cost += ((walls.kind[piece] < model.WallKind.HORIZONTAL) & (length > 2)) * 4 * _NO_WAY_OUT
    cost = ((cost * 4 + _SIDE_RANK[side]) * 128 + off_centre) * 256 + place
    best = np.minimum.reduceat(cost, starts_of(floors.wall_count[ground_floors]).astype(np.intp))
    walls.opening[floors.first_wall[ground_floors] + (best % 256).astype(np.intp)] = Opening.DOOR


def _beyond(grid: Ints, corner: tuple[int, int], off_the_map: int, x: Ints, y: Ints, side: Bytes) -> Ints:
    """What a grid holds in the cell outside each piece."""
    stride = np.int32(grid.shape[1] + 2)
    steps = (model.OUTWARD[:, 1] + 1) * stride + model.OUTWARD[:, 0] + 1 - (corner[1] * stride + corner[0])
    return np.asarray(np.pad(grid, 1, constant_values=off_the_map).ravel()[y * stride + x + steps[side]])
