"""What is wrong with a level, whoever plays it."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from glowtown.ai.dijkstra import MAX_STRAIGHT, Frontier, nodes_at
from glowtown.ai.grid import WALL_COST, Grid
from glowtown.ai.interface import Place
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Floats, Vec3
from glowtown.level.legend import Paint
from glowtown.playtest.goals import Goal
from glowtown.sim.bodies.characters import PLAYER_SHAPE
from glowtown.sim.horde.ground import ground_of

Finding: TypeAlias = dict[str, Any]
"""Its `kind`, `severity` ("error" or "note"), `message` and `position` (x and z). A goal's also has a `height`."""
NOT_CHECKED = "not_checked"
"""The kind of a finding that says only that the check can't tell."""
ARRIVAL_METRES = 1.5
"""A goal with no trigger is within reach from this far to the side."""
FURTHEST_REACH_METRES = 8.0
"""A script may count a goal with no trigger, such as a boat, as reached from this far away."""
_SAME_SPAWN_CELLS = 6


def player_box(feet: Vec3, radius: float) -> Floats:
    """(2, 3): the least and greatest corners of a box that is as tall as a player's body."""
    half = np.array([radius, PLAYER_SHAPE.size[1] / 2, radius])
    middle = np.add(feet, PLAYER_SHAPE.centre)
    return np.array([middle - half, middle + half])


class Reach:
    """Where a player can get to from their start, as the city stands now."""

    def __init__(self, city: CityModel, feet: Vec3) -> None:
        self._city = city
        self._start = feet[0], feet[2]
        self._heights = player_box(feet, 0)[:, 1]
        self._water = city.surface == Paint.WATER
        self._on_foot = self._by_force = np.zeros(city.surface.shape, bool)
        if (cell := city.cell_under(*self._start)) and not self._water[cell]:
            grid = Grid(ground_of(city))
            self._on_foot = _flood(grid, cell, breaks_walls=False)
            is_all_open = np.array_equal(self._on_foot, ~self._water)
            self._by_force = self._on_foot if is_all_open else _flood(grid, cell, breaks_walls=True)
        # A mark that is painted on water becomes an island of its own size.
        is_bare_mark = (city.level.paint[self._by_force] == Paint.START).all()
        self.is_adrift = bool(is_bare_mark and (self._water.any() or not self._by_force.any()))
        """Whether the start is in water or off the map, so that no way from it can be checked."""

    def start_and_spawns(self) -> Iterator[Finding]:
        city = self._city
        if self.is_adrift:
            where = "in water" if city.cell_under(*self._start) else "off the map"
            yield _finding("start_in_water", "error", f"The start is {where}. Move it onto land.", self._start)
            return
        if (city.building_at[self._on_foot] >= 0).all():
            message = "The start is walled in: there is no way out without breaking a wall."
            yield _finding("start_walled_in", "note", message, self._start)
        marks = city.level.paint == Paint.SPAWN
        for place in self._groups(marks & ~self._by_force):
            message = "A spawn is cut off by water, so its agents can never get to the start. Move it, or add a bridge."
            yield _finding("spawn_cut_off", "error", message, place)
        for place in self._groups(marks & self._by_force & ~self._on_foot):
            yield _finding("spawn_walled_in", "note", "A spawn's agents must break a wall to get to the start.", place)

    def goal(self, goal: Goal, has_obstacles: bool) -> Finding | None:
        """A goal is reachable if the player's body can meet its trigger, or come close to it if it has none."""
        called = f'the goal "{goal.name}"' if goal.name else "a goal"
        subject = called[0].upper() + called[1:]
        for margin in (0,) if goal.triggers else (0, ARRIVAL_METRES):
            if goal.meets(self._space(self._on_foot, goal, margin)):
                message = f"Whether a solid body bars the way to {called}, which no run reached."
                return _about(goal, NOT_CHECKED, "note", message) if has_obstacles else None
            if goal.meets(self._space(self._by_force, goal, margin)):
                message = f"{subject} can be reached only by breaking a wall or a barricade."
                return _about(goal, "goal_walled_in", "note", message)
        cell = self._city.cell_under(*goal.position[::2])
        is_over_land = bool(cell and self._by_force[cell])
        if cell and (is_over_land or self._water[cell]) and not goal.triggers:
            space = self._space(self._by_force, goal, FURTHEST_REACH_METRES)
            space[:, :, 1] += -FURTHEST_REACH_METRES, FURTHEST_REACH_METRES
            if goal.meets(space) or (is_over_land and goal.can_fall):
                message = f"Whether a player can get near enough to {called}. Give it a trigger as large as its reach."
                return _about(goal, NOT_CHECKED, "note", message)
        cause = "water is in the way" if cell else "it is off the map"
        if is_over_land:
            cause = "it is too high" if goal.position[1] > self._heights.mean() else "it is too low"
        return _about(goal, "goal_unreachable", "error", f"{subject} can't be reached at all: {cause}. Move it.")

    def _space(self, reached: Bools, goal: Goal, margin: float) -> Floats:
        """(n, 2, 3): boxes that a player's body can fill near a goal, along the rows of cells, widened by `margin`."""
        metres = self._city.level.cell_metres
        ends = (goal.bounds[:, ::2] + [[-margin], [margin]]) // metres + [[0], [1]]
        (left, top), (right, bottom) = ends.clip(0, reached.shape[::-1]).astype(np.intp).tolist()
        rows, columns = np.nonzero(np.diff(reached[top:bottom, left:right], axis=1, prepend=False, append=False))
        boxes = np.empty((len(rows) // 2, 2, 3))
        boxes[:, :, 0] = (left + columns.reshape(-1, 2)) * metres + [-margin, margin]
        boxes[:, :, 1] = self._heights
        boxes[:, :, 2] = (top + rows.reshape(-1, 2) + [0, 1]) * metres + [-margin, margin]
        return boxes

    def _groups(self, marks: Bools) -> Iterator[Place]:
        """One place for each blob of paint."""
        cells, metres = np.argwhere(marks), self._city.level.cell_metres
        while len(cells):
            yield (cells.item(0, 1) + 0.5) * metres, (cells.item(0, 0) + 0.5) * metres
            cells = cells[np.abs(cells - cells[0]).max(axis=1) > _SAME_SPAWN_CELLS]


def _flood(grid: Grid, cell: tuple[int, int], breaks_walls: bool) -> Bools:
    cost_table = np.where(np.isfinite(grid.graph.cost_table), 1.0, np.inf)
    cost_table[WALL_COST : MAX_STRAIGHT + 1] = 1 if breaks_walls else np.inf
    cost, first = np.full(grid.size, np.inf), (cell[0] + 1) * grid.stride + cell[1] + 1
    graph = grid.graph._replace(cost_table=cost_table, crowding=None)
    Frontier(graph, cost, np.zeros(grid.size, np.uint8), math.inf, nodes_at([first]), np.zeros(1)).run()
    reached: Bools = np.isfinite(cost.reshape(-1, grid.stride)[1:-1, 1:-1])
    return reached


def _finding(kind: str, severity: str, message: str, place: Place) -> Finding:
    return {"kind": kind, "severity": severity, "message": message, "position": [round(part, 1) for part in place]}


def _about(goal: Goal, kind: str, severity: str, message: str) -> Finding:
    x, y, z = goal.position
    return _finding(kind, severity, message, (x, z)) | {"height": round(y, 1)}
