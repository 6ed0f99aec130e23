"""The built-in players among bodies. `sim.walking` moves them through the city, and their stand-ins follow.

A stand-in holds its player back where a body is in the way, and finds the one that they stand on.
"""

import math
from typing import NamedTuple

from glowtown.city.collision import BODY_METRES, slide
from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, float3
from glowtown.physics.interface import NO_POSE, Body, Shape, Stride
from glowtown.sim.bodies.characters import LEVEL_ENOUGH, loads_on, shove
from glowtown.sim.bodies.contacts import Contacts, Touch
from glowtown.sim.bodies.platforms import NO_MOVE
from glowtown.sim.bodies.table import BodyTable, is_lost
from glowtown.sim.walking import BODY_RADIUS, FASTEST_FALL
from glowtown.world.crowd import STEP_METRES
from glowtown.world.world import NO_LEDGE, TICK_SECONDS, Players

_KILOGRAMS = 80.0
_SOLE_METRES = 0.05
PLAYER_SHAPE = Shape(
    "cylinder", (2 * BODY_RADIUS, BODY_METRES, 2 * BODY_RADIUS), (0.0, _SOLE_METRES + BODY_METRES / 2, 0.0)
)
"""Just clear of the ground, so that a floor made of static bodies isn't in its way."""
_DEEPEST_LEDGE_METRES = 200.0
_PROBES = [(0.0, 0.0)] + [(x * 0.28, z * 0.28) for x in (-1, 1) for z in (-1, 1)]
_PROBES += [(x * 0.395, z * 0.395) for x, z in ((1, 0), (0, 1), (-1, 0), (0, -1))]
"""From the middle of the feet to where rays look for something to stand on."""


class _Ledge(NamedTuple):
    height: float
    entity: int = 0
    is_level: bool = True


class _Last(NamedTuple):
    """How a stand-in was left."""

    position: Float3
    walked: float
    support: int = 0
    """The entity that it stood on."""
    support_revision: int = -1


