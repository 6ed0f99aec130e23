"""The ground as searches and agents need it: what lies on each edge of each cell, and what each step costs.

Upper floors are small grids that are packed into the same arrays, below the map. So an agent's cell is that of its
place on the map, plus its layer's shift, and one search runs over all of them.
"""

from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from glowtown.ai import dijkstra
from glowtown.ai.dijkstra import ARRIVAL_FROM, BLOCKED, DIAGONAL, MAX_STRAIGHT, ROUGH_DIAGONAL, SEALED
from glowtown.core.arrays import Ints, differs_from_previous, expand
from glowtown.world.crowd import AGENT_RADIUS, DOORWAY_SHIFT, Column, Ground
from glowtown.world.heaps import heap_heights
from glowtown.world.layers import Layer, Stairway

# An edge is four bits: it has a wall or a shore; the wall is in this cell; a doorway goes through; it has a wall.
CLOSED = 1
SLAB = 2
DOOR = 4
WALL = 8
LINK = WALL
"""An edge that leads to another layer is open, and yet can't be seen across."""
EDGE_BITS = 4
EDGE_MASK = 15
_WALL_AND_DOORWAY = 1 | 1 << DOORWAY_SHIFT
# A cell's flags, above a bit for each closed side. It is hemmed if any of its eight steps meets anything.
ROUGH = 16
HEMMED = 32
CLUTTERED = 64
"""An obstacle is near enough to be steered round."""
STAIRS = 128
"""It is on or beside a flight, or a link leaves it."""
# An anchor or a gate is a byte: the number of its place, and above that what stands in the way.
PLACE_MASK = 31
BARRIER_SHIFT = 5
DRESSING, BODY = 1, 2
DRESSING_COST = 16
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
_SPARE_CELLS = 1 << 13
_NOWHERE = -2
"""The room of water."""


class _Placed(NamedTuple):
    """A layer, and the cells of the map that it has."""

    ground: Ground
    x: int
    y: int
    width: int
    height: int


