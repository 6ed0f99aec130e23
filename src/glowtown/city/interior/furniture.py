"""Furnishes a floor's rooms, and finds a free place in each.

A cell has at most one piece, against a wall or else alone in the middle, and none beside a doorway or the stairs. That
always leaves a way through.
"""

import itertools
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing.things import BULKS, THING, Kind, Things, facing, make_things
from glowtown.city.interior.plan import PARTITION_METRES, Edge, Plan, plan_of
from glowtown.city.interior.stairs import Cell, stairs_of
from glowtown.city.model import OUTWARD, SLAB_METRES, WALL_METRES, CityModel, Side
from glowtown.core.arrays import Float3


class Suite(NamedTuple):
    """What a kind of room has. Each list is taken in turn, and None leaves a gap."""

    by_walls: tuple[Kind | None, ...]
    alone: tuple[Kind | None, ...] = (None,)
    has_rug: bool = False


_SUITES = {
    "hallway": Suite((Kind.POT_PLANT, None, None, Kind.BOOKCASE, None, None)),
    "living_room": Suite((Kind.SOFA, Kind.TELEVISION, Kind.BOOKCASE, Kind.SOFA, Kind.POT_PLANT), has_rug=True),
    "kitchen": Suite((Kind.KITCHEN, Kind.TABLE, Kind.KITCHEN, Kind.CABINET), (Kind.TABLE,)),
    "dining_room": Suite((Kind.TABLE, Kind.BOOKCASE, Kind.POT_PLANT, Kind.CABINET), (Kind.TABLE,), has_rug=True),
    "bedroom": Suite((Kind.BED, Kind.WARDROBE, Kind.DESK, Kind.BED, Kind.BOOKCASE), has_rug=True),
    "bathroom": Suite((Kind.BATH, Kind.BASIN, Kind.CABINET, None)),
    "store": Suite((Kind.RACK, Kind.CRATES, Kind.RACK, Kind.BARRELS), (Kind.CRATES, Kind.RACK)),
    "shop": Suite((Kind.COUNTER, Kind.SHELVES, None, Kind.SHELVES, Kind.CRATES, Kind.SHELVES), (Kind.SHELVES,)),
    "lobby": Suite((Kind.COUNTER, Kind.POT_PLANT, Kind.SOFA, None, Kind.SOFA, None), (Kind.SOFA, Kind.POT_PLANT)),
    "core": Suite((Kind.POT_PLANT, None, Kind.CABINET, None, None)),
    "office": Suite((Kind.DESK, Kind.CABINET, Kind.DESK, Kind.POT_PLANT, Kind.BOOKCASE), (Kind.DESK,)),
    "open_office": Suite((Kind.DESK, Kind.CABINET, Kind.DESK, Kind.POT_PLANT, None), (Kind.DESK,)),
    "meeting_room": Suite((Kind.TABLE, Kind.TELEVISION, Kind.POT_PLANT, Kind.SOFA), (Kind.TABLE,), has_rug=True),
    "factory_hall": Suite(
        (Kind.MACHINE, Kind.BARRELS, None, Kind.CRATES, Kind.RACK), (Kind.MACHINE,) * 3 + (Kind.RACK,) * 2 + (None,)
    ),
}
_COLOURS = (
    (186, 84, 72), (70, 116, 160), (92, 146, 116), (222, 176, 84), (132, 104, 152), (96, 150, 160), (204, 128, 84),
)  # fmt: skip
_STEPS = OUTWARD.tolist()
_PASSAGE_METRES = 2.0
"""How much of a cell a piece leaves, with the walls on both sides."""
_SHALLOWEST_METRES = 0.45
_GAP_METRES = 0.03
_TALL_METRES = 1.6
_FREE_METRES = 0.5
_BOARDS_METRES = 0.035


class Room(NamedTuple):
    kind: str
    area: Area
    """The rectangle round it."""
    place: Float3
    """On the floor, with room to stand."""


