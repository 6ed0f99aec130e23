"""Moves every agent by one tick. Only this changes a position, and it never lets one through anything solid."""

from dataclasses import dataclass

import numpy as np

from glowtown.ai.grid import DOOR, EDGE_BITS, HEMMED, HIGH_SIDE, LOW_SIDE, ROUGH, SLAB, STAIRS, Grid
from glowtown.ai.obstacles import SAFE_METRES, ObstacleIndex
from glowtown.ai.terrain import Terrain
from glowtown.core.arrays import Float3
from glowtown.world.crowd import AGENT_RADIUS, DYING, GRAVITY, AgentTable, Column, Situation, length_of, pick_rows, unit
from glowtown.world.layers import Obstacles, join_obstacles
from glowtown.world.world import TICK_SECONDS

_GRIP = 0.28
_TURN = 0.2
"""The share of the way to its desired velocity, and to its desired heading, that an agent goes in a tick."""
_LONGEST_STEP = 0.6
"""Along each axis. It is well under the smallest cell, so a step meets at most one edge on each."""
_EASE_METRES = 0.08
"""How far an agent that finds itself too near a wall is moved in a tick."""
_HEAD_METRES = 2.0
_PUSH_METRES = 0.3
"""How far an obstacle that moves can push an agent in a tick."""
_SLACK_METRES = 0.002
_LONGEST_DROP = 0.7
"""An agent that is further than this above what it walks on has lost its footing."""
_MOST_NOTED = 5000
_LOW_BITS, _HIGH_BITS = (np.array([[1 << side] for side in sides], np.uint8) for sides in (LOW_SIDE, HIGH_SIDE))
"""By axis, as in a cell's flags."""


class Mover:
    """It remembers how far each agent can go before it may meet an obstacle, which changes no result."""

    def __init__(self) -> None:
        self._clearance = np.zeros(0, np.float32)
        self._known: tuple[int, int] | None = None
        self._new_obstacles: list[Obstacles] = []

    def note_obstacles(self, added: Obstacles) -> None:
        self._new_obstacles = [join_obstacles([*self._new_obstacles, added])]
        if len(self._new_obstacles[0]) > _MOST_NOTED:
            self._known = None
            self._new_obstacles = []

    def move(self, agents: AgentTable, terrain: Terrain | None, situation: Situation) -> None:
        change = agents.desired_velocity - agents.velocity
        change *= np.float32(_GRIP)
        agents.velocity += change
        # Left to fade, a velocity would reach the tiny numbers on which processors are very slow.
        agents.velocity += np.float32(1e-9)
        step = agents.velocity * np.float32(TICK_SECONDS)
        for x, y, z, radius in situation.obstacles.tolist():
            _step_round(agents, step, (x, y, z), radius + AGENT_RADIUS)
        step.clip(-_LONGEST_STEP, _LONGEST_STEP, out=step)
        moved = self._over_terrain(agents, terrain, step, situation.tick) if terrain else agents.position + step
        metres = length_of(np.subtract(moved, agents.position, out=step))
        agents.position[:] = moved
        agents.walked += metres
        if len(self._clearance) == len(metres):
            self._clearance -= metres
        np.multiply(metres, np.float32(1 / TICK_SECONDS), out=agents.speed)

        turn = agents.desired_heading - agents.heading
        turn *= np.float32(_TURN)
        turn += agents.heading
        np.divide(turn, length_of(turn), out=agents.heading)

    def _over_terrain(self, agents: AgentTable, terrain: Terrain, step: Column, tick: int) -> Column:
        """Returns the new positions, and sets layers and heights."""
        grid = terrain.grid
        cells, within = grid.locate(agents.position, agents.layer)
        flags = pick_rows(grid.flags, cells)
        contacts = self._find_contacts(agents, terrain.obstacles, cells, step) if terrain.obstacles.total else None
        self._known = self._known if terrain.obstacles.total else None
        if contacts:
            contacts.slide(step)
            agents.bump_tick[contacts.rows] = tick
        moved = agents.position + step
        layers = agents.layer.take(contacts.rows) if contacts else None
        changed = _stop_at_walls(grid, agents, cells, flags, within + step, moved)
        if contacts and layers is not None:
            # Sliding along a wall may lead into an obstacle. One that is wedged between the two stays where it was.
            wedged = contacts.are_broken(moved.take(contacts.rows, axis=1) - contacts.position)
            moved[:, contacts.rows[wedged]] = contacts.position[:, wedged]
            agents.layer[contacts.rows[wedged]] = layers[wedged]
        if len(changed) and len(self._clearance) == len(agents):
            self._clearance[changed] = 0
        _follow_ground(grid, agents, moved, ((agents.height > 0) | (flags & (STAIRS | ROUGH) > 0)).nonzero()[0])
        return moved

    def _find_contacts(
        self, agents: AgentTable, index: ObstacleIndex, cells: Column, step: Column
    ) -> "_Contacts | None":
        self._forget_stale(agents)
        size = np.abs(step)
        stride = size[0] + size[1]
        due = (self._clearance <= stride).nonzero()[0]
        self._clearance[due] = SAFE_METRES - _SLACK_METRES
        who, entry = index.pairs(cells.take(due))
        rows = pick_rows(due, who)
        position = pick_rows(agents.position, rows)
        gap, way = index.gaps(entry, position)
        gap -= np.float32(AGENT_RADIUS)
        np.minimum.at(self._clearance, rows, gap - np.float32(_SLACK_METRES))
        if not len(rows := rows.take(near := (gap < pick_rows(stride, rows)).nonzero()[0])):
            return None
        # One that an obstacle has come down on walks out of it freely.
        gap, way, position = gap.take(near), way.take(near, axis=1), position.take(near, axis=1)
        if (gap <= -AGENT_RADIUS).any():
            is_outside = ~np.isin(rows, rows[gap <= -AGENT_RADIUS])
            return _Contacts(rows[is_outside], position[:, is_outside], gap[is_outside], way[:, is_outside])
        return _Contacts(rows, position, gap, way)

    def _forget_stale(self, agents: AgentTable) -> None:
        if self._known != (known := (len(agents), agents.id.item(-1))):
            self._known = known
            self._clearance = np.zeros(len(agents), np.float32)
        for added in self._new_obstacles:
            if len(added):
                reach = added.shape[4] + added.shape[5] + added.shape[6] + AGENT_RADIUS + SAFE_METRES
                low, high = (
                    (added.shape[:2] - reach).min(axis=1)[:, None],
                    (added.shape[:2] + reach).max(axis=1)[:, None],
                )
                self._clearance[((agents.position > low) & (agents.position < high)).all(axis=0)] = 0
        self._new_obstacles = []


