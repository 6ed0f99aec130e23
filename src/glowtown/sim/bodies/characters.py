"""Moves walkers just after the step: characters, which also fall and ride, and the built-in players' stand-ins."""

import math

import numpy as np

from glowtown.city.collision import slide
from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, float3
from glowtown.core.poses import IDENTITY, to_local, to_world
from glowtown.physics.interface import FASTEST, NO_POSE, SKIN_METRES, Body, Motion, Shape, Stride
from glowtown.sim.bodies.contacts import Contacts
from glowtown.sim.bodies.table import STILL, BodyTable, CharacterState, EntityBody, is_lost
from glowtown.sim.walking import BODY_RADIUS
from glowtown.world.world import TICK_SECONDS, Players

_LEVEL_ENOUGH = 0.69
"""The upward part of the normal of the steepest slope that bears a character."""
_SHOVE = 15.0
"""The most force with which a walker pushes, in newtons for each kilogram of its own."""
_GRIP = 30.0
"""How fast the ground stops a character that was pushed, in metres a second, each second."""
_LIFT_METRES = 0.001

_PLAYER_KILOGRAMS = 80.0
PLAYER_SHAPE = Shape("cylinder", (2 * BODY_RADIUS, 1.75, 2 * BODY_RADIUS), (0.0, 0.925, 0.0))
"""Just clear of the ground, so that a floor made of static bodies isn't in its way."""


def capped(vector: Float3, most: float = FASTEST) -> Float3:
    x, y, z = vector
    length = math.sqrt(x * x + y * y + z * z)
    return vector if length <= most else (x * most / length, y * most / length, z * most / length)


def move_characters(table: BodyTable, contacts: Contacts, gravity: Float3) -> None:
    walkers = [
        body
        for body in table.characters.values()
        if body.handle is not None and body.character and body.character.rests_since != table.support_revision
    ]
    if not walkers:
        return
    rows = np.array([body.row for body in walkers])
    poses = table.entities.poses[rows, :7]
    for body, pose in zip(walkers, poses, strict=True):
        pose[:3] += _move_character(table, contacts, body, float3(pose[:3]), gravity)
        table.travellers.append(body.row)
        x, y, z = float3(pose[:3])
        body.pose = x, y, z, *body.pose[3:]
        if is_lost(x, y, z, falls=True):
            table.lose(body)
    table.entities.set_poses(rows, poses)
    table.wake()


def _move_character(
    table: BodyTable, contacts: Contacts, body: EntityBody, position: Float3, gravity: Float3
) -> Float3:
    character = body.character
    handle = body.handle
    assert character is not None and handle is not None
    loads, ousted = _pressures(table, handle)
    if character.just_placed:
        character.just_placed = False
        ridden = _climb_out(table, handle, position, character.height)
    elif any(ridden := ousted if any(ousted) else _ride(table, character, position)):
        ridden = _stride(table, handle, ridden, loads).moved
    x, y, z = (speed + pull * TICK_SECONDS for speed, pull in zip(character.flight, gravity, strict=True))
    velocity = capped((x + character.walk[0], y + character.walk[1], z + character.walk[2]))
    stride = _stride(table, handle, _times(velocity, TICK_SECONDS), loads)

    rises = [normal[1] for _, normal in stride.obstacles]
    # Rapier calls a steep slope ground too, which would let a character jump its way up a cliff.
    too_steep = any(0.05 < rise < _LEVEL_ENOUGH for rise in rises) and max(rises) < _LEVEL_ENOUGH
    character.grounded = stride.grounded and y <= 0 and (character.grounded or not too_steep)
    if character.grounded:
        x, y, z = capped((x, 0.0, z), max(math.hypot(x, z) - _GRIP * TICK_SECONDS, 0.0))
    elif y > 0 and min(rises, default=0) < -_LEVEL_ENOUGH:
        y = 0.0
    character.flight = capped((x, y, z))

    speeds = _shove(table, stride, velocity, body.settings.kilograms)
    beneath = [table.object_ids[other] for other, normal in stride.obstacles if normal[1] > _LEVEL_ENOUGH]
    character.support = (beneath[0] if beneath else character.support) if character.grounded else None
    if character.support is not None:
        speeds.setdefault(character.support, 0.0)
    contacts.lean(body.entity, speeds)
    support = table.bodies.get(character.support or 0)
    kind = support.settings.kind if support else "static"
    character.support_pose = support.pose if support and kind == "kinematic" else None

    idle = not any(character.walk) and not any(character.flight) and max(map(abs, stride.moved)) < 1e-4
    rests = idle and kind in ("static", "kinematic") and (character.grounded or not any(gravity))
    character.rests_since = table.support_revision if rests else None
    body.motion = Motion(STILL if rests else _times(stride.moved, 1 / TICK_SECONDS), sleeping=rests)
    return ridden[0] + stride.moved[0], ridden[1] + stride.moved[1], ridden[2] + stride.moved[2]


def _pressures(table: BodyTable, handle: int) -> tuple[frozenset[int], Float3]:
    """The loose bodies on a walker's head, which mustn't pin it down, and how far kinematic ones push it aside."""
    loads = set()
    ousted = STILL
    for other, (x, y, z), depth in table.physics.overlaps(handle):
        kind = body.settings.kind if (body := table.bodies.get(table.object_ids.get(other, 0))) else None
        if kind == "dynamic" and y < -0.3:
            loads.add(other)
        elif kind == "kinematic" and abs(y) < _LEVEL_ENOUGH and depth > 0:
            ousted = _times((x, 0.0, z), depth + SKIN_METRES)
    return frozenset(loads), ousted


