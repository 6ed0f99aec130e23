"""Fits routes between obstacles, which are finer than cells.

Each cell has an anchor, which is the free place nearest its middle. Each edge has a gate, from which both anchors can
be reached in a straight line. Where there is none, the edge is barred, and costs what stands in the way.
"""

import numpy as np

from glowtown.ai.grid import BARRIER_SHIFT, PLACE_MASK, Grid
from glowtown.ai.obstacles import ObstacleIndex, Pairs
from glowtown.core.arrays import differs_from_previous
from glowtown.world.crowd import Column

WALKER_METRES = 0.42
"""The radius for which there must be room. It is a player's, so that paths suit them too."""
_WALL_METRES = 0.62
"""An anchor keeps this far from its cell's edges, in case they have walls."""
_SHARES = 0, -0.5, 0.5, -1, 1
_SPOTS = np.array(
    sorted(((x, z) for x in _SHARES for z in _SHARES), key=lambda at: at[0] ** 2 + at[1] ** 2), np.float32
).T
_SIDES = np.array([(-1, 0, 1, 0), (0, 1, 0, -1)], np.float32)
_MOST_RINGS = 12
_MOST_KEPT = 1024


class Waypoints:
    def __init__(self, grid: Grid, index: ObstacleIndex) -> None:
        self._grid = grid
        self._index = index
        reach = np.float32(grid.cell_metres / 2 - _WALL_METRES)
        self._spots = _SPOTS * reach
        self._gate_spots = np.array(_SHARES, np.float32) * reach
        self._entries: dict[tuple[float, float, int], list[int]] = {}
        """A target that stands still is asked about in every tick."""
        self._layout = grid.layout_revision

    def anchors(self, cells: Column, layer: Column | int) -> Column:
        """(2, ...), in metres."""
        places: Column = self._grid.middles(cells, layer) + self._spots.take(
            self._grid.anchors[cells] & PLACE_MASK, axis=1
        )
        return places

    def gates(self, cells: Column, layer: Column | int, side: Column) -> tuple[Column, Column]:
        """For a side of each cell: its gate's place, and what bars it, if anything."""
        grid = self._grid
        gate = grid.gates[cells + np.array([0, grid.stride, 1, 0]).take(side), side % 2]
        out = _SIDES.take(side, axis=1)
        place = grid.middles(cells, layer) + out * np.float32(grid.cell_metres / 2)
        return place + np.abs(out[::-1]) * self._gate_spots.take(gate & PLACE_MASK), gate >> BARRIER_SHIFT

    def update(self, cells: Column, layer: Column) -> Column:
        """After the obstacles near these cells have changed. Returns the cells whose edges have opened or closed."""
        grid = self._grid
        pairs = self._index.bulky_pairs(cells)
        was = grid.is_cluttered[cells], grid.anchors[cells]
        grid.is_cluttered[cells] = np.bincount(pairs.who, minlength=len(cells)) > 0
        spots = grid.middles(cells, layer)[:, None, pairs.who] + self._spots[:, :, None]
        grid.anchors[cells] = self._best(pairs, len(cells), self._index.bars(pairs.entry, spots, spots, WALKER_METRES))
        changed = cells[(was[0] != grid.is_cluttered[cells]) | (was[1] != grid.anchors[cells])]
        barred = []
        for axis, step in enumerate((1, grid.stride)):
            # An edge goes by the cell after it, but that may be off the layer, so the place goes by either.
            edges, first = np.unique(np.concatenate([cells, cells + step]), return_index=True)
            own, is_after = first % len(cells), first >= len(cells)
            middles = grid.middles(cells[own], layer[own])
            middles[axis] += is_after * np.float32(grid.cell_metres)
            gates = self._find_gates(edges, middles, axis, step)
            before = grid.gates[edges, axis]
            grid.gates[edges, axis] = gates
            barred.append(edges[before >> BARRIER_SHIFT != gates >> BARRIER_SHIFT])
        if len(stale := np.concatenate([changed, *barred])):
            grid.rewrite(stale[stale < grid.size - grid.stride - 1])
        grid.layout_revision += bool(len(cells))
        return np.unique(np.concatenate(barred))

    def entries(self, x: float, z: float, layer: int) -> list[int]:
        """The cells by which a place is reached: its own, unless an obstacle parts it from that one's anchor."""
        grid = self._grid
        own = grid.cell_at(x, z, layer)
        if not grid.is_cluttered[own]:
            return [own]
        if self._layout != grid.layout_revision or len(self._entries) > _MOST_KEPT:
            self._layout = grid.layout_revision
            self._entries.clear()
        if (x, z, layer) not in self._entries:
            self._entries[x, z, layer] = self._find_entries(x, z, layer, own)
        return self._entries[x, z, layer]

    def _find_entries(self, x: float, z: float, layer: int, own: int) -> list[int]:
        grid = self._grid
        point = np.array([[x], [z]], np.float32)
        rings = min(int(self._index.reach_round(x, z, own) / grid.cell_metres) + 1, _MOST_RINGS)
        steps = np.arange(-rings, rings + 1) * grid.cell_metres
        cells = np.unique([grid.cell_at(x + i, z + k, layer) for i in steps.tolist() for k in steps.tolist()])
        cells = cells[~grid.water[cells] & (grid.anchors[cells] <= PLACE_MASK)]
        anchors = self.anchors(cells, layer)
        ends, layers = point.repeat(len(cells), axis=1), np.full(len(cells), layer)
        sees = self._index.are_clear(anchors, ends, layers, 0.05) & grid.is_clear(anchors, grid.onto_map(ends), layers)
        found: list[int] = cells[sees].tolist()
        return [own] if own in found or not found else found

    def _find_gates(self, edges: Column, middles: Column, axis: int, step: int) -> Column:
        grid = self._grid
        count = len(edges)
        who, entry = self._index.bulky_pairs(np.stack([edges, edges - step], axis=1).ravel())
        cells = np.where(who % 2, edges[who // 2] - step, edges[who // 2])
        anchors = middles[:, who // 2] + self._spots[:, grid.anchors[cells] & PLACE_MASK]
        anchors[axis] -= who % 2 * np.float32(grid.cell_metres)
        gates = middles[:, None, who // 2].repeat(len(_SHARES), axis=1)
        gates[axis] -= np.float32(grid.cell_metres / 2)
        gates[1 - axis] += self._gate_spots[:, None]
        return self._best(
            Pairs(who // 2, entry), count, self._index.bars(entry, anchors[:, None], gates, WALKER_METRES)
        )

    def _best(self, pairs: Pairs, count: int, barred: Column) -> Column:
        """For each of `count`, the first place with the least in its way, as a byte. `barred` is (places, pairs)."""
        best = np.zeros(count, np.uint8)
        if len(pairs.who):
            starts = np.flatnonzero(differs_from_previous(pairs.who))
            barriers = np.maximum.reduceat(barred * self._index.barriers[pairs.entry], starts, axis=1)
            best[pairs.who[starts]] = barriers.argmin(axis=0) | barriers.min(axis=0) << BARRIER_SHIFT
        return best
