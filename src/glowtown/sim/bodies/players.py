"""The built-in players' stand-ins in the physics world."""

import math

import numpy as np

from glowtown.city.collision import slide
from glowtown.city.model import CityModel
from glowtown.core.arrays import Vec3, vec3
from glowtown.physics.interface import NO_POSE, Body, Shape
from glowtown.sim.bodies.characters import pressures, shove, times
from glowtown.sim.bodies.contacts import Contacts
from glowtown.sim.bodies.table import BodyTable, is_lost
from glowtown.sim.phases import BODY_RADIUS
from glowtown.world.world import TICK_SECONDS, Players

_PLAYER_KILOGRAMS = 80.0
PLAYER_SHAPE = Shape("cylinder", (2 * BODY_RADIUS, 1.75, 2 * BODY_RADIUS), (0.0, 0.925, 0.0))
"""Just clear of the ground, so that a floor made of static bodies isn't in its way."""


class PlayerBodies:
    """The walk phase moves players through the city. Their stand-ins follow, and hold them back if they can't."""

    def __init__(self, city: CityModel, table: BodyTable, contacts: Contacts) -> None:
        self._city, self._table, self._contacts = city, table, contacts
        self._handles: dict[int, int] = {}
        self._last: dict[int, tuple[Vec3, float]] = {}
        """Where each stand-in is, and how far its player had walked."""

    def prepare(self, players: Players) -> None:
        """Adds, removes and teleports stand-ins, before the step."""
        table = self._table
        for player, enabled in enumerate(players.enabled.tolist()):
            here, walked = vec3(players.position[player]), players.walked.item(player)
            if not enabled or is_lost(*here, falls=False):
                if player in self._handles:
                    table.discard(self._handles.pop(player))
                continue
            if player not in self._handles:
                body = Body("character", (PLAYER_SHAPE,), here + NO_POSE[3:], scenery=True)
                self._handles[player] = table.insert(body, -1 - player)
            elif math.dist(self._last[player][0], here) > walked - self._last[player][1] + 1e-6:
                table.physics.place(np.array([self._handles[player]]), np.array([here + NO_POSE[3:]]), False)
                table.wake()
            else:
                continue
            self._last[player] = here, walked

    def follow(self, players: Players) -> None:
        for player, handle in self._handles.items():
            (start, walked), wish = self._last[player], vec3(players.position[player])
            speeds = {}
            if wish != start:
                move = wish[0] - start[0], 0.0, wish[2] - start[2]
                stride = self._table.physics.move_character(handle, move, True, pressures(self._table, handle)[0])
                speeds = shove(self._table, stride, times(move, 1 / TICK_SECONDS), _PLAYER_KILOGRAMS)
                if stride.obstacles:
                    players.position[player] = end = self._clear_of_city(start, stride.moved)
                    players.walked[player] = walked + math.dist(start, end)
                # Always, or the rounding of many small moves would part the two.
                end = vec3(players.position[player])
                self._table.physics.place(np.array([handle]), np.array([end + NO_POSE[3:]]), False)
                self._table.wake()
                middle = start[1] + PLAYER_SHAPE.centre[1]
                self._table.glides.append((-1 - player, (start[0], middle, start[2]), (end[0], middle, end[2])))
                self._last[player] = end, players.walked.item(player)
            self._contacts.lean(-1 - player, speeds)

    def _clear_of_city(self, start: Vec3, moved: Vec3) -> Vec3:
        """Sliding along a body may lead into a wall. Then it is wedged between the two, and stays where it was."""
        x, z = start[0] + moved[0], start[2] + moved[2]
        if self._city.surface.size:
            allowed = slide(self._city, start[0], start[2], moved[0], moved[2], BODY_RADIUS)
            return (allowed[0], start[1], allowed[1]) if math.dist(allowed, (x, z)) < 0.005 else start
        return x, start[1], z
