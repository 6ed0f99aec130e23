"""A floor's rooms, and the partitions and doorways between them.

A partition lies on the west or the north edge of a cell. Doorways are opened breadth-first from the stairs, so every
room can be reached. A building's upper floors are alike, as far as their outlines and placed objects allow.
"""

from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.interior.layouts import Layout, Shell, lay_out
from glowtown.city.interior.stairs import Box, Cell, doors_among, has_interior, stairs_of
from glowtown.city.model import SLAB_METRES, CityModel, Side

PARTITION_METRES = 0.16
"""How thick one is. It is centred on its edge."""
_PRIVATE = "bedroom", "bathroom", "store", "meeting_room"
Entrances = list[tuple[int, int, int]]
"""The cell and the side of each door in an outer wall."""


class Edge(NamedTuple):
    """One side of a cell of the map, which is `Side.WEST` or `Side.NORTH`."""

    x: int
    y: int
    side: int

    @staticmethod
    def of(x: int, y: int, side: int) -> "Edge":
        """From any side of a cell."""
        return Edge(x + (side == Side.EAST), y + (side == Side.SOUTH), Side.NORTH if side % 2 else Side.WEST)

    @property
    def cells(self) -> tuple[Cell, Cell]:
        """The one before it, and its own."""
        x, y, side = self
        return (x, y - 1) if side else (x - 1, y), (x, y)

    def box(self, cell_metres: float, start: float, stop: float, low: float, high: float) -> Box:
        """Of a partition's thickness. `start` and `stop` are metres along it, eastward or southward."""
        x, z = self.x * cell_metres, self.y * cell_metres
        half = PARTITION_METRES / 2
        if self.side:
            return x + start, low, z - half, x + stop, high, z + half
        return x - half, low, z + start, x + half, high, z + stop


class Plan:
    """A blast asks about only a few edges, so rooms and doorways are worked out when they are first needed."""

    def __init__(
        self, city: CityModel, building: int, area: Area, is_ground: bool, doors: Entrances, objects: list[list[float]]
    ) -> None:
        """`objects` are the outlines of those that are placed on the floor."""
        self.area = area
        self.entrances = doors
        self._objects = objects
        self._cell_metres = city.level.cell_metres
        self._stairs = stairs = stairs_of(city, building)
        hall = lane = None
        if stairs:
            hall = stairs.hall.moved(-area.x, -area.y)
            lane = Area(*stairs.cell(0, 1), 1, 1).joined(Area(*stairs.cell(1, 1), 1, 1)).moved(-area.x, -area.y)
        entrance = Side(doors[0][2] if doors else Side.SOUTH)
        shell = Shell(area.width, area.height, self._cell_metres, is_ground, hall, lane, entrance)
        self._random = Random(f"plan {city.level.seed} {area} {is_ground}")
        style = city.level.legend.building_types[city.buildings.type.item(building)].style
        self._layout = lay_out(style, shell, self._random)
        self._part_at = _parts(area, self._layout, stairs.area if stairs else Area(0, 0, 0, 0))
        self._at_the_middle = _edges_at_the_middle(area)

    @property
    def room_at(self) -> dict[Cell, int]:
        """It lacks the cells of the stairs."""
        return self._rooms[0]

    @cached_property
    def kinds(self) -> list[str]:
        """By room."""
        kinds = self._rooms[1]
        for x, y, _ in self.entrances:
            if kinds[room := self.room_at[x, y]] in _PRIVATE:
                kinds[room] = "lobby" if "core" in kinds else "hallway"
        return kinds

    @property
    def first_room(self) -> int:
        """The one at the foot of the stairs."""
        return self.room_at[self._stairs.foot] if self._stairs else len(self.kinds) - 1

    @cached_property
    def partitions(self) -> dict[Edge, bool]:
        """Whether each has a doorway."""
        return {edge: has_doorway for edge, has_doorway in self._between_rooms.items() if self._has_room_for(edge)}

    @property
    def openings(self) -> list[Edge]:
        """Where a partition is left out. One may be the only way in to a room."""
        return [edge for edge in self._between_rooms if edge not in self.partitions]

    def has_partition(self, edge: Edge) -> bool:
        before, own = map(self._part_at.get, edge.cells)
        return before != own and before is not None and own is not None and self._has_room_for(edge)

    @cached_property
    def _between_rooms(self) -> dict[Edge, bool]:
        return _partitions(self.room_at, self.first_room, self._random)

    @cached_property
    def _rooms(self) -> tuple[dict[Cell, int], list[str]]:
        return _rooms(self._part_at, self._layout)

    def _has_room_for(self, edge: Edge) -> bool:
        if edge in self._at_the_middle or not self._objects:
            return edge not in self._at_the_middle
        left, _, back, right, _, front = edge.box(self._cell_metres, 0, self._cell_metres, 0, 0)
        return not any(a < right and c > left and b < front and d > back for a, b, c, d in self._objects)


