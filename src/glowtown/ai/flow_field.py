"""One flow field toward moving goals, kept fresh with a fixed amount of work in each tick.

A flow field holds, for every cell, the direction of the cheapest path to the nearest goal. So one search, outward from
the goals, serves a horde of any size, and an agent only looks up the cell that it stands in.

When the goals or the ground change, a new search starts, at most every twelfth tick, and covers the goals'
neighbourhood in four. Now and then one is let run on, slowly, until it has passed the furthest follower. Every search
is cheaper than all those before it, so wherever an agent stands, its direction leads downhill, onto ever newer ground.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from glowtown.ai.dijkstra import STEPS, Frontier, Graph, cells_of_nodes, nodes_at
from glowtown.ai.grid import CLOSED, DIAGONAL_COST, DOOR, EDGE_MASK, HEMMED, SLAB, STRAIGHT_COST, WALL, Grid
from glowtown.world.crowd import DOORWAY_SHIFT, LONG_AGO, Column, pick_rows, unit

_SPAN = float(1 << 32)
"""Between one search's costs and the next's: more than any path costs."""
_NEAR_RINGS = 32
_NEAR_RINGS_A_TICK = 8
_REST_TICKS = 12
_HURRIED_REST_TICKS = 6
"""From the start of one search to the next, at least."""
_FAR_WORK = 900
_HURRIED_FAR_WORK = 4500
_FAR_TICKS = 72
"""On a small map, the far frontier is slowed to take at least this long."""
_PATIENCE_TICKS = 8
"""Long enough for every follower to have looked at the field."""
_JUMP_CELLS = 12
_SAME_PATCH_CELLS = 4
_MOST_PATCHES = 32
_NUMBERS = "_searches", "_rings", "_is_stale", "_is_complete", "_hurry", "_behind_tick", "followed_tick", "_search_tick"
_PATCH_CELLS = 12
_SUPPORT_CELLS = 100
"""How much further followers go to reach a target than to attack a wall that holds another up."""

_STEPS = STEPS.astype(np.float32)
_SHIFTS = np.array([16, 0, 4, 8, 12, 16, 16, 16, 16], np.int32)
"""By direction: where in a cell's edges the one that it crosses is."""
_LOOK_AHEAD = (1.0, 0.9)
_DETOUR_CELLS = 1.5
_ARM_METRES = 0.35


