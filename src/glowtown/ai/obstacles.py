"""Which obstacles are near each cell, and their geometry: distances to them, and lines past them."""

from typing import NamedTuple

import numpy as np

from glowtown.ai.grid import BODY, DRESSING, Grid
from glowtown.core.arrays import differs_from_previous, expand, runs
from glowtown.world.crowd import AGENT_METRES, AGENT_RADIUS, STEP_METRES, Column, length_of, pick_rows
from glowtown.world.layers import Obstacles

SAFE_METRES = 0.86
"""How far an agent can go without meeting an obstacle that its cell doesn't list. No step is longer."""
_MARGIN_METRES = AGENT_RADIUS + SAFE_METRES
_SAMPLE_METRES = 1.4
"""The cells under points this far apart list all that a walker along a line could touch."""
_TINY = np.float32(1e-9)


class Pairs(NamedTuple):
    """A place for each obstacle near each of some cells, in the order of the cells."""

    who: Column
    """An index into the cells."""
    entry: Column


class ObstacleIndex:
    """Each cell's obstacles lie together in a pool, in the order of their owners. A change appends them afresh."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._starts, self.counts = (np.zeros(grid.size, np.int32) for _ in range(2))
        self.shapes = np.zeros((7, 0), np.float32)
        self.owners = np.zeros(0, np.int64)
        self.barriers = np.zeros(0, np.uint8)
        """`DRESSING` or `BODY`, or 0 for a post."""
        self._end = self.total = 0

    def grow(self) -> None:
        """After the grid has."""
        self._starts, self.counts = (
            np.pad(each, (0, self._grid.size - len(each))) for each in (self._starts, self.counts)
        )

    def change(self, removed: Obstacles, added: Obstacles) -> tuple[Column, Column]:
        """Returns the cells where routes may differ, and their layers."""
        gone, gone_cells = self._cells_near(removed)
        new, new_cells = self._in_the_way(added, *self._cells_near(added))
        cells = np.unique(np.concatenate([gone_cells, new_cells]))
        who, entry = self.pairs(cells)
        owners, ranks = np.unique(np.concatenate([self.owners[entry], removed.owner[gone]]), return_inverse=True)
        keys = np.concatenate([cells[who], gone_cells]).astype(np.int64) * len(owners) + ranks
        is_kept = ~np.isin(keys[: len(who)], keys[len(who) :])
        kept = entry[is_kept]
        barriers = (np.where(added.owner > 0, BODY, DRESSING) * ~added.is_post).astype(np.uint8)
        listed = np.concatenate([cells[who[is_kept]], new_cells])
        owners = np.concatenate([self.owners[kept], added.owner[new]])
        order = np.lexsort((owners, listed))
        shapes = np.concatenate([self.shapes[:, kept], added.shape[:, new]], axis=1)
        self.total += len(listed) - len(who)
        self.counts[cells] = 0
        self._append(
            listed[order], shapes[:, order], owners[order], np.append(self.barriers[kept], barriers[new])[order]
        )
        is_bulky = ~np.concatenate([removed.is_post[gone], added.is_post[new]])
        cells, first = np.unique(np.concatenate([gone_cells, new_cells])[is_bulky], return_index=True)
        return cells, np.concatenate([removed.layer[gone], added.layer[new]])[is_bulky][first]

    def pairs(self, cells: Column) -> Pairs:
        who, place = expand(pick_rows(self.counts, cells))
        return Pairs(who, pick_rows(pick_rows(self._starts, cells), who) + place)

    def bulky_pairs(self, cells: Column) -> Pairs:
        who, entry = self.pairs(cells)
        kept = self.barriers.take(entry).nonzero()[0]
        return Pairs(who.take(kept), entry.take(kept))

    def distances(self, entry: Column, point: Column) -> Column:
        """How far each of (2, ..., n) points is from its obstacle."""
        shape = pick_rows(self.shapes, entry)
        beyond = np.abs(_to_local(shape, point))
        beyond[0] -= shape[4]
        beyond[1] -= shape[5]
        distances: Column = length_of(np.maximum(beyond, 0, out=beyond)) - shape[6]
        return distances

    def gaps(self, entry: Column, point: Column) -> tuple[Column, Column]:
        """The `distances`, and the unit ways out. Inside an obstacle's core there is no way."""
        shape = pick_rows(self.shapes, entry)
        local = _to_local(shape, point)
        away = local - np.minimum(np.maximum(local, -shape[4:6]), shape[4:6])
        distance = length_of(away)
        away /= distance + _TINY
        way = np.empty_like(away)
        way[0] = away[0] * shape[2] - away[1] * shape[3]
        way[1] = away[0] * shape[3] + away[1] * shape[2]
        return distance - shape[6], way

    def bars(self, entry: Column, start: Column, end: Column, radius: float) -> Column:
        """Whether each obstacle is in the way of a circle's move. The places are (2, ..., n).

        It looks for an axis that separates the two: the obstacle's own, one across the move, or the way to either end.
        """
        shape = pick_rows(self.shapes, entry)
        half_x, half_z, reach = shape[4], shape[5], shape[6] + np.float32(radius)
        (ax, az), (bx, bz) = _to_local(shape, start), _to_local(shape, end)
        wide, deep = half_x + reach, half_z + reach
        is_clear = (np.minimum(ax, bx) >= wide) | (np.maximum(ax, bx) <= -wide)
        is_clear |= (np.minimum(az, bz) >= deep) | (np.maximum(az, bz) <= -deep)
        dx, dz = bx - ax, bz - az
        width = half_x * np.abs(dz) + half_z * np.abs(dx) + reach * np.sqrt(dx * dx + dz * dz)
        is_clear |= np.abs(ax * dz - az * dx) > width
        if not is_clear.all():
            left, back, squared_reach = -half_x, -half_z, reach * reach
            for x, z, leaves in (ax, az, np.greater_equal), (bx, bz, np.less_equal):
                out_x = x - np.minimum(np.maximum(x, left), half_x)
                out_z = z - np.minimum(np.maximum(z, back), half_z)
                is_clear |= (out_x * out_x + out_z * out_z >= squared_reach) & leaves(out_x * dx + out_z * dz, 0)
        barred: Column = ~is_clear
        return barred

    def holds(self, entry: Column, point: Column) -> Column:
        inside: Column = self.distances(entry, point) <= 0
        return inside

    def are_clear(self, start: Column, end: Column, layer: Column, radius: float, posts: bool = False) -> Column:
        """Whether a circle can move between each pair of (2, n) places. An obstacle that holds either doesn't count."""
        clear = np.ones(start.shape[1], bool)
        if not (self.total and len(clear)):
            return clear
        span = end - start
        gaps = (length_of(span) / _SAMPLE_METRES).astype(np.intp) + 1
        line, step = expand(gaps + 1)
        points = span.take(line, axis=1) * (step / gaps.take(line)).astype(np.float32) + start.take(line, axis=1)
        cells = self._grid.locate(self._grid.onto_map(points), layer.take(line))[0]
        cells = np.minimum(np.maximum(cells, 0), self._grid.size - 1)
        fresh = differs_from_previous(line, cells)
        who, entry = self.pairs(cells[fresh]) if posts else self.bulky_pairs(cells[fresh])
        if len(who):
            line = line[fresh].take(who)
            ends = np.array([start, end]).take(line, axis=2)
            if len(met := self.bars(entry, ends[0], ends[1], radius).nonzero()[0]):
                holds = self.holds(entry.take(met), ends.take(met, axis=2).swapaxes(0, 1))
                clear[line.take(met)[~(holds[0] | holds[1])]] = False
        return clear

    def are_free(self, position: Column, layer: Column, radius: float) -> Column:
        """Whether a circle at each of (2, n) places is clear of them all."""
        is_free = np.ones(position.shape[1], bool)
        if self.total:
            who, entry = self.pairs(self._grid.locate(position, layer)[0])
            is_free[who[self.distances(entry, position.take(who, axis=1)) < radius]] = False
        return is_free

    def reach_round(self, x: float, z: float, cell: int) -> float:
        """How far from a place the obstacles that hold it may reach."""
        if not self.counts[cell]:
            return 0.0
        entry = self.bulky_pairs(np.array([cell])).entry
        point = np.array([[x], [z]], np.float32)
        shape = self.shapes[:, entry[self.holds(entry, point)]]
        corner = np.abs(_to_local(shape, point)) + shape[4:6]
        return float((np.sqrt(corner[0] * corner[0] + corner[1] * corner[1]) + shape[6]).max(initial=0))

    def _cells_near(self, obstacles: Obstacles) -> tuple[Column, Column]:
        """Each obstacle that a cell lists, and that cell."""
        grid = self._grid
        x, z, along, across, half_x, half_z, rounding = shape = obstacles.shape
        along, across = np.abs(along), np.abs(across)
        half = (
            np.array([half_x * along + half_z * across, half_x * across + half_z * along]) + rounding + _MARGIN_METRES
        )
        middle = np.array([x, z]) - grid.origin
        extent = grid.extents[:, obstacles.layer]
        first = np.maximum((middle - half) // grid.cell_metres, extent[:2]).clip(max=1e6).astype(np.intp)
        last = np.minimum((middle + half) // grid.cell_metres, extent[2:]).clip(min=-1).astype(np.intp)
        columns, rows = np.maximum(last - first + 1, 0)
        which, place = expand(columns * rows)
        down, right = np.divmod(place, columns[which])
        layer = obstacles.layer[which]
        cells = (first[1, which] + down + 1) * grid.stride + first[0, which] + right + 1 + grid.shifts[layer]
        # The box round a long one that lies aslant is mostly empty.
        aside = np.abs(_to_local(shape[:, which], grid.middles(cells, layer))) - shape[4:6, which] - rounding[which]
        is_near = aside.max(axis=0) < _MARGIN_METRES + 0.71 * grid.cell_metres
        return which[is_near], cells[is_near]

    def _in_the_way(self, obstacles: Obstacles, which: Column, cells: Column) -> tuple[Column, Column]:
        """Those of these pairs in which the obstacle is at a walker's height."""
        grid = self._grid
        layer = obstacles.layer[which]
        middles = grid.middles(cells, layer)
        nearest = obstacles.shape[:2, which].clip(middles - grid.cell_metres / 2, middles + grid.cell_metres / 2)
        low, high = obstacles.span[:, which] - grid.heights(nearest, cells, layer)
        is_level = (high > STEP_METRES) & (low < AGENT_METRES)
        return which[is_level], cells[is_level]

    def _append(self, cells: Column, shapes: Column, owners: Column, barriers: Column) -> None:
        if self._end + len(cells) > len(self.owners):
            self._compact(2 * self.total + 256)
        start, self._end = self._end, self._end + len(cells)
        self.shapes[:, start : self._end] = shapes
        self.owners[start : self._end] = owners
        self.barriers[start : self._end] = barriers
        if len(cells):
            first, last = runs(differs_from_previous(cells))
            self._starts[cells[first]], self.counts[cells[first]] = start + first, last - first + 1

    def _compact(self, capacity: int) -> None:
        cells = np.flatnonzero(self.counts)
        entry = self.pairs(cells).entry
        self._starts[cells] = self.counts[cells].cumsum() - self.counts[cells]
        self._end = len(entry)
        spare = 0, capacity - self._end
        self.shapes = np.pad(self.shapes.take(entry, axis=1), ((0, 0), spare))
        self.owners, self.barriers = np.pad(self.owners[entry], spare), np.pad(self.barriers[entry], spare)


def _to_local(shape: Column, point: Column) -> Column:
    x, z = point[0] - shape[0], point[1] - shape[1]
    return np.array([x * shape[2] + z * shape[3], z * shape[2] - x * shape[3]])