@dataclass(frozen=True, eq=False)
class _Furnishing:
    """That of all the floors that share a plan, at a height of 0."""

    things: Things
    places: list[list[tuple[float, float]]]
    """By room: its free places, from the best."""


def furniture_of(city: CityModel, floor: int) -> Things:
    """As it was built. `dressing.state` says which of it is still there."""
    if not (plan := plan_of(city, floor)):
        return np.empty(0, THING)
    things = _furnishing(city, floor, plan).things.copy()
    things["position"][:, 1] += city.level.base_of(city.floors.storey.item(floor))
    things["floor"] = floor
    return things


def rooms_of(city: CityModel, floor: int) -> list[Room]:
    if not (plan := plan_of(city, floor)):
        return []
    areas: dict[int, Area] = {}
    for cell, room in plan.room_at.items():
        areas[room] = areas.get(room, Area(*cell, 1, 1)).joined(Area(*cell, 1, 1))
    base = float(city.level.base_of(city.floors.storey.item(floor)))
    rooms = []
    for room, places in enumerate(_furnishing(city, floor, plan).places):
        feet = np.array([(x, base, z) for x, z in places])
        reach = np.array([(-_FREE_METRES, 0.1, -_FREE_METRES), (_FREE_METRES, 1.8, _FREE_METRES)])
        x, z = places[int(city.clearings.cover(feet[:, None] + reach).argmin())]
        rooms.append(Room(plan.kinds[room], areas[room], (x, base, z)))
    return rooms


def _furnishing(city: CityModel, floor: int, plan: Plan) -> _Furnishing:
    return city.cached(("furniture", plan), None, lambda: _Furnisher(city, floor, plan).furnish())


def _is_tall(kind: Kind | None) -> bool:
    return bool(kind and BULKS[kind].height > _TALL_METRES)