class Grid:
    """Its arrays are flat, with a border of water."""

    def __init__(self, ground: Ground, origin: float = 0.0) -> None:
        """With an `origin`, it is a square of an open plane that begins there. Whatever is outside is at its rim."""
        self.ground = ground
        self.origin = origin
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
        self.rooms = np.pad(np.where(ground.water, _NOWHERE, ground.rooms), 1, constant_values=_NOWHERE).ravel()
        self.size = self.map_size = len(self.water)
        self._layers = [_Placed(ground, 0, 0, self.width, self.height)]
        self.shifts = np.zeros(1, np.intp)
        self.bases = np.zeros(1, np.float32)
        self.extents = np.array([[0], [0], [self.width - 1], [self.height - 1]], np.intp)
        """(4, layers): the first and the last cell of the map that each has."""
        self._shelf = (self.height + 2, 1, 0)
        """The row and the column at which the next layer may go, and the height of those in that row."""
        self._stairways: dict[int, Stairway] = {}
        self._slots: dict[int, int] = {}
        self._planes = np.zeros((3, 1), np.float32)
        self._link_sources: dict[int, list[int]] = {}
        # These stay zeros, and so take no memory, wherever there are no stairs and no obstacles.
        self._flight, self.link_layer, self.link_jump = (np.zeros(self.size, np.int32) for _ in range(3))
        self._fences, self.link_way, self.anchors = (np.zeros(self.size, np.uint8) for _ in range(3))
        self._is_link_end, self.is_cluttered = (np.zeros(self.size, bool) for _ in range(2))
        self.gates = np.zeros((self.size, 2), np.uint8)
        """For each cell's west and north edges."""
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

    @property
    def has_layers(self) -> bool:
        return len(self._layers) > 1

    def cell_of(self, layer: int, x: int | Ints, y: int | Ints) -> Column:
        cells: Column = (np.asarray(y, np.intp) + 1) * self.stride + x + 1 + self.shifts[layer]
        return cells

    def map_cells(self, cells: Column, layer: Column | int) -> Column:
        """(2, n): the x and y on the map."""
        y, x = np.divmod(cells - self.shifts.take(layer) - self._first_cell, self._stride)
        return np.array([x, y])

    def by_layer(self, values: Column) -> list[Column]:
        """A value for each cell, as a [y, x] grid for each layer."""
        rows = values.reshape(-1, self.stride)
        corners = (
            divmod(int(self.cell_of(layer, x, y)), self.stride) for layer, (_, x, y, *_) in enumerate(self._layers)
        )
        return [
            rows[y : y + each.height, x : x + each.width] for (y, x), each in zip(corners, self._layers, strict=True)
        ]

    def update(self, x: Ints, y: Ints, layer: int = 0) -> Column:
        """Read these cells of the map again. Returns those whose walls or shores have come or gone."""
        ground, left, top, _, _ = self._layers[layer]
        cells = self.cell_of(layer, x, y)
        own = y - top, x - left
        rebuilt: Column = cells[(self.walls[cells] != ground.walls[own]) | (self.water[cells] != ground.water[own])]
        self.layout_revision += len(rebuilt) > 0 or bool((self._rubble[cells] != ground.rubble[own]).any())
        self.walls[cells], self._rubble[cells] = ground.walls[own], ground.rubble[own]
        self._resistance[cells] = ground.resistance[own]
        self.water[cells] = ground.water[own]
        self.rooms[cells] = np.where(ground.water[own], _NOWHERE, ground.rooms[own])
        self.rewrite(cells)
        return rebuilt

    def rewrite(self, cells: Column) -> None:
        """Works out the steps round these cells afresh."""
        around = np.sort((cells[:, None] + self.offsets).ravel())
        around = around[differs_from_previous(around) & (around > self.stride) & (around < self.size - self.stride - 1)]
        self._write_edges(around)
        self._write_diagonals(around)

    def add_layer(self, layer: Layer) -> Column:
        """Returns its cells. The arrays may be replaced by larger ones."""
        height, width = layer.ground.water.shape
        row, column, tallest = self._shelf
        if column + width >= self.stride:
            row, column, tallest = row + tallest + 1, 1, 0
        self._shelf = row, column + width + 1, max(tallest, height)
        if (missing := (row + height + 1) * self.stride - self.size) > 0:
            spare = max(_SPARE_CELLS, self.size - self.map_size)
            self._grow(-(-(missing + spare) // self.stride) * self.stride)
        self._layers.append(_Placed(layer.ground, layer.x, layer.y, width, height))
        self.shifts = np.append(self.shifts, (row - layer.y - 1) * self.stride + column - layer.x - 1)
        self.bases = np.append(self.bases, np.float32(layer.base))
        self.extents = np.column_stack([self.extents, (layer.x, layer.y, layer.x + width - 1, layer.y + height - 1)])
        y, x = np.divmod(np.arange(width * height), width)
        return self.update(x + layer.x, y + layer.y, len(self._layers) - 1)

    def set_stairway(self, key: int, stairway: Stairway) -> Column:
        """Returns the cells that it has changed."""
        if (old := self._stairways.get(key)) == stairway:
            return np.zeros(0, np.intp)
        self._stairways[key] = stairway
        if key not in self._slots:
            self._slots[key] = self._planes.shape[1]
            self._planes = np.column_stack([self._planes, np.array(stairway.plane, np.float32)])
        changed = (self._mark_stairway(old, 0) if old else []) + self._mark_stairway(stairway, self._slots[key])
        self.layout_revision += 1
        self.rewrite(cells := np.array(changed, np.intp))
        return cells

    def heights(self, position: Column, cells: Column, layer: Column) -> Column:
        """Of what there is to stand on."""
        flight = self._flight.take(cells)
        across, down, level = self._planes.take(flight, axis=1)
        heights = np.where(flight > 0, across * position[0] + down * position[1] + level, self.bases.take(layer))
        if len(rows := self._rubble.take(cells).nonzero()[0]):
            heights[rows] = heap_heights(self.ground.rubble, self.cell_metres, *position.take(rows, axis=1))
        return heights

    def ahead(self, cells: Column, direction: Column) -> Column:
        """The cell that a step leads to, which may be on another layer."""
        ahead: Column = cells + self.offsets.take(direction)
        if self.has_layers:
            ahead += self.link_jump.take(cells) * (self.link_way.take(cells) == direction)
        return ahead

    def count_crowd(self, position: Column, layer: Column) -> None:
        """A crowded cell is dearer, so a big horde takes several streets and doors at once."""
        cells = self.locate(position, layer)[0]
        np.add.at(self._counts, cells, np.float32(1))
        density = self._counts.take(cells) / np.float32(self.cell_metres * self.cell_metres)
        self._counts[cells] = 0
        self.set_crowding(cells, np.clip(density - _FREE_DENSITY, 0, _PACKED_DENSITY) * _COST_PER_DENSITY)

    def set_crowding(self, cells: Column, costs: Column) -> None:
        self.crowding[self._crowded] = 0
        self.crowding[cells] = costs
        self._crowded = cells

    def locate(self, position: Column, layer: Column) -> tuple[Column, Column]:
        """For (2, n) places on the map: their cells, and where they are within them, in metres."""
        if self.origin:
            position = np.clip(position - np.float32(self.origin), 1.5 * self._cell, self._far[0, 0] - 1.5 * self._cell)
        corner = np.floor(position / self._cell)
        whole = corner.astype(np.int32)  # processors convert and multiply these several at a time
        cells = (whole[1] * self.stride + whole[0]).astype(np.intp, copy=False)
        cells += (self.shifts + self._first_cell).take(layer) if self.has_layers else self._first_cell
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

    def covers(self, x: float, z: float, layer: int = 0) -> bool:
        _, left, top, width, height = self._layers[layer]
        across, down = x / self.cell_metres - left, z / self.cell_metres - top
        return bool(self.origin) or (0 <= across < width and 0 <= down < height)

    def cell_at(self, x: float, z: float, layer: int = 0) -> int:
        """The nearest that the layer has."""
        _, left, top, width, height = self._layers[layer]
        column = min(max(int((x - self.origin) // self.cell_metres), left), left + width - 1)
        row = min(max(int((z - self.origin) // self.cell_metres), top), top + height - 1)
        return int((row + 1) * self.stride + column + 1 + self.shifts.item(layer))

    def middles(self, cells: Column, layer: Column | int) -> Column:
        """(2, n), in metres."""
        middles: Column = (self.map_cells(cells, layer).astype(np.float32) + np.float32(0.5)) * self._cell
        return middles + np.float32(self.origin)

    def onto_map(self, position: Column) -> Column:
        position = position.astype(np.float32)
        return position if self.origin else np.minimum(np.maximum(position, 0), self._far)

    def is_clear(self, start: Column, end: Column, layer: Column, barrier: int = CLOSED | LINK) -> Column:
        """Whether each line between (2, n) places on the map passes every `barrier`. `WALL` lets it cross water."""
        if self.origin:
            return np.ones(start.shape[1], bool)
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
            cells = (crossed + 1) * along + (row.astype(np.intp) + 1) * across + self.shifts.take(layer[line])
            edge = self.edges.take(cells, mode="clip") >> EDGE_BITS * LOW_SIDE[axis]
            through = (edge & DOOR > 0) & (np.abs(aside - row - 0.5) * self.cell_metres < self.half_door)
            clear[line[(edge & barrier > 0) & ~through]] = False
        return clear

    def _grow(self, cells: int) -> None:
        def longer(array: Column, fill: int = 0) -> Column:
            grown = np.zeros((len(array) + cells, *array.shape[1:]), array.dtype)
            if fill or array.any():
                grown[: len(array)], grown[len(array) :] = array, fill
            return grown

        fills = {"water": 1, "rooms": _NOWHERE}
        for name in [
            name
            for name, array in vars(self).items()
            if isinstance(array, np.ndarray) and array.shape[:1] == (self.size,)
        ]:
            setattr(self, name, longer(getattr(self, name), fills.get(name, 0)))
        self.size += cells
        links = dijkstra.Links(self._is_link_end, self._link_sources)
        self.graph = self.graph._replace(
            edge_costs=longer(self.graph.edge_costs, BLOCKED), crowding=self.crowding, links=links
        )

    def _mark_stairway(self, stairway: Stairway, slot: int) -> list[int]:
        """A `slot` of 0 takes it away. Returns its cells."""
        cells = [int(self.cell_of(stairway.layer, x, y)) for x, y in stairway.cells]
        sides = 1 << (stairway.up + 1) % 4 | 1 << (stairway.up + 3) % 4
        for cell in cells:
            self._flight[cell] = slot
            self._fences[cell] = (sides | (cell == cells[-1]) << stairway.up) * bool(slot)
        for layer, x, y, side, to_layer in map(astuple, stairway.links):
            cells.append(source := int(self.cell_of(layer, x, y)))
            jump = self.shifts.item(to_layer) - self.shifts.item(layer)
            self.link_way[source], self.link_layer[source], self.link_jump[source] = (
                (side + 1) * bool(slot),
                to_layer,
                jump,
            )
            end = source + self.offsets.item(side + 1) + jump
            node = {dijkstra.nodes_at([source], side + 1).item()}
            known = set(self._link_sources.get(end, ()))
            self._link_sources[end] = sorted(known | node if slot else known - node)
            self._is_link_end[end] = bool(self._link_sources[end])
        return cells

    def _write_edges(self, cells: slice | Column) -> None:
        mine = self.walls[cells]
        edges = np.zeros(len(mine), np.uint16)
        is_mending = not isinstance(cells, slice)  # a new grid has no stairs or obstacles yet
        for side in range(4):
            others = _moved(cells, self.offsets[side + 1])
            facing = (side + 2) % 4
            theirs = self.walls[others]
            shore = self.water[cells] | self.water[others]
            slab = mine >> side & 1
            if is_mending:
                shore |= (self._fences[cells] >> side | self._fences[others] >> facing) & 1 > 0
                slab |= self._fences[cells] >> side & 1
            wall = (mine >> side | theirs >> facing) & 1
            my_solid = mine >> side & _WALL_AND_DOORWAY == 1
            their_solid = theirs >> facing & _WALL_AND_DOORWAY == 1
            solid = my_solid | their_solid
            door = wall & ~(solid | shore)
            edge = ((wall | shore) | slab * SLAB | door * DOOR | wall * WALL).astype(np.uint16)
            health = (self._resistance[cells] * my_solid).astype(np.int32) + self._resistance[others] * their_solid
            cost = solid * np.int32(WALL_COST) + health // HEALTH_PER_CELL
            cost += (self._rubble[cells] | self._rubble[others]) > 0
            cost = np.minimum(cost, MAX_STRAIGHT)
            if is_mending:
                edge[self.link_way[cells] == side + 1] = LINK
                barrier = self.gates[cells if side in LOW_SIDE else others, side % 2] >> BARRIER_SHIFT
                cost = np.minimum(cost + (barrier == DRESSING) * DRESSING_COST, MAX_STRAIGHT)
                # Only the step into a body counts, so a wall of them costs the same however it lies on the grid.
                cost[(barrier == BODY) & (self.anchors[others] >> BARRIER_SHIFT != BODY)] = SEALED
            edges |= edge << EDGE_BITS * side
            self.graph.edge_costs[cells, ARRIVAL_FROM[side + 1]] = np.maximum(cost, shore * np.int32(BLOCKED))
        self.edges[cells] = edges

    def _write_diagonals(self, cells: slice | Column) -> None:
        """A diagonal step needs all four edges that meet at its corner to be open."""
        mine = self.edges[cells]
        rough = self._rubble[cells] > 0
        flags = rough * np.uint8(ROUGH)
        if is_mending := not isinstance(cells, slice):
            flags |= self.is_cluttered[cells] * np.uint8(CLUTTERED)
            is_by_flight = self._flight[np.asarray(cells) + self.offsets[:5, None]].any(axis=0)
            flags |= (is_by_flight | (self.link_way[cells] > 0)) * np.uint8(STAIRS)
        for side in range(4):
            others = _moved(cells, self.offsets[side + 5])
            near, far = _CLOSED_AT_CORNER[side], _CLOSED_AT_CORNER[(side + 2) % 4]
            shut = (mine & near | self.edges[others] & far > 0) | self.water[others]
            is_barred = is_mending and self._is_barred_at_corner(np.asarray(cells), side)
            cost = np.uint8(DIAGONAL) + (rough | (self._rubble[others] > 0)) * np.uint8(ROUGH_DIAGONAL - DIAGONAL)
            self.graph.edge_costs[cells, ARRIVAL_FROM[side + 5]] = cost | (shut | is_barred) * np.uint8(BLOCKED)
            flags |= shut * np.uint8(HEMMED) | (mine >> EDGE_BITS * side & CLOSED).astype(np.uint8) << side
        self.flags[cells] = flags

    def _is_barred_at_corner(self, cells: Column, side: int) -> Column:
        """Whether an obstacle bars any of the four edges at the corner that a diagonal step crosses."""
        dx, dy = dijkstra.STEPS[:, side + 5].tolist()
        corner = cells + max(dx, 0) + max(dy, 0) * self.stride
        gates = (
            self.gates[corner, 0]
            | self.gates[corner, 1]
            | self.gates[corner - self.stride, 0]
            | self.gates[corner - 1, 1]
        )
        barred: Column = gates > PLACE_MASK
        return barred


def _stops_by_edges(insets: Column, cell_metres: float, axis: int) -> Column:
    """By `_FACING_EDGES` and `_LINED_UP`. An edge that is open stops an agent only far beyond it."""
    keys = np.arange(_FACING_EDGES + _LINED_UP + 1)
    edges = np.stack([keys >> EDGE_BITS * (sides[axis] - axis) & EDGE_MASK for sides in (LOW_SIDE, HIGH_SIDE)])
    is_open = (edges & CLOSED == 0) | ((edges & DOOR > 0) & (keys & _LINED_UP > 0))
    low, high = np.where(is_open, np.float32(-cell_metres), insets[edges])
    return np.stack([low, np.float32(cell_metres) - high])


def _moved(cells: slice | Column, offset: int) -> slice | Column:
    return slice(cells.start + offset, cells.stop + offset) if isinstance(cells, slice) else cells + offset
