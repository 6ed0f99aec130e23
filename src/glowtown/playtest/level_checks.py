"""What is wrong with a level, whoever plays it: a start, a spawn or a goal that can't be reached."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from glowtown.ai.backend import NumpyAi
from glowtown.ai.interface import Place
from glowtown.city.areas import Area
from glowtown.city.interior.pieces import has_stairs
from glowtown.city.interior.stairs import flight_of
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Float3, Floats, float3
from glowtown.core.poses import turned
from glowtown.level.components import BodySettings
from glowtown.level.legend import Paint
from glowtown.physics.backends import built_in_physics
from glowtown.physics.interface import Body, Shape
from glowtown.playtest.run import Run
from glowtown.runtime.runtime import Runtime
from glowtown.sim.bodies.players import PLAYER_SHAPE
from glowtown.sim.bodies.shapes import BodyShapes
from glowtown.sim.horde.floors import GROUND, floor_on, floor_under
from glowtown.sim.horde.ground import GroundLink
from glowtown.sim.walking import BODY_RADIUS
from glowtown.world.entities import Entities
from glowtown.world.layers import Spot
from glowtown.world.world import TICK_SECONDS

_UNIT_BOX = BodySettings(shape="box", size=(1.0, 1.0, 1.0))
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


# The space that a goal takes up, and whether a player's body meets it.


@dataclass(frozen=True, eq=False)
class Goal:
    """An entity with the tag "goal", as it stood at one moment."""

    name: str
    position: Float3
    triggers: tuple[Body, ...]
    """Its own and its children's. Without any, only the game's scripts know how near a player must come."""
    bounds: Floats
    """(2, 3): the least and greatest corners of a box round its triggers, or else round itself."""
    can_fall: bool

    def meets(self, boxes: Floats) -> bool:
        """`boxes` is (n, 2, 3), like `bounds`. The physics that sets triggers off in play decides for them here."""
        boxes = boxes[((boxes[:, 0] <= self.bounds[1]) & (boxes[:, 1] >= self.bounds[0])).all(axis=1)]
        if not (len(boxes) and self.triggers):
            return bool(len(boxes))
        physics = built_in_physics()
        for trigger in self.triggers:
            physics.add_body(trigger)
        shapes = (Shape("box", float3(high - low), float3((low + high) / 2)) for low, high in boxes)
        physics.add_body(Body("kinematic", tuple(shapes)))
        return bool(physics.step(TICK_SECONDS).contacts)


def read_goal(runtime: Runtime, row: int, shapes: BodyShapes) -> Goal:
    entities = runtime.entities
    bodies = runtime.simulation.bodies

    def body_of(row: int, settings: BodySettings) -> Body:
        pose = tuple(entities.poses[row].tolist())
        shape = shapes.shape_of(settings, entities.visuals.model_of(row), pose[7:])
        return Body("trigger", (shape,), pose[:7], reports=True)

    family = (bodies.get(entities.ids.item(each)) for each in entities.family(row))
    triggers = tuple(body_of(each.row, each.settings) for each in family if each and each.settings.kind == "trigger")
    own = bodies.get(entities.ids.item(row))
    parts = triggers or [body_of(row, own.settings if own else _UNIT_BOX)]
    corners = np.concatenate([*map(_corners, parts)])
    return Goal(
        entities.get(row, "identity").name,
        float3(entities.poses[row, :3]),
        triggers,
        np.array([corners.min(axis=0), corners.max(axis=0)]),
        bool(own and own.settings.kind in ("dynamic", "character")),
    )


def has_obstacles(runtime: Runtime) -> bool:
    """Whether anything but a goal has a body that a player can neither pass nor push."""
    entities = runtime.entities
    goals = entities.tags.rows.get("goal", {})
    bodies = (runtime.simulation.bodies.get(entities.ids.item(row)) for row in entities.rows() if row not in goals)
    return any(body and body.settings.kind in ("static", "kinematic") for body in bodies)


def _corners(body: Body) -> Floats:
    [shape] = body.shapes
    corners: Floats = np.column_stack(turned(body.pose[3:], [*(_CORNERS * shape.size + shape.centre).T]))
    return corners + body.pose[:3]


# Where a player can get to.

Finding: TypeAlias = dict[str, Any]
"""Its `kind`, `severity` ("error" or "note"), `message` and `position` (x and z). A goal's also has a `height`."""
NOT_CHECKED = "not_checked"
"""The kind of a finding that says only that the check can't tell."""
ARRIVAL_METRES = 1.5
"""A goal with no trigger is within reach from this far to the side."""
FURTHEST_REACH_METRES = 8.0
"""A script may count a goal with no trigger, such as a boat, as reached from this far away."""
_SAME_SPAWN_CELLS = 6