class FlowField:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        # Zero means never reached, so the system need find memory only for the part that is.
        self.cost = np.zeros(grid.size)
        self.direction = np.zeros(grid.size, np.uint8)
        self._goals: list[int] = []
        self._supports: list[int] = []
        """Nodes whose directions lead into the walls that are to be attacked."""
        self._patches: list[int] = []
        self._near: Frontier | None = None
        self._far: Frontier | None = None
        self._searches = self._rings = 0
        self._is_stale = self._is_complete = self._hurry = 0
        self._behind_tick = self.followed_tick = self._search_tick = LONG_AGO

    def note_followers(self, dearest: float, tick: int) -> None:
        """This is what keeps the field fresh, as far as the follower whose cell costs most."""
        self.followed_tick = tick
        if dearest >= (self._far.ceiling if self._far else (1 - self._searches) * _SPAN):
            self._behind_tick = tick

    def hurry(self) -> None:
        """For a change that a patch may not mend, such as a long row of obstacles."""
        self._hurry = True

    def crowd_moved(self) -> None:
        self._is_stale = True

    def ground_changed(self, rebuilt: Column) -> None:
        """Only walls that come or go are urgent. Their health is taken up whenever the crowd is counted."""
        self._is_stale |= len(rebuilt) > 0
        for cell in rebuilt[self.cost[rebuilt] < 0][: 8 * _MOST_PATCHES].tolist():
            if len(self._patches) < _MOST_PATCHES and self._cells_from(cell, self._patches) > _SAME_PATCH_CELLS:
                self._patches.append(cell)

    def advance(self, find_goals: Callable[[], tuple[list[int], list[int]]], tick: int) -> None:
        """`find_goals` gives the goals' cells, and the nodes that lead into supports."""
        if tick - self.followed_tick > _PATIENCE_TICKS:
            return
        is_behind = tick - self._behind_tick <= _PATIENCE_TICKS
        rest = _HURRIED_REST_TICKS if self._hurry and self._is_stale else _REST_TICKS
        if tick - self._search_tick >= rest and not self._near:
            goals, supports = find_goals()
            has_moved = (goals, supports) != (self._goals, self._supports)
            if self._is_stale or has_moved or (is_behind and not self._far and not self._is_complete):
                self._start_search(goals, supports)
                self._search_tick = tick
        if self._far and (self._far.is_exhausted or not is_behind):
            self._is_complete = self._far.is_exhausted and self._far.ceiling == (1 - self._searches) * _SPAN
            self._far = None
            self._hurry = False
        if not self._patch():
            work = _HURRIED_FAR_WORK if self._hurry else min(self._grid.map_size // _FAR_TICKS, _FAR_WORK)
            while work > 0 and self._far and not self._far.is_exhausted:
                work -= self._far.expand()
        self._expand_near()

    def save(self) -> dict[str, Column]:
        numbers = np.array([vars(self)[name] for name in _NUMBERS], np.int32)
        saved: dict[str, Column] = {"cost": self.cost, "way": self.direction, "numbers": numbers}
        saved |= {"goals": np.array(self._goals, np.int32), "patches": np.array(self._patches, np.int32)}
        saved |= {"supports": np.array(self._supports, np.int32)} if self._supports else {}
        for name, frontier in (("near", self._near), ("far", self._far)):
            if frontier:
                saved[f"{name}_offers"] = frontier.open_nodes.astype(np.int32)
                saved[name] = np.append(frontier.tentative_costs, frontier.ceiling)
        return saved

    def restore(self, saved: Mapping[str, Column]) -> None:
        """The grid may have grown since."""
        self.cost[: len(saved["cost"])], self.direction[: len(saved["way"])] = saved["cost"], saved["way"]
        self._supports = saved["supports"].tolist() if "supports" in saved else []
        vars(self).update(zip(_NUMBERS, saved["numbers"].tolist(), strict=True))
        self._goals = saved["goals"].tolist()
        self._patches = saved["patches"].tolist()
        self._near, self._far = (
            self._frontier(saved[name][-1], saved[f"{name}_offers"], saved[name][:-1]) if name in saved else None
            for name in ("near", "far")
        )

    def _start_search(self, goals: list[int], supports: list[int]) -> None:
        pairs = ((goals, self._goals), (self._goals, goals))
        has_jumped = any(self._cells_from(cell, others) > _JUMP_CELLS for cells, others in pairs for cell in cells)
        if has_jumped or bool(supports) != bool(self._supports):
            # The old goals may lie beyond the new search's neighbourhood, where followers would gather round nothing.
            self._far = None
            self._hurry = True
        self._goals = goals
        self._supports = supports
        self._rings = 0
        self._is_stale = False
        self._is_complete = False
        self._searches += 1
        floor = -self._searches * _SPAN
        costs = np.repeat([floor, floor + _SUPPORT_CELLS * STRAIGHT_COST], [len(goals), len(supports)])
        self._near = self._frontier(floor + _SPAN, np.append(nodes_at(goals), np.array(supports, np.intp)), costs)

    def _expand_near(self) -> None:
        if not (frontier := self._near):
            return
        for _ in range(_NEAR_RINGS_A_TICK):
            if not frontier.is_exhausted:
                frontier.expand()
        self._rings += _NEAR_RINGS_A_TICK
        if frontier.is_exhausted or self._rings >= _NEAR_RINGS:
            self._near, self._far = None, self._far or frontier

    def _patch(self) -> bool:
        """Mend the field round one changed wall that no search will reach soon. Returns whether there was one."""
        while self._patches:
            cell = self._patches.pop(0)
            is_far = self.cost[cell] % _SPAN > _NEAR_RINGS / 2 * STRAIGHT_COST
            if is_far or self.cost[cell] >= (2 - self._searches) * _SPAN:
                _patch_directions(self._grid, self.cost, self.direction, cell, cells_of_nodes(self._supports))
                return True
        return False

    def _frontier(self, ceiling: float, open_nodes: Column, tentative_costs: Column) -> Frontier:
        return Frontier(self._grid.graph, self.cost, self.direction, float(ceiling), open_nodes, tentative_costs)

    def _cells_from(self, cell: int, others: list[int]) -> int:
        """To the nearest, as a king moves."""
        stride = self._grid.stride
        apart = (max(abs(cell // stride - each // stride), abs(cell % stride - each % stride)) for each in others)
        return min(apart, default=self._grid.size + _JUMP_CELLS)


class Followers:
    """Who follows which field. Those of one field lie together, so that all can be steered in the same pass.

    Arrays of cells have a place for each follower on their last axis.
    """

    def __init__(self, fields: Sequence[FlowField], ends: Column) -> None:
        """`ends` says where each field's followers end."""
        self._fields = fields
        self._ends = ends
        self._spans = [*itertools.starmap(slice, itertools.pairwise([0, *ends.tolist()]))]

    def part(self, places: Column) -> "Followers":
        """Some of them, in the same order."""
        return Followers(self._fields, places.searchsorted(self._ends))

    def company(self) -> Column:
        """For each: how many follow the same field."""
        counts = np.array([span.stop - span.start for span in self._spans])
        return counts.repeat(counts)

    def directions(self, cells: Column) -> Column:
        return self._look_up([field.direction for field in self._fields], cells)

    def costs(self, cells: Column) -> Column:
        return self._look_up([field.cost for field in self._fields], cells)

    def cells_to_go(self, cells: Column, tick: int) -> Column:
        """Asking is what keeps the fields fresh. Each must have a follower."""
        cost = self.costs(cells)
        for field, span in zip(self._fields, self._spans, strict=True):
            field.note_followers(cost[span].max(), tick)
        cost /= _SPAN
        cells_left: Column = ((cost - np.floor(cost)) * (_SPAN / STRAIGHT_COST)).astype(np.float32)
        return cells_left

    def _look_up(self, tables: list[Column], cells: Column) -> Column:
        parts = [pick_rows(table, cells[..., span]) for table, span in zip(tables, self._spans, strict=True)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


def cells_between(cost: Column, other: Column) -> Column:
    """How much dearer one cost is than another. Those of different searches count as equal."""
    difference = cost - other
    return np.where(np.abs(difference) < _SPAN / 2, difference / STRAIGHT_COST, 0)


def _patch_directions(grid: Grid, cost: Column, direction: Column, cell: int, supports: Column) -> None:
    """Search a square round one change afresh, toward the cells by which paths leave it. Costs are left as they are."""
    graph = grid.graph
    y, x = divmod(cell, graph.stride)
    window = tuple(slice(max(middle - _PATCH_CELLS, 0), middle + _PATCH_CELLS + 1) for middle in (y, x))
    old_cost, old_direction = cost.reshape(-1, graph.stride)[window], direction.reshape(-1, graph.stride)[window]
    height, width = old_direction.shape
    to_y, to_x = np.arange(height)[:, None] + STEPS[1][old_direction], np.arange(width) + STEPS[0][old_direction]
    leaves = (to_y < 0) | (to_y >= height) | (to_x < 0) | (to_x >= width) | (old_direction == 0)
    leaves |= old_direction == grid.link_way.reshape(-1, graph.stride)[window]
    if len(supports):
        leaves |= np.isin(
            (np.arange(height)[:, None] + window[0].start) * graph.stride + np.arange(width) + window[1].start, supports
        )
    rows, columns = np.nonzero(leaves & (old_cost < 0))

    edge_costs = np.zeros((height + 2, width + 2, 8), np.uint8)
    edge_costs[1:-1, 1:-1] = graph.edge_costs.reshape(-1, graph.stride, 8)[window]
    # The border counts as done, which keeps the search in.
    new_cost = np.full(edge_costs.shape[:2], -1.0)
    new_direction = np.zeros(edge_costs.shape[:2], np.uint8)
    new_cost[1:-1, 1:-1] = 0
    open_nodes = nodes_at((rows + 1) * (width + 2) + columns + 1, old_direction[rows, columns])
    square = Graph(edge_costs.reshape(-1, 8), width + 2, graph.cost_table)
    Frontier(square, new_cost.ravel(), new_direction.ravel(), 0, open_nodes, old_cost[rows, columns]).run()
    np.copyto(old_direction, new_direction[1:-1, 1:-1], where=new_cost[1:-1, 1:-1] < 0)


def follow(
    grid: Grid, followers: Followers, cells: Column, within: Column, to_target: Column, sway: Column, tick: int
) -> tuple[Column, Column, Column, Column, Column]:
    """Turns the field's steps from cell to cell into directions that don't look like a grid.

    Returns unit directions; who must cross a wall next; who is up against a solid one; and its cell and side.
    """
    direction = followers.directions(cells).astype(np.intp)
    step = pick_rows(_STEPS, direction)
    ahead = cells + pick_rows(grid.offsets, direction)

    # In the open, head for where the path will be a few cells on; or for the target, if the path makes no detour.
    aim = step.copy()
    further = ahead
    for weight in _LOOK_AHEAD:
        next_direction = followers.directions(further).astype(np.intp)
        aim += pick_rows(_STEPS * np.float32(weight), next_direction)
        further = further + pick_rows(grid.offsets, next_direction)
    across, down = np.abs(to_target) / np.float32(grid.cell_metres)
    shortest = np.maximum(across, down) + np.minimum(across, down) * np.float32(DIAGONAL_COST / STRAIGHT_COST - 1)
    straight = unit(to_target)
    agreement = straight * step
    direct = (followers.cells_to_go(cells, tick) < shortest + _DETOUR_CELLS) & (agreement[0] + agreement[1] > 0.6)
    aim = unit(aim)
    aim += (straight - aim) * (direct | (direction == 0))

    hemmed = np.flatnonzero((pick_rows(grid.flags, cells) & HEMMED > 0) & (direction > 0))
    aim = swayed(aim, sway)
    cells, direction = cells.take(hemmed), direction.take(hemmed)
    ahead = grid.ahead(cells, direction)
    step, within = step.take(hemmed, axis=1), within.take(hemmed, axis=1)
    edge = grid.edges.take(cells) >> _SHIFTS.take(direction) & EDGE_MASK
    careful = swayed(step, sway.take(hemmed)) + grid.sidestep(ahead, within)

    # The few whose next step crosses a wall make for its doorway, or for the wall itself.
    barred = np.flatnonzero(edge & CLOSED)
    edge = edge.take(barred)
    step = step.take(barred, axis=1)
    half = np.float32(grid.cell_metres / 2)
    from_middle = within.take(barred, axis=1) - half
    to_edge = half - (from_middle * step).sum(axis=0)
    slack = np.float32(grid.half_door / 2)
    aside = (np.clip(from_middle, -slack, slack) - from_middle) * (step == 0)
    careful[:, barred] = step * (to_edge + np.float32(0.2)) + aside * (edge & DOOR > 0)
    aim[0, hemmed], aim[1, hemmed] = careful

    touching = (edge & (WALL | DOOR) == WALL) & (to_edge < grid.insets.take(edge) + _ARM_METRES)
    at_gaps = hemmed[barred]
    barred = barred[touching]
    edge = edge[touching]
    has_doorway = grid.walls[cells[barred]] >> (direction[barred] - 1 + DOORWAY_SHIFT) & 1 > 0
    is_own = (edge & SLAB > 0) & ~has_doorway
    walls, sides = np.where(is_own, cells[barred], ahead[barred]), (direction[barred] + np.where(is_own, 3, 1)) % 4
    return unit(aim), at_gaps, hemmed[barred], walls, sides


def swayed(aim: Column, sway: Column) -> Column:
    """Turned by about `sway` radians."""
    turned: Column = aim[::-1] * sway
    turned[0] *= -1
    turned += aim
    return turned
