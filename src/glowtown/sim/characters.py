"""Moves the bodies that walk: characters, and the stand-ins of the built-in players. Both go after the step."""

import math

import numpy as np

from glowtown.city.collision import slide
from glowtown.city.model import CityModel
from glowtown.core.arrays import Vec3, vec3
from glowtown.core.poses import IDENTITY, placed_in, seen_from
from glowtown.physics.interface import FASTEST, NO_POSE, Body, Motion, Shape, Stride
from glowtown.sim.body_table import STILL, BodyTable, EntityBody, Footing, is_lost
from glowtown.sim.contacts import Contacts
from glowtown.world.world import TICK_SECONDS, Players

_LEVEL_ENOUGH = 0.69
"""The upward part of the normal of the steepest slope that bears a character."""
_SHOVE = 15.0
"""The most force with which a walker pushes, in newtons for each kilogram of its own."""
_GRIP = 30.0
"""How fast the ground stops a character that was pushed, in metres a second, each second."""
_PLAYER_RADIUS, _PLAYER_KILOGRAMS = 0.4, 80.0
_PLAYER_SHAPE = Shape("cylinder", (2 * _PLAYER_RADIUS, 1.75, 2 * _PLAYER_RADIUS), (0.0, 0.925, 0.0))
"""Just clear of the ground, so that a floor made of static bodies isn't in its way."""


def capped(vector: Vec3, most: float = FASTEST) -> Vec3:
    x, y, z = vector
    length = math.sqrt(x * x + y * y + z * z)
    return vector if length <= most else (x * most / length, y * most / length, z * most / length)


def move_characters(table: BodyTable, contacts: Contacts, gravity: Vec3) -> None:
    walkers = [
        body
        for body in table.characters.values()
        if body.handle is not None and body.footing and body.footing.rests_since != table.upheavals
    ]
    if not walkers:
        return
    rows = np.array([body.row for body in walkers])
    poses = table.entities.poses[rows, :7]
    for body, pose in zip(walkers, poses, strict=True):
        pose[:3] += _move_character(table, contacts, body, vec3(pose[:3]), gravity)
        table.note_travel(body.row)
        x, y, z = vec3(pose[:3])
        if is_lost(x, y, z, falls=True):
            table.lose(body)
    table.entities.carry(rows, poses)
    table.stir()


def _move_character(table: BodyTable, contacts: Contacts, body: EntityBody, position: Vec3, gravity: Vec3) -> Vec3:
    footing, handle = body.footing, body.handle
    assert footing is not None and handle is not None
    ridden = _ride(table, footing, position)
    if any(ridden):
        ridden = table.physics.move_character(handle, ridden, False).moved
    x, y, z = (speed + pull * TICK_SECONDS for speed, pull in zip(footing.flight, gravity, strict=True))
    velocity = capped((x + footing.walk[0], y + footing.walk[1], z + footing.walk[2]))
    stride = table.physics.move_character(handle, _times(velocity, TICK_SECONDS), False)

    rises = [normal[1] for _, normal in stride.obstacles]
    # Rapier calls a steep slope ground too, which would let a character jump its way up a cliff.
    too_steep = any(0.05 < rise < _LEVEL_ENOUGH for rise in rises) and max(rises) < _LEVEL_ENOUGH
    was_grounded = footing.grounded
    footing.grounded = stride.grounded and y <= 0 and not (too_steep and not was_grounded)
    if footing.grounded:
        x, y, z = capped((x, 0.0, z), max(math.hypot(x, z) - _GRIP * TICK_SECONDS, 0.0))
    elif y > 0 and min(rises, default=0) < -_LEVEL_ENOUGH:
        y = 0.0
    footing.flight = capped((x, y, z))

    speeds = _shove(table, stride, velocity, body.settings.kilograms)
    beneath = [table.parties[other] for other, normal in stride.obstacles if normal[1] > _LEVEL_ENOUGH]
    footing.support = (beneath[0] if beneath else footing.support) if footing.grounded else None
    if footing.support is not None:
        speeds.setdefault(footing.support, 0.0)
    contacts.lean(body.entity, speeds)
    support = table.bodies.get(footing.support or 0)
    kind = support.settings.kind if support else "static"
    footing.support_pose = support.pose if support and kind == "kinematic" else None

    idle = not any(footing.walk) and not any(footing.flight) and max(map(abs, stride.moved)) < 1e-4
    rests = idle and kind in ("static", "kinematic") and (footing.grounded or not any(gravity))
    footing.rests_since = table.upheavals if rests else None
    body.motion = Motion(STILL if rests else _times(stride.moved, 1 / TICK_SECONDS), sleeping=rests)
    return ridden[0] + stride.moved[0], ridden[1] + stride.moved[1], ridden[2] + stride.moved[2]


