"""The ground as searches and agents need it: what lies on each edge of each cell, and what each step costs."""

import numpy as np

from glowtown.ai import dijkstra
from glowtown.ai.dijkstra import ARRIVAL_FROM, BLOCKED, DIAGONAL, MAX_STRAIGHT, ROUGH_DIAGONAL
from glowtown.core.arrays import Ints, differs_from_previous, expand
from glowtown.world.crowd import AGENT_RADIUS, DOORWAY_SHIFT, Column, Ground

# An edge is four bits: it has a wall or a shore; the wall is in this cell; a doorway goes through; it has a wall.
CLOSED = 1
SLAB = 2
DOOR = 4
WALL = 8
EDGE_BITS = 4
EDGE_MASK = 15
_WALL_AND_DOORWAY = 1 | 1 << DOORWAY_SHIFT
# A cell's flags, above a bit for each closed side. It is hemmed if any of its eight steps meets anything.
ROUGH = 16
HEMMED = 32
LOW_SIDE, HIGH_SIDE = (0, 3), (2, 1)
"""By axis."""
STRAIGHT_COST = 12
DIAGONAL_COST = 17
"""Whole numbers, so that equal paths tie exactly."""
WALL_COST = 6
HEALTH_PER_CELL = 6
"""A wall is worth a walk of six cells, and one more for every six points of health."""
_FREE_DENSITY = 0.5
_PACKED_DENSITY = 2.2
_COST_PER_DENSITY = 6
"""In agents to a square metre. A packed cell costs about double."""
_DOOR_CLEARANCE = 0.2
_ELBOW_ROOM = 0.25
_LOW_SHIFTS, _HIGH_SHIFTS = (EDGE_BITS * np.array(sides, np.uint16)[:, None] for sides in (LOW_SIDE, HIGH_SIDE))
_FACING_EDGES, _LINED_UP = np.uint16(0x0F0F), np.uint16(0x0010)
"""A cell's two edges across one axis, and a spare bit between them."""
_CLOSED_AT_CORNER = [CLOSED << EDGE_BITS * side | CLOSED << EDGE_BITS * ((side + 1) % 4) for side in range(4)]
_CELLS_AT_ONCE = 1 << 16


