"""What a slice of the agents decide: where to go, how fast, and what to strike.

These are steering behaviours, as Craig Reynolds named them, worked out on whole columns. An agent follows a flow field
to its target, seeks it directly once it is close, or wanders. That aim is bent away from dense places, and separation
then limits its speed and adds a sidestep. The result is a desired velocity and heading, which `movement` applies.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from glowtown.ai.avoidance import DensityGrid, Neighbours
from glowtown.ai.flow_field import FlowField, Followers, follow, swayed
from glowtown.ai.grid import CLUTTERED, ROUGH, WALL
from glowtown.ai.terrain import Terrain
from glowtown.core.arrays import differs_from_previous
from glowtown.world import crowd
from glowtown.world.crowd import AgentTable, Blows, Column, Order, Situation, length_of, pick_rows, unit
from glowtown.world.world import TICKS_PER_SECOND

_LOOK_EVERY = 4
"""A wanderer looks about once in so many updates."""
_MEMORY_TICKS = 8 * TICKS_PER_SECOND
_STAGGER_TICKS = 8
_AMBLE = 0.35
_SWAY = 0.22
_MOST_VEER = 2.0
_SWARM_LEEWAY = 0.3
"""A swarm packs so tightly that with a full veer it would mill about."""
_CLOSE_METRES = 4.5
_ARM_METRES = 0.45
_HEAD_METRES = 2.5
_DOWN_TICKS = round(crowd.DOWN_SECONDS * TICKS_PER_SECOND)
_OTHER_LAYER_METRES = 30.0
"""How much further off a target counts as, if it is on another layer."""
_SIGHT_METRES = 0.05
_MOST_WARY = 400
_WARY_TICKS = 20
"""If more than so many on one field are near obstacles, only those who have lately met one look for a way round."""


class _Chase(NamedTuple):
    """Some agents of a slice, and what they are after."""

    order: Order
    rows: Column
    target: Column
    """The nearest of the order's to each."""
    offset: Column
    """(2, n): the way to it."""
    distance: Column
    is_close: Column
    shelter: Column
    """By target."""


