"""What a slice of the agents decide: where to go, how fast, and what to strike.

These are steering behaviours, as Craig Reynolds named them, worked out on whole columns. An agent follows a flow field
to its target, seeks it directly once it is close, or wanders. That aim is bent away from dense places, and separation
then limits its speed and adds a sidestep. The result is a desired velocity and heading, which `movement` applies.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from glowtown.ai.avoidance import DensityGrid, Neighbours
from glowtown.ai.flow_field import FlowField, follow, swayed
from glowtown.ai.grid import ROUGH, WALL, Grid
from glowtown.core.arrays import Floats
from glowtown.world import crowd
from glowtown.world.crowd import AgentTable, Blows, Column, Order, Situation, length_of, pick_rows, unit
from glowtown.world.world import TICKS_PER_SECOND

NOISE = "noise"
_LOOK_EVERY = 4
"""A wanderer looks about once in so many updates."""
_MEMORY_TICKS = 8 * TICKS_PER_SECOND
_STAGGER_TICKS = 8
_AMBLE = 0.35
_SWAY = 0.22
_MOST_VEER = 2.0
_CLOSE_METRES = 4.5
_ARM_METRES = 0.45
_HEAD_METRES = 2.5


@dataclass(eq=False)
class Steering:
    """It lasts for one slice in one tick. `_period` is the ticks between an agent's updates."""

    _agents: AgentTable
    _situation: Situation
    _period: int
    _grid: Grid | None
    _field_for: Callable[[str], FlowField]
    _blows: Blows

    def __post_init__(self) -> None:
        agents = self._agents
        self._tick = self._situation.tick
        self._trait = partial(agents.trait, self._situation.kinds)
        self._is_alive = agents.state != crowd.DYING
        # Each agent veers left and right in its own time, which breaks up lanes.
        phase = agents.random * np.float32(61) + (agents.random + 1) * np.float32(self._tick % (1 << 20) / 330)
        self._sway = (np.abs(phase - np.floor(phase) - np.float32(0.5)) * 4 - 1) * np.float32(_SWAY)
        self._aim = agents.desired_heading.copy()
        self._pace = np.zeros(len(agents), np.float32)
        self._leeway = np.ones(len(agents), np.float32)
        self._attacks = np.zeros(len(agents), bool)

    def decide(self, first_row: int, neighbours: Neighbours, density: DensityGrid | None) -> None:
        agents = self._agents
        orders = self._situation.orders
        noises = self._situation.noises
        idle = self._is_alive.copy()
        for key, order in {order.key: order for order in orders if len(order.targets)}.items():
            hunters = reduce(np.logical_or, [self._hunters(each) for each in orders if each.key == key])
            self._pursue(hunters, order)
            idle &= ~hunters
        if len(noises):
            lured = idle & (agents.lured_until > self._tick)
            self._pursue(lured, Order(key=NOISE, hordes=(), chase=True, targets=noises, parties=[0] * len(noises)))
            idle &= ~lured
        if idle.any():
            self._wander(np.flatnonzero(idle))

        begins = np.flatnonzero((self._attacks != (agents.state == crowd.ATTACKING)) & self._is_alive)
        agents.state[begins] = self._attacks[begins] * crowd.ATTACKING
        agents.state_tick[begins] = self._tick
        speed = self._trait("speed", slice(None)) * (agents.random * np.float32(0.4) + np.float32(0.8)) * self._pace
        speed *= ~self._attacks & (agents.hurt_tick < self._tick - _STAGGER_TICKS)
        if self._grid:
            rough = self._grid.flags.take(self._grid.locate(agents.position)[0]) & ROUGH > 0
            speed[rough] *= self._grid.ground.rubble_speed
        if density:
            density.veer(agents, self._aim, self._grid)
        self._aim = unit(swayed(self._aim, np.clip(agents.veer, -_MOST_VEER, _MOST_VEER) * self._leeway))
        push, room = neighbours.avoid(first_row, agents, self._aim, self._period / TICKS_PER_SECOND)
        velocity = np.multiply(self._aim * np.minimum(speed, room) + push, self._is_alive, out=agents.desired_velocity)
        # Facing partly the way that it wants to go, and not only the way that it is jostled, keeps a queue calm.
        facing = self._aim + velocity * (np.float32(0.6) * ~self._attacks) + agents.heading * np.float32(1e-3)
        agents.desired_heading[:] = unit(facing)

    def _hunters(self, order: Order) -> Column:
        """Who is going for its targets."""
        members: Column = self._is_alive
        if len(self._situation.orders) > 1:
            members = members & reduce(np.logical_or, [self._agents.horde == horde for horde in order.hordes])
        if order.chase:
            return members
        self._look(members, order.targets)
        hunters: Column = members & (self._agents.hunts_until > self._tick)
        return hunters

    def _look(self, members: Column, targets: Floats) -> None:
        rows = np.flatnonzero(members & ((self._agents.id + self._tick // self._period) % _LOOK_EVERY == 0))
        position = self._agents.position.take(rows, axis=1)
        offset = _nearest(position, targets)[1]
        sees = np.flatnonzero(length_of(offset) < self._trait("sight", rows))
        if self._grid and len(sees):
            start = position[:, sees]
            sees = sees[self._grid.is_clear(start, self._grid.onto_map(start + offset[:, sees]), WALL)]
        self._agents.hunts_until[rows[sees]] = self._tick + _MEMORY_TICKS

    def _wander(self, rows: Column) -> None:
        agents = self._agents
        sway = self._sway.take(rows)
        random = agents.random.take(rows)
        desired_speed = length_of(agents.desired_velocity.take(rows, axis=1))
        is_held_up = agents.speed.take(rows) < desired_speed * np.float32(0.6)
        turn = sway + is_held_up * np.copysign(np.float32(1.5), random - np.float32(0.5))
        self._aim[:, rows] = unit(swayed(agents.heading.take(rows, axis=1), turn))
        rest = random * np.float32(37) + np.float32(self._tick % (1 << 20) / 400)
        self._pace[rows] = (rest - np.floor(rest) > 0.25) * np.float32(_AMBLE)

    def _pursue(self, members: Column, order: Order) -> None:
        grid = self._grid
        rows = np.flatnonzero(members)
        if not len(rows):
            return
        chosen = slice(None) if len(rows) == len(self._agents) else rows
        position, sway = pick_rows(self._agents.position, chosen), pick_rows(self._sway, chosen)
        target, offset = _nearest(position, order.targets)
        distance = length_of(offset)
        close = np.flatnonzero(distance < _CLOSE_METRES + order.targets[:, 3].max())
        if grid:
            field = self._field_for(order.key)
            aim, at_gaps, battering, walls = follow(grid, field, position, offset, sway, self._tick)
            self._leeway[rows[at_gaps]] = 0
            if len(close):
                start = position[:, close]
                close = close[grid.is_clear(start, grid.onto_map(start + offset[:, close]))]
            if len(battering):
                is_far = np.ones(len(rows), bool)
                is_far[close] = False
                kept = is_far[battering]
                self._batter(rows[battering[kept]], walls[kept], grid.stride)
        else:
            aim = unit(swayed(offset, sway))
        self._pace[chosen] = 1
        if len(close):
            aim[:, close] = unit(offset[:, close])
            self._close_in(rows[close], distance[close], target[close], order)
        self._aim[0, chosen], self._aim[1, chosen] = aim

    def _close_in(self, rows: Column, distance: Column, target: Column, order: Order) -> None:
        """For those with nothing between them and their target."""
        target_ids = np.array(order.parties)[target]
        size = self._trait("size", rows)
        gap = distance - order.targets[target, 3] - crowd.AGENT_RADIUS
        # Those who have begun to attack keep on from a little further, so that they don't flicker at the limit.
        arrived = gap < _ARM_METRES * size + 0.2 * (self._agents.state[rows] == crowd.ATTACKING)
        self._pace[rows[arrived]] = 0
        self._leeway[rows] = np.clip(gap - 1, 0, 1) * ~arrived
        attacks = arrived & (target_ids != 0) & (np.abs(order.targets[target, 1]) < _HEAD_METRES * size)
        rows, target_ids = rows[attacks], target_ids[attacks]
        lands = self._swing(rows)
        damage = self._trait("damage", rows[lands])
        self._blows.on_parties += zip(target_ids[lands].tolist(), damage.tolist(), strict=True)

    def _batter(self, rows: Column, walls: Column, stride: int) -> None:
        lands = self._swing(rows)
        y, x = np.divmod(walls[lands] - stride - 1, stride)
        damage = self._trait("wall_damage", rows[lands])
        self._blows.on_walls += zip(x.tolist(), y.tolist(), damage.tolist(), strict=True)

    def _swing(self, rows: Column) -> Column:
        """Returns whose blows land now. The first takes half a swing."""
        self._attacks[rows] = True
        swing = (self._trait("attack_seconds", rows) * TICKS_PER_SECOND + 0.5).astype(np.int32)
        ready = self._agents.ready_tick[rows]
        ready = np.where(self._agents.state[rows] == crowd.ATTACKING, ready, np.maximum(ready, self._tick + swing // 2))
        lands: Column = ready <= self._tick
        self._agents.ready_tick[rows] = np.where(lands, np.maximum(ready, self._tick - self._period) + swing, ready)
        return lands


def _nearest(position: Column, targets: Floats) -> tuple[Column, Column]:
    """Which target is nearest to each place, and the (2, n) way to it."""
    places = targets[:, ::2].T.astype(np.float32)
    nearest = np.zeros(position.shape[1], np.intp)
    if len(targets) == 1:
        return nearest, places - position
    least = np.full(position.shape[1], np.inf, np.float32)
    for index in range(len(targets)):
        distance = length_of(places[:, index, None] - position)
        nearest[distance < least] = index
        np.minimum(least, distance, out=least)
    return nearest, places.take(nearest, axis=1) - position