class PlayerBodies:
    def __init__(self, city: CityModel, table: BodyTable, contacts: Contacts) -> None:
        self._city = city
        self._table = table
        self._contacts = contacts
        self._handles: dict[int, int] = {}
        self._last: dict[int, _Last] = {}

    def prepare(self, players: Players) -> None:
        """Adds, removes and teleports stand-ins, before the step."""
        for player, enabled in enumerate(players.enabled.tolist()):
            here = float3(players.position[player])
            walked = players.walked.item(player)
            if not enabled or is_lost(*here, falls=False):
                if player in self._handles:
                    self._table.discard(self._handles.pop(player))
                continue
            if player not in self._handles:
                body = Body("character", (PLAYER_SHAPE,), here + NO_POSE[3:], scenery=True)
                self._handles[player] = self._table.insert(body, -1 - player)
            elif _was_put(self._last[player], here, walked):
                self._table.teleport(self._handles[player], here)
                self._table.wake_for_player()
            else:
                continue
            self._last[player] = _Last(here, walked)

    def follow(self, players: Players) -> None:
        table = self._table
        for player, handle in self._handles.items():
            last = self._last[player]
            touches: dict[int, Touch] = {}
            stands_on = table.bodies.get(last.support)
            is_unsteady = stands_on and stands_on.settings.kind == "dynamic"
            has_moved = float3(players.position[player]) != last.position
            if has_moved or is_unsteady or last.support_revision != table.support_revision:
                touches = self._follow(players, player, handle, last)
            self._contacts.lean(-1 - player, touches)

    def _follow(self, players: Players, player: int, handle: int, last: _Last) -> dict[int, Touch]:
        table = self._table
        start = last.position
        x, y, z = float3(players.position[player])
        height = max(start[1], y)
        if y > start[1] and (roof := self._height_met((x, start[1] + 1, z), 1.0, y - start[1] + BODY_METRES - 0.9)):
            y = height = max(min(y, roof[0] - BODY_METRES - 2 * _SOLE_METRES), start[1])
            players.climb[player] = min(players.climb.item(player), 0)
        touches: dict[int, Touch] = {}
        if (x, z) != start[::2]:
            move = x - start[0], 0.0, z - start[2]
            stride = self._stride(handle, (start[0], height, start[2]), move)
            velocity = move[0] / TICK_SECONDS, 0.0, move[2] / TICK_SECONDS
            touches = shove(table, stride, velocity, _KILOGRAMS, NO_MOVE, start)
            if stride.obstacles and not self._steps_up(handle, (start[0], height, start[2]), move, stride):
                x, y, z = self._clear_of_city(start, stride.moved, y)
                players.walked[player] = last.walked + math.dist(start[::2], (x, z))
        for entity, before, after in table.glides:
            if entity == last.support:
                x, _, z = slide(self._city, (x, y, z), after[0] - before[0], after[2] - before[2], BODY_RADIUS)
        ledge = self._ledge_under((x, height, z)) if players.gravity[player] else _Ledge(NO_LEDGE)
        players.ledge[player] = ledge.height
        is_on = y <= ledge.height + 1e-3 or (last.support and players.grounded[player] and y - ledge.height < 0.1)
        if is_on and (players.climb[player] <= 0 or y < ledge.height):
            y = ledge.height
            players.grounded[player] = True
            players.climb[player] = 0
        players.position[player] = end = x, y, z
        # Always, or the rounding of many small moves would part the two.
        table.teleport(handle, end)
        if end != start:
            table.wake_for_player()
            middle = PLAYER_SHAPE.centre[1]
            table.glides.append((-1 - player, (start[0], start[1] + middle, start[2]), (x, y + middle, z)))
        support = ledge.entity if y == ledge.height else 0
        self._last[player] = _Last(end, players.walked.item(player), support, table.support_revision)
        return touches

    def _stride(self, handle: int, start: Float3, move: Float3) -> Stride:
        physics = self._table.physics
        loads = loads_on(self._table, physics.overlaps(handle))
        self._table.teleport(handle, start)
        return physics.move_character(handle, move, True, loads)

    def _steps_up(self, handle: int, start: Float3, move: Float3, blocked: Stride) -> bool:
        """Whether all that is in the way is low and fixed. What is loose is pushed instead."""
        bodies = (self._table.bodies.get(self._table.object_ids[each]) for each, _ in blocked.obstacles)
        if not all(body and body.settings.kind in ("static", "kinematic") for body in bodies):
            return False
        x, y, z = start
        if self._stride(handle, (x, y + STEP_METRES - _SOLE_METRES, z), move).obstacles:
            return False
        return self._ledge_under((x + move[0], y, z + move[2])).is_level

    def _ledge_under(self, feet: Float3) -> _Ledge:
        x, y, z = feet
        found = _Ledge(NO_LEDGE)
        for dx, dz in _PROBES:
            if met := self._height_met((x + dx, y + STEP_METRES, z + dz), -1.0, _DEEPEST_LEDGE_METRES):
                height, entity, rise = met
                is_kicked = self._table.bodies[entity].settings.kind == "dynamic" and height > y + _SOLE_METRES
                if height > found.height and not is_kicked:
                    found = _Ledge(round(height, 4), entity, rise >= LEVEL_ENOUGH)
        return found

    def _height_met(self, origin: Float3, way: float, reach: float) -> tuple[float, int, float] | None:
        """Straight up or down: the height of a body's surface, its entity, and the upward part of its normal."""
        hit = self._table.physics.raycast(origin, (0.0, way, 0.0), reach, frozenset())
        if not hit or not hit[1] > 0 or (entity := self._table.object_ids[hit[0]]) not in self._table.bodies:
            return None
        return origin[1] + way * hit[1], entity, hit[2][1]

    def _clear_of_city(self, start: Float3, moved: Float3, height: float) -> Float3:
        """Sliding along a body may lead into a wall. Then it is wedged between the two, and stays where it was."""
        x, _, z = slide(self._city, start, moved[0], moved[2], BODY_RADIUS)
        is_free = math.dist((x, z), (start[0] + moved[0], start[2] + moved[2])) < 0.005
        return (x, height, z) if is_free else (start[0], height, start[2])


def _was_put(last: _Last, here: Float3, walked: float) -> bool:
    """Whether it has come further than a walk or a fall could bring it."""
    metres = walked - last.walked + 1e-6
    return (
        math.dist(last.position[::2], here[::2]) > metres
        or abs(here[1] - last.position[1]) > metres + FASTEST_FALL * TICK_SECONDS
    )