class Grid:
    """Its arrays are flat, with a border of water."""

    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.cell_metres = ground.cell_metres
        self.height, self.width = ground.water.shape
        self.stride = self.width + 2
        self.offsets = dijkstra.offsets_of(self.stride)
        # NumPy would otherwise make an array of each number every time that it is used.
        self._cell = np.array(self.cell_metres, np.float32)
        self._stride = np.array(self.stride, np.intp)
        self._first_cell = np.array(self.stride + 1, np.intp)
        self._far = np.array([[self.width], [self.height]], np.float32) * self._cell - np.float32(0.01)
        self.half_door = ground.cell_metres * ground.door_share / 2 - _DOOR_CLEARANCE
        """How far from the middle of a doorway an agent's own middle may be."""
        edge = np.arange(EDGE_MASK + 1)
        self.insets = ((edge & CLOSED > 0) * AGENT_RADIUS + (edge & SLAB > 0) * ground.wall_metres).astype(np.float32)
        """By edge: how far from it an agent's middle keeps."""
        self._stops = [_stops_by_edges(self.insets, ground.cell_metres, axis) for axis in (0, 1)]
        self.water = np.pad(ground.water, 1, constant_values=True).ravel()
        self.walls = np.pad(ground.walls, 1).ravel()
        self._rubble = np.pad(ground.rubble, 1).ravel()
        self._resistance = np.pad(ground.resistance, 1).ravel()
        self.rooms = np.pad(np.where(ground.water, -2, ground.rooms), 1, constant_values=-2).ravel()
        self.size = len(self.water)
        self.layout_revision = 0
        """Rises when walls or rubble come or go, but not when a wall is only weakened."""
        self.edges = np.zeros(self.size, np.uint16)
        self.flags = np.zeros(self.size, np.uint8)
        self._counts = np.zeros(self.size, np.float32)
        edge_costs = np.full((self.size, 8), BLOCKED, np.uint8)
        self.crowding = np.zeros(self.size, np.uint8)
        self._crowded = np.zeros(0, np.intp)
        cost_table = dijkstra.make_cost_table(STRAIGHT_COST, DIAGONAL_COST)
        self.graph = dijkstra.Graph(edge_costs, self.stride, cost_table, self.crowding)
        end = self.size - self.stride - 1
        for write in (self._write_edges, self._write_diagonals):
            for first in range(self.stride + 1, end, _CELLS_AT_ONCE):
                write(slice(first, min(first + _CELLS_AT_ONCE, end)))

    def update(self, x: Ints, y: Ints) -> Column:
        """Read these cells again. Returns those whose walls have come or gone."""
        ground = self.ground
        cells = (y.astype(np.intp) + 1) * self.stride + x + 1
        rebuilt: Column = cells[self.walls[cells] != ground.walls[y, x]]
        self.layout_revision += len(rebuilt) > 0 or bool((self._rubble[cells] != ground.rubble[y, x]).any())
        self.walls[cells], self._rubble[cells] = ground.walls[y, x], ground.rubble[y, x]
        self._resistance[cells] = ground.resistance[y, x]
        around = np.sort((cells[:, None] + self.offsets).ravel())
        around = around[differs_from_previous(around) & ~self.water[around]]
        self._write_edges(around)
        self._write_diagonals(around)
        return rebuilt

    def count_crowd(self, position: Column) -> None:
        """A crowded cell is dearer, so a big horde takes several streets and doors at once."""
        cells = self.locate(position)[0]
        np.add.at(self._counts, cells, np.float32(1))
        density = self._counts.take(cells) / np.float32(self.cell_metres * self.cell_metres)
        self._counts[cells] = 0
        self.set_crowding(cells, np.clip(density - _FREE_DENSITY, 0, _PACKED_DENSITY) * _COST_PER_DENSITY)

    def set_crowding(self, cells: Column, costs: Column) -> None:
        self.crowding[self._crowded] = 0
        self.crowding[cells] = costs
        self._crowded = cells

    def locate(self, position: Column) -> tuple[Column, Column]:
        """For (2, n) places on the map: their cells, and where they are within them, in metres."""
        corner = np.floor(position / self._cell)
        whole = corner.astype(np.intp)
        cells = whole[1] * self._stride
        cells += whole[0]
        cells += self._first_cell
        corner *= self._cell
        return cells, position - corner

    def stops(self, cells: Column, axis: int, lined_up: Column) -> Column:
        """(2, n): the least and the most that an agent's place within each cell may become, along an axis.

        A doorway is open to those who are `lined_up` with it.
        """
        edges = self.edges.take(cells) >> EDGE_BITS if axis else self.edges.take(cells)
        stops: Column = self._stops[axis].take(edges & _FACING_EDGES | lined_up * _LINED_UP, axis=1)
        return stops

    def sidestep(self, ahead: Column, within: Column) -> Column:
        """What lines each agent up with the free part of the cell `ahead`, so that no wall's end snags it."""
        edges = self.edges.take(ahead)
        room = self.insets + np.float32(_ELBOW_ROOM) * (self.insets > 0)
        least = room.take(edges >> _LOW_SHIFTS & EDGE_MASK)
        most = np.float32(self.cell_metres) - room.take(edges >> _HIGH_SHIFTS & EDGE_MASK)
        sidestep: Column = np.minimum(np.maximum(within, least), most) - within
        return sidestep

    def covers(self, x: float, z: float) -> bool:
        return 0 <= x < self.width * self.cell_metres and 0 <= z < self.height * self.cell_metres

    def cell_at(self, x: float, z: float) -> int:
        """The nearest on the map."""
        column = min(max(int(x // self.cell_metres), 0), self.width - 1)
        row = min(max(int(z // self.cell_metres), 0), self.height - 1)
        cell: int = (row + 1) * self.stride + column + 1
        return cell

    def onto_map(self, position: Column) -> Column:
        inside: Column = np.minimum(np.maximum(position.astype(np.float32), 0), self._far)
        return inside

    def is_clear(self, start: Column, end: Column, barrier: int = CLOSED) -> Column:
        """Whether each line between (2, n) places on the map gets past every `barrier`: `CLOSED` or `WALL` edges."""
        start, end = start / np.float32(self.cell_metres), end / np.float32(self.cell_metres)
        first, last = np.floor(start).astype(np.intp), np.floor(end).astype(np.intp)
        clear = np.ones(start.shape[1], bool)
        for axis, (along, across) in enumerate(((1, self.stride), (self.stride, 1))):
            line, count = expand(np.abs(last[axis] - first[axis]))
            if not len(line):
                continue
            crossed = np.minimum(first[axis], last[axis])[line] + count + 1
            origin = start.take(line, axis=1)
            span = (end - start).take(line, axis=1)
            aside = origin[1 - axis] + span[1 - axis] * (crossed - origin[axis]) / span[axis]
            row = np.floor(aside)
            cells = (crossed + 1) * along + (row.astype(np.intp) + 1) * across
            edge = self.edges.take(cells) >> EDGE_BITS * LOW_SIDE[axis]
            through = (edge & DOOR > 0) & (np.abs(aside - row - 0.5) * self.cell_metres < self.half_door)
            clear[line[(edge & barrier > 0) & ~through]] = False
        return clear

    def _write_edges(self, cells: slice | Column) -> None:
        mine = self.walls[cells]
        edges = np.zeros(len(mine), np.uint16)
        for side in range(4):
            others = _moved(cells, self.offsets[side + 1])
            facing = (side + 2) % 4
            theirs = self.walls[others]
            shore = self.water[cells] | self.water[others]
            slab = mine >> side & 1
            wall = (mine >> side | theirs >> facing) & 1
            my_solid = mine >> side & _WALL_AND_DOORWAY == 1
            their_solid = theirs >> facing & _WALL_AND_DOORWAY == 1
            solid = my_solid | their_solid
            door = wall & ~(solid | shore)
            edges |= ((wall | shore) | slab * SLAB | door * DOOR | wall * WALL).astype(np.uint16) << EDGE_BITS * side
            health = (self._resistance[cells] * my_solid).astype(np.int32) + self._resistance[others] * their_solid
            cost = solid * np.int32(WALL_COST) + health // HEALTH_PER_CELL
            cost += (self._rubble[cells] | self._rubble[others]) > 0
            cost = np.maximum(np.minimum(cost, MAX_STRAIGHT), shore * np.int32(BLOCKED))
            self.graph.edge_costs[cells, ARRIVAL_FROM[side + 1]] = cost
        self.edges[cells] = edges

    def _write_diagonals(self, cells: slice | Column) -> None:
        """A diagonal step needs all four edges that meet at its corner to be open."""
        mine = self.edges[cells]
        rough = self._rubble[cells] > 0
        flags = rough * np.uint8(ROUGH)
        for side in range(4):
            others = _moved(cells, self.offsets[side + 5])
            near, far = _CLOSED_AT_CORNER[side], _CLOSED_AT_CORNER[(side + 2) % 4]
            shut = (mine & near | self.edges[others] & far > 0) | self.water[others]
            cost = np.uint8(DIAGONAL) + (rough | (self._rubble[others] > 0)) * np.uint8(ROUGH_DIAGONAL - DIAGONAL)
            self.graph.edge_costs[cells, ARRIVAL_FROM[side + 5]] = cost | shut * np.uint8(BLOCKED)
            flags |= shut * np.uint8(HEMMED) | (mine >> EDGE_BITS * side & CLOSED).astype(np.uint8) << side
        self.flags[cells] = flags


def _stops_by_edges(insets: Column, cell_metres: float, axis: int) -> Column:
    """By `_FACING_EDGES` and `_LINED_UP`. An edge that is open stops an agent only far beyond it."""
    keys = np.arange(_FACING_EDGES + _LINED_UP + 1)
    edges = np.stack([keys >> EDGE_BITS * (sides[axis] - axis) & EDGE_MASK for sides in (LOW_SIDE, HIGH_SIDE)])
    is_open = (edges & CLOSED == 0) | ((edges & DOOR > 0) & (keys & _LINED_UP > 0))
    low, high = np.where(is_open, np.float32(-cell_metres), insets[edges])
    return np.stack([low, np.float32(cell_metres) - high])


def _moved(cells: slice | Column, offset: int) -> slice | Column:
    return slice(cells.start + offset, cells.stop + offset) if isinstance(cells, slice) else cells + offset
