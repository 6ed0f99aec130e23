"""The built-in back end, which needs only NumPy."""

from collections.abc import Mapping

import numpy as np

from glowtown.ai.avoidance import DensityGrid, Neighbours
from glowtown.ai.flow_field import FlowField
from glowtown.ai.grid import Grid
from glowtown.ai.interface import Agents, Place
from glowtown.ai.movement import move
from glowtown.ai.paths import Paths
from glowtown.ai.steering import NOISE, Steering
from glowtown.core.arrays import Ints
from glowtown.world.crowd import DYING, AgentTable, Blows, Column, Ground, Situation

_AT_ONCE = 8192
_BIG_CROWD = 8000
_STEER_TICKS = 4
_BIG_STEER_TICKS = 6
_LEAST_SLICE = 4000
"""Steering has a large fixed cost, so a small crowd steers all at once, and then not at all for some ticks."""
_COUNT_TICKS = 30


class NumpyAi:
    def begin(self, ground: Ground) -> None:
        self._grid = Grid(ground) if ground.water.size else None
        self._paths = self._grid and Paths(self._grid)
        self._fields: dict[str, FlowField] = {}
        self._neighbours = Neighbours()

    def ground_changed(self, x: Ints, y: Ints) -> None:
        if self._grid:
            rebuilt = self._grid.update(x, y)
            for field in self._fields.values():
                field.ground_changed(rebuilt)

    def step(self, agents: Agents, situation: Situation) -> Blows:
        """Everyone moves in every tick, and a slice of them steer."""
        assert isinstance(agents, AgentTable)
        blows = self._steer(agents, situation)
        move(agents, self._grid, situation.obstacles)

        targets = {order.key: order.targets for order in situation.orders} | {NOISE: situation.noises}
        self._fields = {key: field for key, field in self._fields.items() if len(targets.get(key, ()))}
        if self._grid and self._fields and situation.tick % _COUNT_TICKS == 0:
            self._grid.count_crowd(agents.position.compress(agents.state != DYING, axis=1))
            for field in self._fields.values():
                field.crowd_moved()
        for key, field in self._fields.items():
            field.advance(targets[key], situation.tick)
        return blows

    def find_path(self, start: Place, goal: Place, reach: float) -> list[Place] | None:
        if self._paths:
            return self._paths.find(start, goal, reach)
        dx, dz = goal[0] - start[0], goal[1] - start[1]
        return [goal] if dx * dx + dz * dz <= reach * reach else None

    def save(self) -> Mapping[str, Column]:
        saved = {f"{key}/{name}": array for key, field in self._fields.items() for name, array in field.save().items()}
        own = self._neighbours.save() | ({"crowding": self._grid.crowding} if self._grid else {})
        return saved | {f"/{name}": array for name, array in own.items()}

    def restore(self, saved: Mapping[str, Column]) -> None:
        fields: dict[str, dict[str, Column]] = {}
        for path, array in saved.items():
            key, _, name = path.rpartition("/")
            fields.setdefault(key, {})[name] = array
        self._neighbours.restore(own := fields.pop(""))
        if self._grid:
            crowding = own["crowding"]
            self._grid.set_crowding(np.flatnonzero(crowding), crowding[crowding > 0])
        for key, arrays in fields.items():
            self._field_for(key).restore(arrays)

    def _steer(self, agents: AgentTable, situation: Situation) -> Blows:
        blows = Blows()
        count = len(agents)
        period = _BIG_STEER_TICKS if count > _BIG_CROWD else _STEER_TICKS
        slices = period if count > _BIG_CROWD else 2 if count > _LEAST_SLICE else 1
        turn, waiting = divmod(situation.tick % period, period // slices)
        if waiting or not count:
            return blows
        first, last = count * turn // slices, count * (turn + 1) // slices
        # A crowd's shape changes slowly, so each agent weighs it up in every other update.
        density = DensityGrid(agents) if (situation.tick // period + turn) % 2 else None
        self._neighbours.refresh(agents, situation.orders)
        for start in range(first, last, _AT_ONCE):
            part = agents.part(slice(start, min(start + _AT_ONCE, last)))
            steering = Steering(part, situation, period, self._grid, self._field_for, blows)
            steering.decide(start, self._neighbours, density)
        return blows

    def _field_for(self, key: str) -> FlowField:
        assert self._grid
        if key not in self._fields:
            self._fields[key] = FlowField(self._grid)
        return self._fields[key]
