"""The solid parts of a floor as boxes, which players, bodies and rays all share."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glowtown.city.interior.pieces import STAIRS_SLOT, InnerPiece
from glowtown.city.interior.plan import PARTITION_METRES, plan_of
from glowtown.city.interior.stairs import (
    HUT_METRES,
    RAIL_HEIGHT_METRES,
    RAIL_METRES,
    THICKNESS_METRES,
    Box,
    Flight,
    flight_of,
)
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, FULL_HEALTH, SLAB_METRES, WALL_METRES, CityModel, Opening, Side
from glowtown.city.ray_boxes import RayBoxes
from glowtown.city.roofs import top_of
from glowtown.city.windows import glazings_of, panes_of
from glowtown.core.arrays import Floats

Rectangle = tuple[float, float, float, float]
Hole = tuple[float, float, float, float]
"""Left, right, foot and top, in metres: along a side as seen from outside, and above the floor's base."""
BARRICADE_METRES = 2.3
_RAIL_PARTS = 3
_BOARD_METRES = 0.08


@dataclass(frozen=True, eq=False)
class Fittings:
    """What stands inside a floor, apart from its furniture."""

    boxes: Floats
    """(n, 6)"""
    pieces: list[int]
    """The piece that each box is part of, or -1."""
    flight: Flight | None
    """While it stands."""

    @cached_property
    def ray_boxes(self) -> RayBoxes:
        return RayBoxes(self.boxes)

    @cached_property
    def treads(self) -> RayBoxes:
        """Only for a floor that has a flight."""
        assert self.flight
        stairs = self.flight.stairs
        across = 0, stairs.width_metres
        boxes = [stairs.box((a, b), across, top - THICKNESS_METRES, top) for a, b, top in self.flight.treads()]
        return RayBoxes(np.array(boxes))


def wall_boxes(city: CityModel, floor: int) -> Floats:
    """(n, 6): one for each unbroken stretch of a standing floor's outer walls."""
    stamp = city.floors.revision.item(floor)
    return city.cached(("walls", floor), stamp, lambda: np.array([*_walls(city, floor)]).reshape(-1, 6))


def lid_boxes(city: CityModel, floor: int) -> Floats:
    """(n, 6): the slab on top of a floor, round the stairwell."""

    def make() -> Floats:
        top = top_of(city, floor)
        flight = flight_of(city, floor)
        outline = city.floors.area(floor).in_metres(city.level.cell_metres)
        low = city.level.base_of(city.floors.storey.item(floor) + 1) - SLAB_METRES
        parts = around(outline, flight.stairs.well if flight else None)
        return np.array([(left, low, back, right, top, front) for left, back, right, front in parts])

    return city.cached(("lid", floor), None, make)


def fittings_of(city: CityModel, floor: int) -> Fittings:
    return city.cached(("fittings", floor), city.floors.revision.item(floor), lambda: _fittings(city, floor))


def window_holes(city: CityModel, floor: int) -> dict[tuple[int, int], list[Hole]]:
    """Those of broken windows, by the side and the place along it."""
    return city.cached(("holes", floor), city.floors.revision.item(floor), lambda: _window_holes(city, floor))


def around(outline: Rectangle, hole: Rectangle | None) -> list[Rectangle]:
    """Rectangles that cover one with a hole in it."""
    if not hole:
        return [outline]
    left, back, right, front = outline
    a, b, c, d = max(hole[0], left), max(hole[1], back), min(hole[2], right), min(hole[3], front)
    parts = (left, back, right, b), (left, d, right, front), (left, b, a, d), (c, b, right, d)
    return [part for part in parts if part[0] < part[2] and part[1] < part[3]]


def _bays(city: CityModel, floor: int) -> Iterator[tuple[Side, int, int, int]]:
    """The side, the number of cells along it, the place and the piece of each. A corner piece has two."""
    first, count = city.floors.first_wall.item(floor), city.floors.wall_count.item(floor)
    corner = 0
    for side, cells in zip(Side, (city.floors.height.item(floor), city.floors.width.item(floor)) * 2, strict=True):
        yield from ((side, cells, place, first + (corner + place) % count) for place in range(cells))
        corner += cells - 1


def _window_holes(city: CityModel, floor: int) -> dict[tuple[int, int], list[Hole]]:
    walls = city.walls
    pieces = city.floors.pieces(floor)
    health = walls.health[pieces]
    is_broken = (health > 0) & (health < FULL_HEALTH[walls.material[pieces]]) & (walls.opening[pieces] != Opening.NONE)
    if not is_broken.any():
        return {}
    bays = [
        (side, cells, place)
        for side, cells, place, piece in _bays(city, floor)
        if is_broken[piece - pieces.start]
        and not (city.floors.blind_sides.item(floor) >> side & 1 or _is_door(city, piece, side))
    ]
    _, cells, place = np.array(bays, np.intp).reshape(-1, 3).T
    panes = panes_of(city, glazings_of(city, np.full(len(bays), floor), place), place, cells)
    holes: dict[tuple[int, int], list[Hole]] = {}
    rows = np.stack([panes.left, panes.right, panes.broken_sill, panes.top], axis=1).tolist()
    for bay, (left, right, foot, top) in zip(panes.bay.tolist(), rows, strict=True):
        holes.setdefault((bays[bay][0], bays[bay][2]), []).append((left, right, foot, top))
    return holes


def _is_door(city: CityModel, piece: int, side: int) -> bool:
    return bool(city.walls.opening.item(piece) == Opening.DOOR and city.walls.side.item(piece) == side)