def _player_box(feet: Float3, radius: float) -> Floats:
    """(2, 3): the least and greatest corners of a box that is as tall as a player's body."""
    half = np.array([radius, PLAYER_SHAPE.size[1] / 2, radius])
    middle = np.add(feet, PLAYER_SHAPE.centre)
    return np.array([middle - half, middle + half])


class Reachability:
    """Where a player can get to from their start, as the city stands now: up its stairs too, and by a jump."""

    def __init__(self, city: CityModel, feet: Float3, jump_metres: float) -> None:
        self._city = city
        self._start = feet[0], feet[2]
        self._heights = _player_box((0, 0, 0), 0)[:, 1] + (0, jump_metres)
        self._water = city.surface == Paint.WATER
        self._ai = NumpyAi()
        self._link = GroundLink(city, Entities(), self._ai)
        self._strokes = len(city.strokes)
        self._entered = set[int]()
        self._on_foot = self._by_force = [np.zeros(city.surface.shape, bool)]
        """By layer."""
        if (cell := city.cell_under(*self._start)) and not self._water[cell]:
            self._spot = Spot(*self._start, max(self._link.layer_at(feet), 0))
            self._flood()
        # A mark that is painted on water becomes an island of its own size.
        is_bare_mark = (city.level.paint[self._by_force[0]] == Paint.START).all()
        self.is_adrift = bool(is_bare_mark and (self._water.any() or not self._by_force[0].any()))
        """Whether the start is in water or off the map, so that no way from it can be checked."""

    def look_round(self, goals: Iterable[Goal]) -> None:
        """Takes in any paint, and the floors near these goals, with one search for them all."""
        city = self._city
        floors = set[int]()
        for (left, _, back), (right, top, front) in (goal.bounds.tolist() for goal in goals):
            area = Area.under(left, back, right, front, city.level.cell_metres).grown(1)
            storeys = max(city.level.storey_at(top + ARRIVAL_METRES) + 1, 1)
            floors.update(floor for each in city.buildings_in(area) for floor in city.floors_of(each)[:storeys])
        if (floors := floors - self._entered) or self._strokes != len(city.strokes):
            self._entered |= floors
            self._strokes = len(city.strokes)
            self._link.catch_up()
            self._water = city.surface == Paint.WATER
            for floor in sorted(floors):
                self._link.layer_on(floor)
            self._flood()

    def _flood(self) -> None:
        self._on_foot = self._ai.flood(self._spot, breaks_walls=False)
        is_all_open = all(map(np.array_equal, self._on_foot, (~each.water for each in self._link.grounds)))
        self._by_force = self._on_foot if is_all_open else self._ai.flood(self._spot, breaks_walls=True)
        if not self._by_force[0].any():  # no stairs lead down from the start, but a fall does
            below = Spot(*self._start, 0)
            self._on_foot[0], self._by_force[0] = (self._ai.flood(below, breaks)[0] for breaks in (False, True))

    def start_and_spawns(self) -> Iterator[Finding]:
        if self.is_adrift:
            where = "in water" if self._city.cell_under(*self._start) else "off the map"
            yield _finding("start_in_water", "error", f"The start is {where}. Move it onto land.", self._start)
            return
        on_foot, by_force = self._on_foot[0], self._by_force[0]
        if (self._city.building_at[on_foot] >= 0).all():
            message = "The start is walled in: there is no way out without breaking a wall."
            yield _finding("start_walled_in", "note", message, self._start)
        marks = self._city.level.paint == Paint.SPAWN
        for place in self._groups(marks & ~by_force):
            message = "A spawn is cut off by water, so its agents can never get to the start. Move it, or add a bridge."
            yield _finding("spawn_cut_off", "error", message, place)
        for place in self._groups(marks & by_force & ~on_foot):
            yield _finding("spawn_walled_in", "note", "A spawn's agents must break a wall to get to the start.", place)

    def goal(self, goal: Goal, has_obstacles: bool) -> Finding | None:
        """A goal is reachable if the player's body can meet its trigger, or come close to it if it has none."""
        self.look_round([goal])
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
        is_over_land = bool(cell and self._by_force[0][cell])
        if cell and (is_over_land or self._water[cell]) and not goal.triggers:
            space = self._space(self._by_force, goal, FURTHEST_REACH_METRES)
            space[:, :, 1] += -FURTHEST_REACH_METRES, FURTHEST_REACH_METRES
            if goal.meets(space) or (is_over_land and goal.can_fall):
                message = f"Whether a player can get near enough to {called}. Give it a trigger as large as its reach."
                return _about(goal, NOT_CHECKED, "note", message)
        cause = "water is in the way" if cell else "it is off the map"
        if is_over_land:
            cause = "it is too high" if goal.position[1] > 0 else "it is too low"
            cause = "no stairs lead up to it" if floor_under(self._city, goal.position) != GROUND else cause
        return _about(goal, "goal_unreachable", "error", f"{subject} can't be reached at all: {cause}. Move it.")

    def _space(self, reached: list[Bools], goal: Goal, margin: float) -> Floats:
        """(n, 2, 3): boxes that a player's body can fill near a goal, along the rows of cells, widened by `margin`."""
        city = self._city
        metres = city.level.cell_metres
        ends = (goal.bounds[:, ::2] + [[-margin], [margin]]) // metres + [[0], [1]]
        parts = [np.empty((0, 2, 3))]
        for cells, under, base in zip(reached, self._link.floors_under, self._link.bases(), strict=True):
            x, y = (0, 0) if under == GROUND else city.floors.area(under)[:2]
            (left, top), (right, bottom) = (ends - (x, y)).clip(0, cells.shape[::-1]).astype(np.intp).tolist()
            if left < right and top < bottom:
                rows, columns = np.nonzero(np.diff(cells[top:bottom, left:right], axis=1, prepend=False, append=False))
                boxes = np.full((len(rows) // 2, 2, 3), base)
                boxes[:, :, 0] = (x + left + columns.reshape(-1, 2)) * metres
                boxes[:, :, 2] = (y + top + rows.reshape(-1, 2) + [0, 1]) * metres
                parts += [boxes, *self._treads(cells, under, Area(x + left, y + top, right - left, bottom - top))]
        low, high = self._heights
        return np.asarray(np.concatenate(parts) + np.array([(-margin, low, -margin), (margin, high, margin)]))

    def _treads(self, cells: Bools, under: int, area: Area) -> Iterator[Floats]:
        """Those of the flights in an area that begin in these cells of a layer."""
        city = self._city
        x, y = (0, 0) if under == GROUND else city.floors.area(under)[:2]
        floors = (
            [city.floors_of(each)[0] for each in city.buildings_in(area)]
            if under == GROUND
            else [floor_on(city, under)]
        )
        for floor in floors:
            if floor >= 0 and has_stairs(city, floor) and (flight := flight_of(city, floor)):
                stairs = flight.stairs
                if cells[stairs.cell(1)[1] - y, stairs.cell(1)[0] - x]:
                    treads = [
                        stairs.box(each[:2], (0, stairs.width_metres), each[2], each[2]) for each in flight.treads()
                    ]
                    yield np.reshape(treads, (-1, 2, 3))

    def _groups(self, marks: Bools) -> Iterator[Place]:
        """One place for each blob of paint."""
        cells = np.argwhere(marks)
        metres = self._city.level.cell_metres
        while len(cells):
            yield (cells.item(0, 1) + 0.5) * metres, (cells.item(0, 0) + 0.5) * metres
            cells = cells[np.abs(cells - cells[0]).max(axis=1) > _SAME_SPAWN_CELLS]


def _finding(kind: str, severity: str, message: str, place: Place) -> Finding:
    return {"kind": kind, "severity": severity, "message": message, "position": [round(part, 1) for part in place]}


def _about(goal: Goal, kind: str, severity: str, message: str) -> Finding:
    x, y, z = goal.position
    return _finding(kind, severity, message, (x, z)) | {"height": round(y, 1)}


# Checks one level as it is played: its start, and each goal that appears. It notes what it could not check.

_MOST_FINDINGS = 200
_STRIDE_METRES = 0.5  # a goal is taken in the tick in which it moves, before it can be seen there


@dataclass(eq=False)
class _DoubtedGoal:
    """A goal that the check has not passed."""

    finding: Finding
    """Made where the goal first appeared."""
    goal: Goal
    """As it was last seen."""
    has_moved: bool = False
    is_settled: bool = False
    """Once it is reached or gone, or if it is only walled in, there is nothing more to learn."""
    is_reached: bool = False


class LevelWatcher:
    """Play has the last word: a goal that fails the check is let off if it comes within reach, or is reached."""

    def __init__(self, runtime: Runtime, first_step: int) -> None:
        self._runtime = runtime
        self._first_step = first_step
        self._level = runtime.level_name
        self._simulation = runtime.simulation
        self._shapes = BodyShapes()
        self._reach: Reachability | None = None
        self._findings: list[Finding] = []
        self._seen = set[int]()
        self._doubts: dict[int, _DoubtedGoal] = {}
        self._has_too_many = False
        self.has_begun = False
        """Whether the player has been in the level."""

    def check_start(self) -> None:
        """A script may move the player before play begins, so the latest place that they were put is their start."""
        self.has_begun = self.has_begun or bool(self._simulation.world.players.enabled[0])
        if self._simulation.city.surface.size:
            jump_metres = self._simulation.world.players.jump_height.item(0)
            self._reach = Reachability(self._simulation.city, self._feet, jump_metres)
            self._findings = []
            self._seen.clear()
            self._doubts = {goal: doubt for goal, doubt in self._doubts.items() if doubt.is_reached}
            self._has_too_many = False
            for finding in self._reach.start_and_spawns():
                if not self._has_room():
                    break
                self._findings.append(self._dated(finding))

    def check_goals(self) -> None:
        """Judges those that are new, and those in doubt that have moved, as a boat may."""
        if not (self._reach and self.has_begun) or self._reach.is_adrift:
            return
        goals = self._goals()
        new = [goal for goal in goals if goal not in self._seen and goal not in self._doubts]
        moved = [doubt for doubt in self._doubts.values() if doubt.has_moved and not doubt.is_settled]
        is_obstructed = bool(new or moved) and has_obstacles(self._runtime)
        self._seen = set(goals)
        read = [read_goal(self._runtime, goals[entity], self._shapes) for entity in new]
        self._reach.look_round([*read, *(doubt.goal for doubt in moved)])
        for entity, goal in zip(new, read, strict=True):
            if (finding := self._reach.goal(goal, is_obstructed)) and self._has_room():
                is_settled = finding["kind"] == "goal_walled_in"
                self._doubts[entity] = _DoubtedGoal(self._dated(finding), goal, is_settled=is_settled)
        for doubt in moved:
            doubt.has_moved = False
            if not (finding := self._reach.goal(doubt.goal, is_obstructed)):
                doubt.is_settled = doubt.is_reached = True
            elif finding["severity"] == "note":
                doubt.finding |= {key: finding[key] for key in ("kind", "severity", "message")}

    def follow_goals(self) -> None:
        """Call it after each tick."""
        entities = self._simulation.world.entities
        rows = entities.tags.rows.get("goal", {})
        has_lost = self._runtime.notes.outcome == "lost"
        for entity, doubt in self._doubts.items():
            if doubt.is_settled:
                continue
            if (row := entities.row_of(entity)) is None or row not in rows:
                doubt.is_settled = True
                doubt.is_reached = not has_lost and self._was_taken(doubt.goal, FURTHEST_REACH_METRES)
                continue
            if float3(entities.poses[row, :3]) != doubt.goal.position:
                doubt.goal = read_goal(self._runtime, row, self._shapes)
                doubt.has_moved = True
            radius = BODY_RADIUS / math.sqrt(2) if doubt.goal.triggers else ARRIVAL_METRES
            doubt.is_settled = doubt.is_reached = self._is_within(doubt.goal, radius)

    def finish(self, has_won: bool) -> None:
        """When the run ends in this level."""
        if self._runtime.simulation is not self._simulation:
            return
        if not self._reach:
            self.check_start()
        self.check_goals()
        self.follow_goals()
        for doubt in self._doubts.values() if has_won else ():
            # A win may have another cause, so it takes more to overrule an error.
            metres = ARRIVAL_METRES if doubt.finding["severity"] == "error" else FURTHEST_REACH_METRES
            doubt.is_reached |= not doubt.is_settled and self._was_taken(doubt.goal, metres)

    def add_to(self, run: Run) -> None:
        """When the run ends, or leaves this level."""
        run.findings += self._findings
        for doubt in self._doubts.values():
            if doubt.is_reached:
                run.reached.append([self._level, doubt.finding["position"], doubt.finding["height"]])
            else:
                run.findings.append(doubt.finding)
        if self._level not in run.levels:
            run.levels.append(self._level)
        if omission := self._omission(run):
            run.findings.append(self._dated({"kind": NOT_CHECKED, "severity": "note", "message": omission}))
        elif self._level not in run.checked:
            run.checked.append(self._level)

    def _omission(self, run: Run) -> str:
        if not self._simulation.city.surface.size:
            return "The start and the goals, since the level has no city."
        if run.errors:
            return "Any goal that the game would have made, had a script not failed."
        # A game such as a tower defence is won or lost with no figure in the world, and has no goals to walk to.
        is_played_from_above = self._runtime.notes.outcome and not self._goals()
        if not (self._reach and (self.has_begun or is_played_from_above)):
            return "The goals, since the player never came into the level."
        if self._reach.is_adrift:
            return "The spawns and the goals, since the start is not on land."
        return f"The spawns and goals beyond the first {_MOST_FINDINGS} in doubt." * self._has_too_many

    def _has_room(self) -> bool:
        self._has_too_many |= len(self._findings) + len(self._doubts) >= _MOST_FINDINGS
        return not self._has_too_many

    def _dated(self, finding: Finding) -> Finding:
        return finding | {"level": self._level, "tick": self._runtime.steps - self._first_step}

    @property
    def _feet(self) -> Float3:
        return float3(self._simulation.world.players.position[0])

    def _goals(self) -> dict[int, int]:
        """Their rows, by id."""
        entities = self._simulation.world.entities
        return {entities.ids.item(row): row for row in entities.tags.rows.get("goal", ())}

    def _is_within(self, goal: Goal, radius: float) -> bool:
        x, _, z = feet = self._feet
        (left, _, top), (right, _, bottom) = goal.bounds.tolist()
        is_near = left - radius <= x <= right + radius and top - radius <= z <= bottom + radius
        return is_near and goal.meets(_player_box(feet, radius)[np.newaxis])

    def _was_taken(self, goal: Goal, metres: float) -> bool:
        """Judges a goal that has just gone, or is left at a win. With no trigger, it must be the nearest of all.

        `metres` is how far to the side of the player's body such a goal may be.
        """
        if goal.triggers:
            return self._is_within(goal, BODY_RADIUS + _STRIDE_METRES)
        here = self._feet[::2]
        apart = math.dist(here, goal.position[::2])
        poses = self._simulation.world.entities.poses
        others = (math.dist(here, poses[row, :3:2].tolist()) for row in self._goals().values())
        return apart <= metres + BODY_RADIUS and all(other >= apart for other in others)
