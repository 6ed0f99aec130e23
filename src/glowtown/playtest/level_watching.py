"""Checks one level as it is played: its start, and each goal that appears. It notes what it could not check."""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Vec3, vec3
from glowtown.playtest.goals import Goal, has_obstacles, read_goal
from glowtown.playtest.level_checks import (
    ARRIVAL_METRES,
    FURTHEST_REACH_METRES,
    NOT_CHECKED,
    Finding,
    Reach,
    player_box,
)
from glowtown.playtest.run import Run
from glowtown.runtime.runtime import Runtime
from glowtown.sim.bodies.shapes import BodyShapes
from glowtown.sim.walking import BODY_RADIUS

_MOST_FINDINGS = 200
_STRIDE_METRES = 0.5  # a goal is taken in the tick in which it moves, before it can be seen there


@dataclass(eq=False)
class _Doubt:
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
        self._reach: Reach | None = None
        self._findings: list[Finding] = []
        self._seen = set[int]()
        self._doubts: dict[int, _Doubt] = {}
        self._has_too_many = False
        self.has_begun = False
        """Whether the player has been in the level."""

    def check_start(self) -> None:
        """A script may move the player before play begins, so the latest place that they were put is their start."""
        self.has_begun = self.has_begun or bool(self._simulation.world.players.enabled[0])
        if self._simulation.city.surface.size:
            self._reach = Reach(self._simulation.city, self._feet)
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
        for entity in new:
            goal = read_goal(self._runtime, goals[entity], self._shapes)
            if (finding := self._reach.goal(goal, is_obstructed)) and self._has_room():
                is_settled = finding["kind"] == "goal_walled_in"
                self._doubts[entity] = _Doubt(self._dated(finding), goal, is_settled=is_settled)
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
            if vec3(entities.poses[row, :3]) != doubt.goal.position:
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
        if not (self._reach and self.has_begun):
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
    def _feet(self) -> Vec3:
        return vec3(self._simulation.world.players.position[0])

    def _goals(self) -> dict[int, int]:
        """Their rows, by id."""
        entities = self._simulation.world.entities
        return {entities.ids.item(row): row for row in entities.tags.rows.get("goal", ())}

    def _is_within(self, goal: Goal, radius: float) -> bool:
        x, _, z = feet = self._feet
        (left, _, top), (right, _, bottom) = goal.bounds.tolist()
        is_near = left - radius <= x <= right + radius and top - radius <= z <= bottom + radius
        return is_near and goal.meets(player_box(feet, radius)[np.newaxis])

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
