"""The built-in back end, which needs only NumPy."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np

from glowtown.ai.avoidance import DensityGrid, Neighbours
from glowtown.ai.flow_field import FlowField
from glowtown.ai.interface import Agents, Place
from glowtown.ai.movement import Mover
from glowtown.ai.paths import Paths, flood
from glowtown.ai.steering import Steering, noise_order
from glowtown.ai.terrain import Terrain
from glowtown.core.arrays import Bools, Ints
from glowtown.world.crowd import AGENT_RADIUS, DYING, AgentTable, Blows, Column, Ground, Situation
from glowtown.world.layers import Layer, Obstacles, Spot, Stairway

_AT_ONCE = 8192
_SCHEDULES = (4000, 4, 1), (8000, 4, 2), (16_000, 6, 3), (40_000, 8, 4), (math.inf, 8, 8)
"""For a crowd up to each size: the ticks between an agent's updates, and the number of slices that take turns.

Steering has a large fixed cost, so a small crowd steers all at once, and then not at all for some ticks.
"""
_COUNT_TICKS = 30


class NumpyAi:
    def begin(self, ground: Ground) -> None:
        self._ground = ground
        self._terrain: Terrain | None = None
        """An open plane has none until it has obstacles."""
        self._fields: dict[str, FlowField] = {}
        self._neighbours = Neighbours(ground.floor_metres)
        self._mover = Mover()
        if ground.water.size:
            self._need_terrain()

    def ground_changed(self, x: Ints, y: Ints) -> None:
        self.layer_changed(0, x, y)

    def step(self, agents: Agents, situation: Situation) -> Blows:
        """Everyone moves in every tick, and a slice of them steer."""
        assert isinstance(agents, AgentTable)
        blows = self._steer(agents, situation)
        self._mover.move(agents, self._terrain, situation)

        orders = {order.key: order for order in (*situation.orders, noise_order(situation)) if len(order.targets)}
        self._fields = {key: field for key, field in self._fields.items() if key in orders}
        if self._terrain and self._fields and situation.tick % _COUNT_TICKS == 0:
            is_alive = agents.state != DYING
            self._terrain.grid.count_crowd(agents.position.compress(is_alive, axis=1), agents.layer.compress(is_alive))
            for field in self._fields.values():
                field.crowd_moved()
        for key, field in self._fields.items():
            field.advance(partial(self._need_terrain().goals_of, orders[key]), situation.tick)
        return blows

    def find_path(self, start: Place, goal: Place, reach: float) -> list[Place] | None:
        corners = self.find_walk(Spot(*start, 0), Spot(*goal, 0), reach)
        return None if corners is None else [(x, z) for x, z, _ in corners]

    def find_walk(self, start: Spot, goal: Spot, reach: float, through_walls: bool = False) -> list[Spot] | None:
        dx, dz = goal.x - start.x, goal.z - start.z
        if not self._ground.water.size and dx * dx + dz * dz > reach * reach:
            return None
        if not self._terrain:
            return [goal]
        # Any blow changes what a wall costs, so a search through walls isn't kept.
        paths = Paths(self._terrain, through_walls=True) if through_walls else self._paths
        return paths.find(start, goal, reach)

    def flood(self, start: Spot, breaks_walls: bool) -> list[Bools]:
        return flood(self._need_terrain().grid, start, breaks_walls)

    def add_layer(self, layer: Layer) -> None:
        terrain = self._need_terrain()
        size = terrain.grid.size
        terrain.grid.add_layer(layer)
        if terrain.grid.size != size:
            terrain.obstacles.grow()
            self._paths = Paths(terrain)
            for key in list(self._fields):
                saved = self._fields.pop(key).save()
                self._field_for(key).restore(saved)

    def layer_changed(self, layer: int, x: Ints, y: Ints) -> None:
        if self._terrain:
            self._mend_fields(self._terrain.grid.update(x, y, layer))

    def set_stairway(self, key: int, stairway: Stairway) -> None:
        self._mend_fields(self._need_terrain().grid.set_stairway(key, stairway))

    def obstacles_changed(self, removed: Obstacles, added: Obstacles) -> None:
        terrain = self._need_terrain()
        cells, layers = terrain.obstacles.change(removed, added)
        self._mover.note_obstacles(added)
        if len(cells) and len(rebuilt := terrain.waypoints.update(cells, layers)):
            has_bodies = bool((removed.owner > 0).any() or (added.owner > 0).any())
            for field in self._fields.values():
                # Dressing is gone round by sight until the next search, which saves a patch for each parked car.
                field.crowd_moved()
                if has_bodies:
                    field.ground_changed(rebuilt)
                    field.hurry()

    def are_free(self, position: Column, layer: Column) -> Column:
        if not self._terrain:
            return np.ones(position.shape[1], bool)
        is_free = self._terrain.obstacles.are_free(position, layer, AGENT_RADIUS)
        cells, within = self._terrain.grid.locate(position, layer)
        for axis in (0, 1):
            least, most = self._terrain.grid.stops(cells, axis, np.zeros_like(is_free))
            is_free &= (least <= within[axis]) & (within[axis] <= most)
        return is_free

    def save(self) -> Mapping[str, Column]:
        saved = {f"{key}/{name}": array for key, field in self._fields.items() for name, array in field.save().items()}
        own = self._neighbours.save() | ({"crowding": self._terrain.grid.crowding} if self._terrain else {})
        return saved | {f"/{name}": array for name, array in own.items()}

    def restore(self, saved: Mapping[str, Column]) -> None:
        fields: dict[str, dict[str, Column]] = {}
        for path, array in saved.items():
            key, _, name = path.rpartition("/")
            fields.setdefault(key, {})[name] = array
        self._neighbours.restore(own := fields.pop(""))
        if (crowding := own.get("crowding")) is not None:
            self._need_terrain().grid.set_crowding(np.flatnonzero(crowding), crowding[crowding > 0])
        for key, arrays in fields.items():
            self._field_for(key).restore(arrays)

    def _steer(self, agents: AgentTable, situation: Situation) -> Blows:
        blows = Blows()
        count = len(agents)
        period, slices = next(schedule for most, *schedule in _SCHEDULES if count <= most)
        turn, waiting = divmod(situation.tick % period, period // slices)
        if waiting or not count:
            return blows
        first, last = count * turn // slices, count * (turn + 1) // slices
        # A crowd's shape changes slowly, so each agent weighs it up in every other update.
        density = DensityGrid(agents, self._ground.floor_metres) if (situation.tick // period + turn) % 2 else None
        self._neighbours.refresh(agents, situation.orders)
        for start in range(first, last, _AT_ONCE):
            part = agents.part(slice(start, min(start + _AT_ONCE, last)))
            steering = Steering(part, situation, period, self._terrain, self._field_for, blows)
            steering.decide(start, self._neighbours, density)
        return blows

    def _field_for(self, key: str) -> FlowField:
        if key not in self._fields:
            self._fields[key] = FlowField(self._need_terrain().grid)
        return self._fields[key]

    def _need_terrain(self) -> Terrain:
        if not self._terrain:
            self._terrain = Terrain(self._ground)
            self._paths = Paths(self._terrain)
        return self._terrain

    def _mend_fields(self, rebuilt: Column) -> None:
        for field in self._fields.values():
            field.ground_changed(rebuilt)