def _walls(city: CityModel, floor: int) -> Iterator[Box]:
    cell, height = city.level.cell_metres, city.level.floor_metres
    left, back, right, front = city.floors.area(floor).in_metres(cell)
    base = city.level.base_of(city.floors.storey.item(floor))
    windows = window_holes(city, floor)

    def stretch(side: Side, start: float, stop: float, foot: float, top: float) -> Iterator[Box]:
        a, b, c, d = (
            (left, back + start, left + WALL_METRES, back + stop),
            (left + start, front - WALL_METRES, left + stop, front),
            (right - WALL_METRES, front - stop, right, front - start),
            (right - stop, back, right - start, back + WALL_METRES),
        )[side]
        if start < stop and foot < top:
            yield a, base + foot, b, c, base + top, d

    start = 0.0
    for side, cells, place, piece in _bays(city, floor):
        start = start if place else 0.0
        holes = windows.get((side, place), [])
        if not city.walls.boards.item(piece):
            if not city.walls.health.item(piece):
                holes = [(place * cell, (place + 1) * cell, 0, height)]
            elif _is_door(city, piece, side):
                middle = (place + 0.5) * cell
                holes = [(middle - DOOR_WIDTH * cell / 2, middle + DOOR_WIDTH * cell / 2, 0, DOOR_HEIGHT * height)]
        for begin, end, foot, top in holes:
            yield from stretch(side, start, begin, 0, height)
            yield from stretch(side, begin, end, 0, foot)
            yield from stretch(side, begin, end, top, height)
            start = end
        if place == cells - 1:
            yield from stretch(side, start, cells * cell, 0, height)


def _fittings(city: CityModel, floor: int) -> Fittings:
    found = [*_partitions(city, floor)]
    flight = flight_of(city, floor)
    stairs = InnerPiece(floor, STAIRS_SLOT)
    health, boards = stairs.state(city)
    if flight and health:
        found += [(box, stairs.number) for box in _beside_flight(flight, is_boarded=boards > 0)]
    if flight and city.is_top(floor):
        found += [(box, -1) for box in _hut(flight)]
    if not flight and city.floors.storey.item(floor) and (below := flight_of(city, floor - 1)):
        found += [(box, -1) for box in round_the_well(below, RAIL_HEIGHT_METRES)]
    boxes = np.array([box for box, _ in found]).reshape(-1, 6)
    return Fittings(boxes, [piece for _, piece in found], flight if health else None)


def _partitions(city: CityModel, floor: int) -> Iterator[tuple[Box, int]]:
    cell = city.level.cell_metres
    storey = city.floors.storey.item(floor)
    low, high = city.level.base_of(storey), city.level.base_of(storey + 1) - SLAB_METRES
    beside = cell * (1 - DOOR_WIDTH) / 2
    over = PARTITION_METRES / 2
    plan = plan_of(city, floor)
    for edge, has_doorway in plan.partitions.items() if plan else ():
        piece = InnerPiece.on(city, floor, edge)
        health, boards = piece.state(city)
        # It fills the corner that it makes with another, and ends inside an outer wall.
        at, first, count = (
            (edge.x, *city.floors.area(floor)[::2]) if edge.side else (edge.y, *city.floors.area(floor)[1::2])
        )
        start = over if at == first else -over
        stop = cell - over if at == first + count - 1 else cell + over
        if boards or (health and not has_doorway):
            yield edge.box(cell, start, stop, low, high), piece.number
        elif health:
            yield edge.box(cell, start, beside, low, high), piece.number
            yield edge.box(cell, cell - beside, stop, low, high), piece.number
            yield edge.box(cell, beside, cell - beside, low + DOOR_HEIGHT * city.level.floor_metres, high), piece.number


def _beside_flight(flight: Flight, is_boarded: bool) -> Iterator[Box]:
    """The panels that rise with it, any barricade at its foot, and on the ground the wall under its head."""
    stairs = flight.stairs
    run, width = stairs.run_metres, stairs.width_metres
    for part, across in itertools.product(range(_RAIL_PARTS), (0, width - RAIL_METRES)):
        along = run * part / _RAIL_PARTS, run * (part + 1) / _RAIL_PARTS
        top = min(flight.low + flight.slope * sum(along) / 2 + RAIL_HEIGHT_METRES, flight.high)
        yield stairs.box(along, (across, across + RAIL_METRES), flight.low, top)
    if is_boarded:
        yield stairs.box((0, _BOARD_METRES), (0, width), flight.low, flight.low + BARRICADE_METRES)
    if not flight.low:
        yield stairs.box((run - RAIL_METRES, run), (0, width), 0, flight.high - 2 * SLAB_METRES)


def round_the_well(flight: Flight, height: float) -> list[Box]:
    """Walls on three sides of the hole that a flight comes up through."""
    stairs = flight.stairs
    run, width = stairs.run_metres, stairs.width_metres
    low, high = flight.high, flight.high + height
    sides = [stairs.box((0, run), (across, across + RAIL_METRES), low, high) for across in (0, width - RAIL_METRES)]
    return [*sides, stairs.box((0, RAIL_METRES), (RAIL_METRES, width - RAIL_METRES), low, high)]


def _hut(flight: Flight) -> list[Box]:
    stairs = flight.stairs
    eaves = flight.high + HUT_METRES
    roof = stairs.box((0, stairs.run_metres), (0, stairs.width_metres), eaves - RAIL_METRES, eaves)
    return [*round_the_well(flight, HUT_METRES), roof]