def _ride(table: BodyTable, footing: Footing, position: Vec3) -> Vec3:
    """How far the platform underfoot has taken it."""
    support = table.bodies.get(footing.support or 0)
    if not support or not footing.support_pose or support.pose[:7] == footing.support_pose[:7]:
        return STILL
    aboard = seen_from((*footing.support_pose[:7], *IDENTITY[7:]), (*position, *IDENTITY[3:]))
    x, y, z = placed_in((*support.pose[:7], *IDENTITY[7:]), aboard)[:3]
    moved = x - position[0], y - position[1], z - position[2]
    return moved if math.hypot(*moved) < FASTEST * TICK_SECONDS else STILL


def _shove(table: BodyTable, stride: Stride, velocity: Vec3, kilograms: float) -> dict[int, float]:
    """Pushes the dynamic bodies in a walker's way. Returns how fast it met each party."""
    speeds: dict[int, float] = {}
    for handle, (x, y, z) in stride.obstacles:
        if (party := table.parties[handle]) in speeds:
            continue
        speeds[party] = abs(velocity[0] * x + velocity[1] * y + velocity[2] * z)
        other, length = table.bodies.get(party), math.sqrt(x * x + z * z)
        if other and other.settings.kind == "dynamic" and length > 0.3:
            away, own = (-x / length, 0.0, -z / length), table.physics.motion(handle).velocity
            closing = (velocity[0] - own[0]) * away[0] + (velocity[2] - own[2]) * away[2]
            if (impulse := min(closing * other.settings.kilograms, _SHOVE * kilograms * TICK_SECONDS)) > 0:
                table.physics.push(handle, _times(away, impulse), None)
    return speeds


def _times(vector: Vec3, factor: float) -> Vec3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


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
                body = Body("character", (_PLAYER_SHAPE,), here + NO_POSE[3:], scenery=True)
                self._handles[player] = table.insert(body, -1 - player)
            elif math.dist(self._last[player][0], here) > walked - self._last[player][1] + 1e-6:
                table.physics.place(np.array([self._handles[player]]), np.array([here + NO_POSE[3:]]), False)
                table.stir()
            else:
                continue
            self._last[player] = here, walked

    def follow(self, players: Players) -> None:
        for player, handle in self._handles.items():
            (start, walked), wish = self._last[player], vec3(players.position[player])
            speeds = {}
            if wish != start:
                move = wish[0] - start[0], 0.0, wish[2] - start[2]
                stride = self._table.physics.move_character(handle, move, True)
                speeds = _shove(self._table, stride, _times(move, 1 / TICK_SECONDS), _PLAYER_KILOGRAMS)
                if stride.obstacles:
                    players.position[player] = end = self._clear_of_city(start, stride.moved)
                    players.walked[player] = walked + math.dist(start, end)
                # Always, or the rounding of many small moves would part the two.
                end = vec3(players.position[player])
                self._table.physics.place(np.array([handle]), np.array([end + NO_POSE[3:]]), False)
                self._table.stir()
                self._last[player] = end, players.walked.item(player)
            self._contacts.lean(-1 - player, speeds)

    def _clear_of_city(self, start: Vec3, moved: Vec3) -> Vec3:
        """Sliding along a body may lead into a wall. Then it is wedged between the two, and stays where it was."""
        x, z = start[0] + moved[0], start[2] + moved[2]
        if self._city.surface.size:
            allowed = slide(self._city, start[0], start[2], moved[0], moved[2], _PLAYER_RADIUS)
            return (allowed[0], start[1], allowed[1]) if math.dist(allowed, (x, z)) < 0.005 else start
        return x, start[1], z