@dataclass(eq=False)
class Steering:
    """It lasts for one slice in one tick. `_period` is the ticks between an agent's updates."""

    _agents: AgentTable
    _situation: Situation
    _period: int
    _terrain: Terrain | None
    _field_for: Callable[[str], FlowField]
    _blows: Blows

    def __post_init__(self) -> None:
        agents = self._agents
        self._tick = self._situation.tick
        self._trait = partial(agents.trait, self._situation.kinds)
        self._grid = self._terrain.grid if self._terrain else None
        if self._grid:
            self._cells, self._within = self._grid.locate(agents.position, agents.layer)
        self._is_alive = agents.state != crowd.DYING
        self._is_up = self._is_alive & (agents.down_tick < self._tick - _DOWN_TICKS)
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
        idle = self._is_up.copy()
        pursuers: list[tuple[Order, Column]] = []
        for key, order in {order.key: order for order in orders if len(order.targets)}.items():
            hunters = reduce(np.logical_or, [self._hunters(each) for each in orders if each.key == key])
            pursuers.append((order, hunters.nonzero()[0]))
            idle &= ~hunters
        if len(self._situation.noises):
            lured = idle & (agents.lured_until > self._tick)
            pursuers.append((noise_order(self._situation), lured.nonzero()[0]))
            idle &= ~lured
        if chases := [self._chase(order, rows) for order, rows in pursuers if len(rows)]:
            self._pursue(chases)
        if idle.any():
            self._wander(np.flatnonzero(idle))

        begins = np.flatnonzero((self._attacks != (agents.state == crowd.ATTACKING)) & self._is_alive)
        agents.state[begins] = self._attacks[begins] * crowd.ATTACKING
        agents.state_tick[begins] = self._tick
        speed = self._trait("speed", slice(None)) * (agents.random * np.float32(0.4) + np.float32(0.8)) * self._pace
        speed *= ~self._attacks & (agents.hurt_tick < self._tick - _STAGGER_TICKS)
        if self._grid:
            rough = self._grid.flags.take(self._cells) & ROUGH > 0
            speed[rough] *= self._grid.ground.rubble_speed
        if density:
            density.veer(agents, self._aim, self._grid)
        swarms = self._situation.swarms
        swarming = np.isin(agents.horde, swarms) if swarms else slice(0)
        self._leeway[swarming] *= np.float32(_SWARM_LEEWAY)
        self._aim = unit(swayed(self._aim, np.clip(agents.veer, -_MOST_VEER, _MOST_VEER) * self._leeway))
        push, room = neighbours.avoid(first_row, agents, self._aim, self._period / TICKS_PER_SECOND)
        room[swarming] = np.inf
        velocity = np.multiply(self._aim * np.minimum(speed, room) + push, self._is_up, out=agents.desired_velocity)
        # Facing partly the way that it wants to go, and not only the way that it is jostled, keeps a queue calm.
        facing = self._aim + velocity * (np.float32(0.6) * ~self._attacks) + agents.heading * np.float32(1e-3)
        agents.desired_heading[:] = unit(facing)

    def _hunters(self, order: Order) -> Column:
        """Who is going for its targets."""
        members: Column = self._is_up
        if len(self._situation.orders) > 1:
            members = members & reduce(np.logical_or, [self._agents.horde == horde for horde in order.hordes])
        if order.chase:
            return members
        self._look(members, order)
        hunters: Column = members & (self._agents.hunts_until > self._tick)
        return hunters

    def _look(self, members: Column, order: Order) -> None:
        rows = np.flatnonzero(members & ((self._agents.id + self._tick // self._period) % _LOOK_EVERY == 0))
        position = self._agents.position.take(rows, axis=1)
        layer = self._agents.layer.take(rows)
        target, offset = _nearest(position, layer, order)
        sees = np.flatnonzero(
            (length_of(offset) < self._trait("sight", rows)) & (np.take(order.layers, target) == layer)
        )
        if self._grid and len(sees):
            start = position[:, sees]
            sees = sees[self._grid.is_clear(start, self._grid.onto_map(start + offset[:, sees]), layer[sees], WALL)]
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

    def _chase(self, order: Order, rows: Column) -> _Chase:
        chosen = slice(None) if len(rows) == len(self._agents) else rows
        target, offset = _nearest(pick_rows(self._agents.position, chosen), self._agents.layer[chosen], order)
        distance = length_of(offset)
        shelter = self._shelter_of(order)
        is_close = distance < _CLOSE_METRES + max(order.targets[:, 3].max(), shelter.max())
        return _Chase(order, rows, target, offset, distance, is_close, shelter)

    def _pursue(self, chases: list[_Chase]) -> None:
        """All in one pass, since most of its cost is the same for a few agents as for thousands."""
        order, rows, target, offset, distance, is_close, shelter = _joined(chases)
        chosen = slice(None) if len(chases) == 1 and len(rows) == len(self._agents) else rows
        ends = np.array([len(chase.rows) for chase in chases]).cumsum()
        close = is_close.nonzero()[0]
        ramming = close[:0]
        if terrain := self._terrain:
            close = close[self._agents.layer[rows[close]] == np.take(order.layers, target[close])]
            if len(close):
                close = close[self._have_way(terrain, rows[close], offset[:, close])]
            is_far = np.ones(len(rows), bool)
            is_far[close] = False
            followers = Followers([self._field_for(chase.order.key) for chase in chases], ends)
            aim, ramming = self._follow(terrain, followers, rows, chosen, offset, is_far)
        else:
            aim = unit(swayed(offset, self._sway[chosen]))
        self._pace[chosen] = 1
        if len(close):
            aim[:, close] = unit(offset[:, close])
            self._close_in(rows[close], distance[close], target[close], order)
        self._aim[0, chosen], self._aim[1, chosen] = aim
        if shelter.any():
            is_sheltered = (shelter > 0) & (np.array(order.parties) != 0)
            ramming = np.append(ramming, close[is_sheltered[target[close]] & ~self._attacks[rows[close]]])
            ramming = ramming[ends.searchsorted(ramming, "right").argsort(kind="stable")]  # blows land chase by chase
        self._ram(rows[ramming])

    def _have_way(self, terrain: Terrain, rows: Column, offset: Column) -> Column:
        """Whether nothing stands between each and the end of its offset."""
        start = self._agents.position.take(rows, axis=1)
        end = terrain.grid.onto_map(start + offset)
        layer = self._agents.layer.take(rows)
        is_clear: Column = terrain.obstacles.are_clear(start, end, layer, _SIGHT_METRES)
        is_clear &= terrain.grid.is_clear(start, end, layer)
        return is_clear

    def _shelter_of(self, order: Order) -> Column:
        """For each target that stands on an obstacle, or is one: how far that reaches from it."""
        reaches = np.zeros(len(order.targets))
        if (terrain := self._terrain) and terrain.obstacles.total:
            for index, ((x, _, z, _), layer) in enumerate(zip(order.targets.tolist(), order.layers, strict=True)):
                reaches[index] = layer >= 0 and terrain.obstacles.reach_round(x, z, terrain.grid.cell_at(x, z, layer))
        return reaches

    def _follow(
        self,
        terrain: Terrain,
        followers: Followers,
        rows: Column,
        chosen: slice | Column,
        offset: Column,
        is_far: Column,
    ) -> tuple[Column, Column]:
        """Returns their aims, and which of them ram. Those who are far off attack what the field leads through."""
        agents = self._agents
        cells, within, sway = (pick_rows(each, chosen) for each in (self._cells, self._within, self._sway))
        aim, at_gaps, battering, walls, sides = follow(terrain.grid, followers, cells, within, offset, sway, self._tick)
        self._leeway[rows[at_gaps]] = 0
        if len(battering):
            kept = is_far[battering]
            self._batter(rows[battering[kept]], walls[kept], sides[kept])
            is_far[battering] = False
        near = ((terrain.grid.flags.take(cells) & CLUTTERED > 0) & is_far).nonzero()[0]
        if len(near) > _MOST_WARY:
            has_bumped = agents.bump_tick.take(rows.take(near)) > self._tick - _WARY_TICKS
            near = near[has_bumped | (followers.part(near).company() <= _MOST_WARY)]
        if not len(near):
            return aim, near
        own = rows.take(near)
        place = agents.position.take(own, axis=1), agents.layer.take(own), cells.take(near)
        lost, aims, rams = terrain.detours.steer(followers.part(near), *place, aim.take(near, axis=1))
        aim[:, near[lost]] = aims
        self._leeway[own[lost]] = 0
        return aim, near[lost[rams]]

    def _close_in(self, rows: Column, distance: Column, target: Column, order: Order) -> None:
        """For those with nothing between them and their target."""
        target_ids = np.array(order.parties)[target]
        size = self._trait("size", rows)
        gap = distance - order.targets[target, 3] - crowd.AGENT_RADIUS
        # Those who have begun to attack keep on from a little further, so that they don't flicker at the limit.
        arrived = gap < _ARM_METRES * size + 0.2 * (self._agents.state[rows] == crowd.ATTACKING)
        self._pace[rows[arrived]] = 0
        self._leeway[rows] = np.clip(gap - 1, 0, 1) * ~arrived
        is_level = np.abs(order.targets[target, 1] - self._agents.height[rows]) < _HEAD_METRES * size
        attacks = arrived & (target_ids != 0) & is_level
        rows, target_ids = rows[attacks], target_ids[attacks]
        lands = self._swing(rows)
        damage = self._trait("damage", rows[lands])
        self._blows.on_parties += zip(target_ids[lands].tolist(), damage.tolist(), strict=True)

    def _batter(self, rows: Column, walls: Column, sides: Column) -> None:
        assert self._grid
        lands = self._swing(rows)
        layer = self._agents.layer[rows[lands]]
        x, y = self._grid.map_cells(walls[lands], layer).tolist()
        damage = self._trait("wall_damage", rows[lands])
        self._blows.on_edges += zip(layer.tolist(), x, y, sides[lands].tolist(), damage.tolist(), strict=True)

    def _ram(self, rows: Column) -> None:
        """Each strikes the nearest obstacle that is in front of it and within reach, if there is one."""
        if not len(rows) or not self._terrain:
            return
        index = self._terrain.obstacles
        who, entry = index.bulky_pairs(self._cells[rows])
        gap, way = index.gaps(entry, self._agents.position[:, rows[who]])
        is_ahead = (way * self._aim[:, rows[who]]).sum(axis=0) < 0
        met = np.flatnonzero(is_ahead & (gap < crowd.AGENT_RADIUS + _ARM_METRES))
        met = met[np.lexsort((gap[met], who[met]))]
        met = met[differs_from_previous(who[met])]
        rows, owners = rows[who[met]], index.owners[entry[met]]
        lands = self._swing(rows)
        damage = np.where(owners > 0, self._trait("damage", rows), self._trait("wall_damage", rows))
        self._blows.on_obstacles += zip(owners[lands].tolist(), damage[lands].tolist(), strict=True)

    def _swing(self, rows: Column) -> Column:
        """Returns whose blows land now. The first takes half a swing."""
        self._attacks[rows] = True
        swing = (self._trait("attack_seconds", rows) * TICKS_PER_SECOND + 0.5).astype(np.int32)
        ready = self._agents.ready_tick[rows]
        ready = np.where(self._agents.state[rows] == crowd.ATTACKING, ready, np.maximum(ready, self._tick + swing // 2))
        lands: Column = ready <= self._tick
        self._agents.ready_tick[rows] = np.where(lands, np.maximum(ready, self._tick - self._period) + swing, ready)
        return lands


def noise_order(situation: Situation) -> Order:
    """For the wanderers who have heard one."""
    noises = situation.noises
    return Order(
        key="noise", hordes=(), chase=True, targets=noises, parties=[0] * len(noises), layers=situation.noise_layers
    )


def _joined(chases: list[_Chase]) -> _Chase:
    """As if one order had all of their targets."""
    if len(chases) == 1:
        return chases[0]
    orders, rows, targets, *others = zip(*chases, strict=True)
    firsts = itertools.accumulate([len(order.targets) for order in orders], initial=0)
    order = replace(
        orders[0],
        targets=np.concatenate([order.targets for order in orders]),
        parties=[party for order in orders for party in order.parties],
        layers=[layer for order in orders for layer in order.layers],
    )
    columns = rows, [target + next(firsts) for target in targets], *others
    return _Chase(order, *(np.concatenate(column, axis=-1) for column in columns))


def _nearest(position: Column, layer: Column, order: Order) -> tuple[Column, Column]:
    """Which target is nearest to each place, and the (2, n) way to it."""
    places = order.targets[:, ::2].T.astype(np.float32)
    nearest = np.zeros(position.shape[1], np.intp)
    if len(order.targets) == 1:
        return nearest, places - position
    least = np.full(position.shape[1], np.inf, np.float32)
    for index, own_layer in enumerate(order.layers):
        distance = length_of(places[:, index, None] - position)
        if len(set(order.layers)) > 1:
            distance += (layer != own_layer) * np.float32(_OTHER_LAYER_METRES)
        nearest[distance < least] = index
        np.minimum(least, distance, out=least)
    return nearest, places.take(nearest, axis=1) - position