@dataclass(frozen=True)
class _Contacts:
    """A place for each obstacle that an agent may meet in this step.

    As in speculative contacts, each is a line that the agent mustn't cross. So no speed takes one through.
    """

    rows: Column
    position: Column
    gap: Column
    way: Column
    """Out of the obstacle."""

    def slide(self, step: Column) -> None:
        """Takes out of each step whatever leads into the obstacle that it would enter furthest."""
        own = step.take(self.rows, axis=1)
        parts = own * self.way
        depth = -np.maximum(self.gap, -_PUSH_METRES) - parts[0] - parts[1]
        met = (depth > 0).nonzero()[0]
        met = met.take(depth.take(met).argsort(kind="stable"))
        slid = own.take(met, axis=1) + self.way.take(met, axis=1) * depth.take(met)
        step[0][self.rows.take(met)], step[1][self.rows.take(met)] = slid.clip(-_LONGEST_STEP, _LONGEST_STEP)

    def are_broken(self, step: Column) -> Column:
        parts = step * self.way
        least = np.minimum(-self.gap, 0) - np.float32(_SLACK_METRES) * (self.gap > -10 * _SLACK_METRES)
        return np.flatnonzero(parts[0] + parts[1] < least)


def _step_round(agents: AgentTable, step: Column, player: Float3, radius: float) -> None:
    x, y, z = player
    near = (np.abs(agents.position[0] - x) < radius + _LONGEST_STEP).nonzero()[0]
    near = near[np.abs(agents.position[1].take(near) - z) < radius + 2 * _LONGEST_STEP]
    if not len(near):
        return
    away = agents.position.take(near, axis=1) + step.take(near, axis=1) - np.array([[x], [z]], np.float32)
    depth = radius - length_of(away)
    is_level = np.abs(agents.height.take(near) - np.float32(y)) < _HEAD_METRES
    inside = ((depth > 0) & is_level & (agents.state.take(near) != DYING)).nonzero()[0]
    if len(inside):
        step[:, near.take(inside)] += unit(away.take(inside, axis=1)) * depth.take(inside)


