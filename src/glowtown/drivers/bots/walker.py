"""A bot's legs: finds paths and follows them."""

import math

from glowtown.ai.interface import Place
from glowtown.core.arrays import Float3, float3
from glowtown.runtime.runtime import Runtime
from glowtown.sim.horde.ground import GroundLink
from glowtown.sim.horde.hordes import built_in_ai
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND

STILL = (0.0, 0.0)
_ANY_DISTANCE = 1e6
_SAME_GOAL_METRES = 1.0
_ARRIVED_METRES = 0.3
_CHECK_TICKS = 15
_SIDESTEP_TICKS = 10
_FRESH_TICKS = 4 * TICKS_PER_SECOND
_MOST_REFUSALS = 64


class Walker:
    """It has a map of its own: to ask the hordes' would change when they hear of a hole."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._map: GroundLink | None = None
        self._refused: dict[Float3, int] = {}
        """Goals with no way to them, and when that was found. Such a search is the dearest kind."""
        self._goal: Float3 | None = None
        self._corners: list[Float3] = []
        self._planned = (0, 0)
        """The tick, and the ground's revision."""
        self._checked = STILL
        self._last_height = 0.0
        self._walked_ticks = self._blocks = self._sidestep_ticks = 0

    def find_path(self, goal: Float3) -> list[Float3] | None:
        if not (self._map and self._is_same_level):
            self._map = GroundLink(self._runtime.simulation.city, self._runtime.entities, built_in_ai())
            self._refused = {}
        tick = self._runtime.simulation.world.tick
        if 0 <= tick - self._refused.get(goal, -TICKS_PER_SECOND) < TICKS_PER_SECOND:
            return None
        if (corners := self._map.find_path(self._feet, goal, _ANY_DISTANCE)) is None:
            self._refused = dict(list(self._refused.items())[-_MOST_REFUSALS:]) | {goal: tick}
        return corners

    def go_to(self, goal: Float3) -> bool:
        if self._goal and self._corners and self._is_same_level and math.dist(goal, self._goal) < _SAME_GOAL_METRES:
            return True
        if not self._corners:
            self._checked = self._here
            self._walked_ticks = self._sidestep_ticks = 0
        return self._plan(goal)

    def stop(self) -> None:
        self._goal = None
        self._corners = []

    def step(self, run: bool) -> Place:
        """This tick's `Actions.move`."""
        if not self._is_same_level:
            self.stop()
        world = self._runtime.simulation.world
        stride = world.players.speed.item(world.viewer) * (2 if run else 1) * TICK_SECONDS
        if not (self._corners and stride and world.players.enabled[world.viewer]) or self._runtime.paused:
            return STILL
        self._review(stride)
        here = self._here
        while self._corners and math.dist(here, self._corners[0][::2]) < _ARRIVED_METRES:
            del self._corners[0]
        if not self._corners:
            return STILL
        dx, dz = self._corners[0][0] - here[0], self._corners[0][2] - here[1]
        length = max(math.sqrt(dx * dx + dz * dz), stride)
        if self._sidestep_ticks:
            self._sidestep_ticks -= 1
            side = 1 if self._blocks % 2 else -1
            return -dz * side / length, dx * side / length
        return dx / length, dz / length

    def _review(self, stride: float) -> None:
        """Paths know nothing of loose bodies, so one that is held up steps aside: to each side in turn."""
        simulation = self._runtime.simulation
        self._walked_ticks += 1
        if self._walked_ticks % _CHECK_TICKS or not self._goal:
            return
        moved = math.dist(self._checked, self._here)
        self._checked = self._here
        tick, revision = self._planned
        is_stale = revision != simulation.city.ground_revision and simulation.world.tick - tick > _FRESH_TICKS
        if is_blocked := moved < stride * _CHECK_TICKS / 6:
            self._blocks += 1
            self._sidestep_ticks = _SIDESTEP_TICKS * (revision == simulation.city.ground_revision or self._blocks % 2)
        has_fallen = self._feet[1] < self._last_height - 1 and self._feet[1] < self._corners[0][1] - 1
        self._last_height = self._feet[1]
        if is_blocked or is_stale or has_fallen:
            self._plan(self._goal)

    def _plan(self, goal: Float3) -> bool:
        simulation = self._runtime.simulation
        self._goal = goal
        self._corners = self.find_path(goal) or []
        self._planned = simulation.world.tick, simulation.city.ground_revision
        return bool(self._corners)

    @property
    def _here(self) -> Place:
        return self._feet[::2]

    @property
    def _feet(self) -> Float3:
        world = self._runtime.simulation.world
        return float3(world.players.position[world.viewer])

    @property
    def _is_same_level(self) -> bool:
        return bool(self._map and self._map.city is self._runtime.simulation.city)
