"""What a level's pins do to its city: they hold their lots, and override what the generator would choose."""

from collections.abc import Sequence

import numpy as np

from glowtown.city.facades import FACADES
from glowtown.city.lots import Lot, find_lots
from glowtown.city.model import ALL_SIDES, FULL_HEALTH, Buildings, Floors, Material, Opening, WallKind, Walls
from glowtown.core.arrays import Bytes
from glowtown.core.variety import pick
from glowtown.level.legend import FIRST_BUILDING, BuildingType
from glowtown.level.level import OPENINGS, Level, Pin

_GENTLE_SCANS = 2
Pinned = tuple[int, Pin]
"""A row of `Buildings`, and its pin."""


def standing_pins(pins: Sequence[Pin], surface: Bytes) -> list[Pin]:
    """Those whose cells all still have building paint. The rest are orphans. Of two that overlap, the later stands."""
    standing = []
    taken = np.zeros(surface.shape if pins else 0, bool)
    for pin in reversed(pins):
        under = surface[cells := _cells_of(pin)]
        if under.shape == (pin.height, pin.width) and under.min() >= FIRST_BUILDING and not taken[cells].any():
            taken[cells] = True
            standing.append(pin)
    return standing[::-1]


def lots_around(pins: Sequence[Pin], surface: Bytes, value: int, kind: BuildingType) -> list[Lot]:
    """The lots in one paint, with those of the pins whose north-west cell has it.

    Carving a lot out can move its neighbours, so a pin is carved out only if the scan wouldn't find its lot anyway.
    """
    painted = surface == value
    within = [pin for pin in pins if painted[_cells_of(pin)].any()]
    carved: list[Pin] = []
    for scan in range(1, _GENTLE_SCANS + 2):
        lots = find_lots(painted, *kind.side)
        found = set(lots) if within else set()
        lost = [pin for pin in within if pin.lot not in found]
        if not lost:
            break
        lost = within if scan == _GENTLE_SCANS else lost
        within = [] if scan == _GENTLE_SCANS else [pin for pin in within if pin.lot in found]
        carved += lost
        for pin in lost:
            painted[_cells_of(pin)] = False
    return lots + [pin.lot for pin in carved if surface[pin.y, pin.x] == value]


def chance_of(pin: Pin) -> tuple[int, int]:
    """What its variety is hashed from: its place, or its group, which no place can be mistaken for."""
    return (pin.group, -1) if pin.group else (pin.x, pin.y)


def facade_in(material: str, style: str, pin: Pin, level: Level) -> int:
    """One of the building's own style, if that comes in the material."""
    made_of = [index for index, facade in enumerate(FACADES) if facade.material == Material[material.upper()]]
    choices = [index for index in made_of if FACADES[index].style == style] or made_of
    return choices[pick(len(choices), "facade", level.seed, *chance_of(pin)).item()]


def find_wall(buildings: Buildings, floors: Floors, walls: Walls, building: int, place: tuple[int, int, int]) -> int:
    """The building's piece at an x, y and storey, or -1."""
    x, y, storey = place
    if not 0 <= storey < buildings.floor_count[building]:
        return -1
    pieces = floors.pieces(buildings.first_floor.item(building) + storey)
    found = np.flatnonzero((walls.x[pieces] == x) & (walls.y[pieces] == y))
    return int(pieces.start + found[0]) if len(found) else -1


def edit_walls(pinned: Sequence[Pinned], buildings: Buildings, floors: Floors, walls: Walls) -> None:
    """An edit to a piece that isn't there, on a floor that was taken off, waits in its pin."""
    for building, pin in pinned:
        for edit in pin.walls:
            if (wall := find_wall(buildings, floors, walls, building, edit.place)) < 0:
                continue
            full = int(FULL_HEALTH[walls.material[wall]])
            walls.health[wall] = max(full - round(full * edit.damage), int(edit.damage < 1))
            if edit.opening:
                walls.opening[wall] = OPENINGS.index(edit.opening)
            if edit.opening and walls.opening[wall] == Opening.WINDOW and walls.kind[wall] >= WallKind.HORIZONTAL:
                floors.blind_sides[walls.floor[wall]] &= ALL_SIDES ^ 1 << int(walls.side[wall])


def _cells_of(pin: Pin) -> tuple[slice, slice]:
    return slice(pin.y, pin.y + pin.height), slice(pin.x, pin.x + pin.width)