def plan_of(city: CityModel, floor: int) -> Plan | None:
    return city.cached(("plan", floor), None, lambda: _find_plan(city, floor))


def _find_plan(city: CityModel, floor: int) -> Plan | None:
    building = city.floors.building.item(floor)
    storey = city.floors.storey.item(floor)
    if not has_interior(city, building) or (storey and not stairs_of(city, building)):
        return None
    area = city.floors.area(floor)
    city.measure_objects(area)
    outlines = []
    if len(city.clearings.boxes):
        left, back, right, front = area.in_metres(city.level.cell_metres)
        low, high = city.level.base_of(storey), city.level.base_of(storey + 1) - SLAB_METRES
        objects = city.clearings.meeting(np.array([(left, low + 0.01, back), (right, high, front)]))
        outlines = objects[:, :, ::2].reshape(-1, 4).tolist()
    entrances = doors_among(city, city.floors.pieces(floor))
    key = "plan", building, area, not storey, str(entrances), str(outlines)
    return city.cached(key, None, lambda: Plan(city, building, area, not storey, entrances, outlines))


def _parts(area: Area, layout: Layout, flight: Area) -> dict[Cell, int]:
    """Which of the layout's rectangles each cell is in. Those of a hallway count as one."""
    parts: dict[Cell, int] = {}
    joined: dict[str, int] = {}
    for number, (kind, (x, y, width, height)) in enumerate(layout):
        part = joined.setdefault(kind, number) if kind in ("hallway", "core") else number
        for row in range(area.y + y, area.y + y + height):
            for column in range(area.x + x, area.x + x + width):
                parts[column, row] = part
    for row in range(flight.y, flight.y + flight.height):
        for column in range(flight.x, flight.x + flight.width):
            del parts[column, row]
    return parts


def _rooms(parts: dict[Cell, int], layout: Layout) -> tuple[dict[Cell, int], list[str]]:
    """A part that has been cut in two is two rooms."""
    room_at: dict[Cell, int] = {}
    kinds: list[str] = []
    for first, part in sorted(parts.items(), key=lambda item: item[1]):
        if first not in room_at:
            room_at[first] = len(kinds)
            for x, y in (queue := [first]):
                for cell in (x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1):
                    if cell not in room_at and parts.get(cell) == part:
                        room_at[cell] = len(kinds)
                        queue.append(cell)
            kinds.append(layout[part][0])
    return room_at, kinds


def _partitions(room_at: dict[Cell, int], first: int, random: Random) -> dict[Edge, bool]:
    between: dict[int, dict[int, list[Edge]]] = {}
    partitions = {}
    west, north = int(Side.WEST), int(Side.NORTH)
    for (x, y), room in room_at.items():
        for side, other in (west, room_at.get((x - 1, y), room)), (north, room_at.get((x, y - 1), room)):
            if other != room:
                partitions[edge := Edge(x, y, side)] = False
                shared = between.setdefault(room, {}).setdefault(other, [])
                between.setdefault(other, {})[room] = shared
                shared.append(edge)
    reached = {first}
    for room in (queue := [first]):
        for other, shared in between.get(room, {}).items():
            if other not in reached:
                reached.add(other)
                queue.append(other)
                partitions[shared[int(random.random() * len(shared))]] = True
    return partitions


def _edges_at_the_middle(area: Area) -> list[Edge]:
    """Those that pass through it, as some do where a side has an even number of cells."""
    x, y = area.x + area.width // 2, area.y + area.height // 2
    columns = [x] if area.width % 2 else [x - 1, x]
    rows = [y] if area.height % 2 else [y - 1, y]
    edges = [] if area.width % 2 else [Edge(x, row, Side.WEST) for row in rows]
    return edges + ([] if area.height % 2 else [Edge(column, y, Side.NORTH) for column in columns])