def _stride(table: BodyTable, handle: int, move: Float3, ignore: frozenset[int]) -> Stride:
    """Now and then, rounding makes level ground stop a character dead. It then goes the rest of the way, just above."""
    stride = table.physics.move_character(handle, move, False, ignore)
    x, y, z = stride.moved
    rest = move[0] - x, _LIFT_METRES, move[2] - z
    if not stride.obstacles or math.hypot(rest[0], rest[2]) < _LIFT_METRES:
        return stride
    if any(normal[1] < 0.999 for _, normal in stride.obstacles):
        return stride
    more = table.physics.move_character(handle, rest, False, ignore)
    moved = x + more.moved[0], y + more.moved[1], z + more.moved[2]
    return Stride(moved, stride.grounded, stride.obstacles + more.obstacles)


def _climb_out(table: BodyTable, handle: int, position: Float3, height: float) -> Float3:
    """Sets it down from above, so that one which was put in the ground up to its waist ends up on it."""
    lift = height / 2 + 2 * SKIN_METRES
    table.teleport(handle, (position[0], position[1] + lift, position[2]))
    x, y, z = table.physics.move_character(handle, (0.0, -lift, 0.0), False, frozenset()).moved
    return x, y + lift, z


def _ride(table: BodyTable, character: CharacterState, position: Float3) -> Float3:
    """How far the platform underfoot has taken it."""
    support = table.bodies.get(character.support or 0)
    if not support or not character.support_pose or support.pose[:7] == character.support_pose[:7]:
        return STILL
    aboard = to_local((*character.support_pose[:7], *IDENTITY[7:]), (*position, *IDENTITY[3:]))
    x, y, z = to_world((*support.pose[:7], *IDENTITY[7:]), aboard)[:3]
    moved = x - position[0], y - position[1], z - position[2]
    return moved if math.hypot(*moved) < FASTEST * TICK_SECONDS else STILL


def _shove(table: BodyTable, stride: Stride, velocity: Float3, kilograms: float) -> dict[int, float]:
    """Pushes the dynamic bodies in a walker's way. Returns how fast it met each object."""
    speeds: dict[int, float] = {}
    for handle, (x, y, z) in stride.obstacles:
        if (object_id := table.object_ids[handle]) in speeds:
            continue
        speeds[object_id] = abs(velocity[0] * x + velocity[1] * y + velocity[2] * z)
        other = table.bodies.get(object_id)
        length = math.sqrt(x * x + z * z)
        if other and other.settings.kind == "dynamic" and length > 0.3:
            away = (-x / length, 0.0, -z / length)
            own = table.physics.motion(handle).velocity
            closing = (velocity[0] - own[0]) * away[0] + (velocity[2] - own[2]) * away[2]
            if (impulse := min(closing * other.settings.kilograms, _SHOVE * kilograms * TICK_SECONDS)) > 0:
                table.physics.push(handle, _times(away, impulse), None)
    return speeds


def _times(vector: Float3, factor: float) -> Float3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


class PlayerBodies:
    """`sim.walking` moves players through the city. Their stand-ins follow, and hold them back if they can't."""

    def __init__(self, city: CityModel, table: BodyTable, contacts: Contacts) -> None:
        self._city = city
        self._table = table
        self._contacts = contacts
        self._handles: dict[int, int] = {}
        self._last: dict[int, tuple[Float3, float]] = {}
        """Where each stand-in is, and how far its player had walked."""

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
            elif math.dist(self._last[player][0], here) > walked - self._last[player][1] + 1e-6:
                self._table.teleport(self._handles[player], here)
                self._table.wake()
            else:
                continue
            self._last[player] = here, walked

    def follow(self, players: Players) -> None:
        for player, handle in self._handles.items():
            start, walked = self._last[player]
            wanted = float3(players.position[player])
            speeds = {}
            if wanted != start:
                move = wanted[0] - start[0], 0.0, wanted[2] - start[2]
                stride = self._table.physics.move_character(handle, move, True, _pressures(self._table, handle)[0])
                speeds = _shove(self._table, stride, _times(move, 1 / TICK_SECONDS), _PLAYER_KILOGRAMS)
                if stride.obstacles:
                    players.position[player] = end = self._clear_of_city(start, stride.moved)
                    players.walked[player] = walked + math.dist(start, end)
                # Always, or the rounding of many small moves would part the two.
                end = float3(players.position[player])
                self._table.teleport(handle, end)
                self._table.wake()
                middle = start[1] + PLAYER_SHAPE.centre[1]
                self._table.glides.append((-1 - player, (start[0], middle, start[2]), (end[0], middle, end[2])))
                self._last[player] = end, players.walked.item(player)
            self._contacts.lean(-1 - player, speeds)

    def _clear_of_city(self, start: Float3, moved: Float3) -> Float3:
        """Sliding along a body may lead into a wall. Then it is wedged between the two, and stays where it was."""
        x, z = slide(self._city, start[0], start[2], moved[0], moved[2], BODY_RADIUS)
        return (x, start[1], z) if math.dist((x, z), (start[0] + moved[0], start[2] + moved[2])) < 0.005 else start