class _Furnisher:
    def __init__(self, city: CityModel, floor: int, plan: Plan) -> None:
        self._plan = plan
        self._cell = city.level.cell_metres
        self._ceiling = city.level.floor_metres - SLAB_METRES
        self._random = Random(f"furniture {city.level.seed} {plan.area} {not city.floors.storey.item(floor)}")
        self._rows: list[tuple[float, ...]] = []
        """The kind, x, y, z, side that it faces and colour of each piece."""
        x, y, width, height = plan.area
        self._doorways: dict[Cell, list[int]] = {}
        for column, row, side in plan.entrances:
            self._doorways.setdefault((column, row), []).append(side)
        for edge in (edge for edge, has_doorway in plan.partitions.items() if has_doorway):
            before, own = edge.cells
            self._doorways.setdefault(before, []).append((edge.side + 2) % 4)
            self._doorways.setdefault(own, []).append(edge.side)
        self._kept_clear = {(x + (width - i) // 2, y + (height - k) // 2) for i in (0, 1) for k in (0, 1)}
        self._kept_clear |= {cell for edge in plan.openings for cell in edge.cells}
        self._stairs = stairs = stairs_of(city, city.floors.building.item(floor))
        if stairs:
            self._kept_clear |= {stairs.foot, stairs.head}

    def furnish(self) -> _Furnishing:
        rooms: list[list[Cell]] = [[] for _ in self._plan.kinds]
        for cell, room in sorted(self._plan.room_at.items()):
            rooms[room].append(cell)
        places = [self._furnish_room(_SUITES[kind], cells) for kind, cells in zip(self._plan.kinds, rooms, strict=True)]
        rows = np.array(self._rows).reshape(-1, 6)
        kind, side, colour = rows[:, [0, 4, 5]].astype(np.intp).T
        things = make_things(kind, rows[:, 1:4:2], rows[:, 2], turn=facing(side), colour=np.array(_COLOURS)[colour])
        return _Furnishing(things, places)

    def _furnish_room(self, suite: Suite, cells: list[Cell]) -> list[tuple[float, float]]:
        cell = self._cell
        middle_x, middle_z = ((sum(part) / len(cells) + 0.5) * cell for part in zip(*cells, strict=True))
        due: list[Kind | None] = []
        alone = itertools.cycle(suite.alone)
        places = []
        for x, y in cells:
            here = (x + 0.5) * cell, (y + 0.5) * cell
            if len(cells) < 3 or (x + y) % 2 == 0:
                self._add(Kind.CEILING_LIGHT, *here, Side.SOUTH, self._ceiling - 0.02)
            walls = self._walls_of(x, y)
            doorways = self._doorways.get((x, y), [])
            if doorways:  # only a small room can't spare the cell, and then the far wall is used
                walls = [side for side in walls if len(cells) < 3 and doorways == [(side + 2) % 4]]
            is_open = not (walls or doorways) and x % 4 > 0 and self._is_roomy(x, y)
            if (x, y) in self._kept_clear or not (walls or is_open):
                places.append((0, *here))
            elif walls:
                blank = [side for side in walls if not self._is_outer(x, y, side)]
                due = due or list(suite.by_walls)
                # What is tall waits for a wall with no window.
                turn = next((at for at, kind in enumerate(due) if blank or not _is_tall(kind)), None)
                kind = None if turn is None else due.pop(turn)
                due += suite.by_walls if turn is None else ()
                places.append((1, *self._put_by_wall(kind, x, y, blank if _is_tall(kind) else walls)))
            elif (kind := next(alone)) and self._fits(kind):
                self._add(kind, *here, Side.SOUTH if y % 2 else Side.NORTH)
        is_whole = (int(middle_x // cell), int(middle_z // cell)) in cells
        if suite.has_rug and is_whole and len(cells) > 1:
            self._add(Kind.RUG, middle_x, middle_z, Side.SOUTH if cells[0][0] != cells[-1][0] else Side.EAST)
        places.sort(key=lambda place: (abs(place[1] - middle_x) + abs(place[2] - middle_z), place[0]))
        return [(x, z) for _, x, z in places]

    def _put_by_wall(self, kind: Kind | None, x: int, y: int, walls: list[int]) -> tuple[float, float]:
        """Returns a free place in front of it."""
        cell = self._cell
        middle_x, middle_z = (x + 0.5) * cell, (y + 0.5) * cell
        if not (kind and self._fits(kind)):
            return middle_x, middle_z
        side = walls[int(self._random.random() * len(walls))]
        dx, dz = _STEPS[side]
        back = cell / 2 - (WALL_METRES if self._is_outer(x, y, side) else PARTITION_METRES / 2) - _GAP_METRES
        depth = BULKS[kind].depth
        self._add(kind, middle_x + dx * (back - depth / 2), middle_z + dz * (back - depth / 2), (side + 2) % 4)
        free = min(back - depth - _FREE_METRES, 0)
        return middle_x + dx * free, middle_z + dz * free

    def _add(self, kind: Kind, x: float, z: float, side: int, height: float = _BOARDS_METRES) -> None:
        self._rows.append((kind, x, height, z, side, int(self._random.random() * len(_COLOURS))))

    def _fits(self, kind: Kind) -> bool:
        bulk = BULKS[kind]
        has_room = bulk.depth <= max(self._cell - _PASSAGE_METRES, _SHALLOWEST_METRES)
        return has_room and bulk.width <= self._cell - 2 * WALL_METRES

    def _walls_of(self, x: int, y: int) -> list[int]:
        return [side for side in range(4) if self._is_outer(x, y, side) or Edge.of(x, y, side) in self._plan.partitions]

    def _is_outer(self, x: int, y: int, side: int) -> bool:
        return not self._plan.area.holds(x + _STEPS[side][0], y + _STEPS[side][1])

    def _is_roomy(self, x: int, y: int) -> bool:
        """Whether it is clear of the stairs, so that there is a way round on every side."""
        return not (self._stairs and self._stairs.area.grown(1).holds(x, y))