def _stop_at_walls(
    grid: Grid, agents: AgentTable, cells: Column, flags: Column, after: Column, moved: Column
) -> Column:
    """Only those who end up by a closed edge, or leave a hemmed cell, need a closer look.

    `after` is where each would be within its cell. Returns those who have changed layer.
    """
    margin = AGENT_RADIUS + grid.ground.wall_metres
    by_sides = (after < margin) * _LOW_BITS | (after > grid.cell_metres - margin) * _HIGH_BITS
    by_sides |= ((after < 0.01) | (after > grid.cell_metres - 0.01)) * np.uint8(HEMMED)
    rows: Column = (flags & (by_sides[0] | by_sides[1]) > 0).nonzero()[0]
    if not len(rows):
        return rows
    place, wanted, layer = (pick_rows(column, rows) for column in (agents.position, moved, agents.layer))
    for axis in (0, 1):
        _slide(grid, place, layer, wanted[axis], axis)
    moved[0, rows], moved[1, rows] = place[0], place[1]
    changed = (layer != agents.layer.take(rows)).nonzero()[0]
    agents.layer[rows.take(changed)] = layer.take(changed)
    return np.asarray(rows.take(changed))


def _slide(grid: Grid, place: Column, layer: Column, wanted: Column, axis: int) -> None:
    """Move along one axis, in place, as far as the cell's edges allow, and through any link."""
    cells, within = grid.locate(place, layer)
    off_middle = np.abs(within[1 - axis] - grid.cell_metres / 2)
    room = grid.stops(cells, axis, off_middle < grid.half_door) - within[axis]
    least, most = np.minimum(room[0], _EASE_METRES), np.maximum(room[1], -_EASE_METRES)
    before, layer_before = place[axis].copy(), layer.copy()
    place[axis] += np.minimum(np.maximum(wanted - before, least), most)

    if grid.has_layers and len(rows := grid.link_way.take(cells).nonzero()[0]):
        here = cells.take(rows)
        now = grid.locate(place.take(rows, axis=1), layer.take(rows))[0]
        crossed = now - here == grid.offsets.take(grid.link_way.take(here))
        layer[rows[crossed]] = grid.link_layer.take(here[crossed])

    # Those who are level with a wall, in a doorway or a hole, must not walk into its end.
    rows = (off_middle > grid.cell_metres / 2 - grid.ground.wall_metres).nonzero()[0]
    if len(rows):
        cells_now, within_now = grid.locate(place.take(rows, axis=1), layer.take(rows))
        rows = rows[_is_in_wall(grid, cells_now, within_now, axis)]
    if len(rows):
        rows = rows[~_is_in_wall(grid, cells[rows], within[:, rows], axis)]
        place[axis, rows], layer[rows] = before[rows], layer_before[rows]


def _follow_ground(grid: Grid, agents: AgentTable, position: Column, rows: Column) -> None:
    """Those who are off the ground keep to their stairs, their floor or their heap, or else fall."""
    if not len(rows):
        return
    position, layer = position.take(rows, axis=1), agents.layer.take(rows)
    ground = grid.heights(position, grid.locate(position, layer)[0], layer)
    height = agents.height.take(rows)
    agents.height[rows] = ground
    if len(above := ((height - ground > _LONGEST_DROP) | (agents.fall_speed.take(rows) != 0)).nonzero()[0]):
        rows, ground = rows.take(above), ground.take(above)
        speed = agents.fall_speed.take(rows) + np.float32(GRAVITY * TICK_SECONDS)
        height = height.take(above) - speed * np.float32(TICK_SECONDS)
        agents.height[rows] = np.maximum(height, ground)
        agents.fall_speed[rows] = speed * (height > ground)


def _is_in_wall(grid: Grid, cells: Column, within: Column, axis: int) -> Column:
    """For places that are level with where a wall along `axis` would be."""
    half = grid.cell_metres / 2
    side = np.where(within[1 - axis] < half, LOW_SIDE[1 - axis], HIGH_SIDE[1 - axis])
    edge = grid.edges.take(cells) >> EDGE_BITS * side
    inside: Column = (edge & SLAB > 0) & ~((edge & DOOR > 0) & (np.abs(within[axis] - half) < grid.half_door))
    return inside
