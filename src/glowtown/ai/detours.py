"""Steers the followers of a flow field round the obstacles in their cells.

Most can see the anchor of the next cell, and go on as they were. The rest make for a gate, for their own anchor, or for
that of a neighbour. Where the field itself leads through an obstacle, they ram it.
"""

import numpy as np

from glowtown.ai.flow_field import Followers, cells_between
from glowtown.ai.grid import CLOSED, DRESSING_COST, EDGE_BITS, LINK, PLACE_MASK, Grid
from glowtown.ai.obstacles import ObstacleIndex, Pairs
from glowtown.ai.waypoints import Waypoints
from glowtown.core.arrays import differs_from_previous
from glowtown.world.crowd import Column, length_of, pick_rows, unit

_SIGHT_METRES = 0.2
"""The radius of a line of sight. It is less than an agent's, since one that grazes an obstacle slides past."""
_PROBE_METRES = 1.6
_SIDES = np.arange(4)[:, None]
_WAYS_BACK = np.array([[3], [4], [1], [2]])
"""By side: the direction of a neighbour that leads into this cell."""


class Detours:
    def __init__(self, grid: Grid, index: ObstacleIndex, waypoints: Waypoints) -> None:
        self._grid = grid
        self._index = index
        self._waypoints = waypoints

    def steer(
        self, followers: Followers, position: Column, layer: Column, cells: Column, aim: Column
    ) -> tuple[Column, ...]:
        """For followers in cluttered cells. Returns those who must turn aside, their aims, and whether each rams."""
        grid = self._grid
        direction = followers.directions(cells).astype(np.intp)
        pairs = self._index.bulky_pairs(cells)
        ahead = cells + grid.offsets.take(direction)
        # Beyond a wall or on another layer, the next anchor says nothing.
        edge = grid.edges.take(cells) >> EDGE_BITS * (direction - 1 & 3) & (CLOSED | LINK)
        is_open = (direction > 4) | ((direction > 0) & (edge == 0))
        ends = np.stack([position + aim * np.float32(_PROBE_METRES), self._waypoints.anchors(ahead, layer)], axis=1)
        sees = self._sees(pairs, position, ends)
        sees[1] &= is_open & (grid.anchors.take(ahead) <= PLACE_MASK)
        lost = np.flatnonzero(~sees[0] | (is_open & ~sees[1]))
        aims = ends[:, 1, lost] - position[:, lost]
        rams = np.zeros(len(lost), bool)
        if len(blind := np.flatnonzero(~sees[1, lost])):
            rows = lost[blind]
            aims[:, blind], rams[blind] = self._find_way(
                followers.part(rows), position[:, rows], layer[rows], cells[rows], direction[rows]
            )
        return lost, unit(aims), rams

    def _find_way(
        self, followers: Followers, position: Column, layer: Column, cells: Column, direction: Column
    ) -> tuple[Column, Column]:
        """Arrays are (4, n), by side, and places have x and z before that."""
        grid = self._grid
        everyone = np.arange(len(cells))
        neighbours = cells + grid.offsets[1:5, None]
        own = self._waypoints.anchors(cells, layer)
        anchors = self._waypoints.anchors(neighbours, layer)
        gates, barrier = self._waypoints.gates(cells[None], layer, _SIDES)
        places = np.concatenate([anchors, gates, own[:, None]], axis=1)
        sees = self._sees(self._index.bulky_pairs(cells), position, places)
        is_open = grid.edges.take(cells) >> EDGE_BITS * _SIDES & (CLOSED | LINK) == 0
        sees_anchor = sees[:4] & is_open & (grid.anchors.take(neighbours) <= PLACE_MASK)
        sees_gate = sees[4:8] & (barrier == 0)
        is_home = sees[8] & (grid.anchors.take(cells) <= PLACE_MASK)

        # A field that was made before an obstacle came leads through it at no cost, and isn't to be trusted there.
        cost = followers.costs(neighbours)
        rise = cells_between(followers.costs(cells), cost)
        side = direction - 1 & 3
        is_straight = (direction > 0) & (direction <= 4)
        is_barred = is_straight & (barrier[side, everyone] > 0)
        rams = is_barred & is_home & (rise[side, everyone] >= DRESSING_COST)
        leads_here = (followers.directions(neighbours) == _WAYS_BACK) & (barrier > 0) & (rise <= -DRESSING_COST)
        is_led_in = ~is_home & (sees_anchor & leads_here).any(axis=0)
        cheapest = np.where(is_open & (barrier == 0), cost, np.inf).argmin(axis=0)
        side = np.where(is_straight & (~is_barred | rams), side, cheapest)

        is_useful = np.concatenate([sees_anchor, sees_gate & is_open])
        nearest = np.where(is_useful, length_of(places[:, :8] - position[:, None]), np.inf).argmin(axis=0)
        is_trapped = ~is_home & ~is_useful.any(axis=0)
        goes_on = (direction > 0) & (barrier[side, everyone] == 0)
        rules = (
            (rams, side),
            (is_led_in, 8),
            (goes_on & sees_anchor[side, everyone], side),
            (goes_on & sees_gate[side, everyone], side + 4),
            (is_home | is_trapped, 8),
        )
        chosen = nearest
        for rule, place in reversed(rules):  # the first that holds wins, as in np.select, which is far slower
            chosen = np.where(rule, place, chosen)
        return places[:, chosen, everyone] - position, rams | is_led_in | is_trapped

    def _sees(self, pairs: Pairs, position: Column, ends: Column) -> Column:
        """(k, n), for (2, k, n) places. An obstacle that an agent stands in doesn't count."""
        who, entry = pairs
        start = pick_rows(position, who)
        barred = self._index.bars(entry, start[:, None], ends.take(who, axis=2), _SIGHT_METRES)
        barred &= ~self._index.holds(entry, start)
        sees = np.ones(ends.shape[1:], bool)
        if len(who):
            starts = np.flatnonzero(differs_from_previous(who))
            sees[:, who.take(starts)] = ~np.logical_or.reduceat(barred, starts, axis=1)
        return sees
