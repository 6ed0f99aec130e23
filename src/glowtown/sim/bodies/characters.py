"""Makes characters walk, fall, ride and push. They move just after the step."""

import math

import numpy as np

from glowtown.core.arrays import Vec3, vec3
from glowtown.core.poses import IDENTITY, to_local, to_world
from glowtown.physics.interface import FASTEST, NO_POSE, SKIN_METRES, Motion, Stride
from glowtown.sim.bodies.contacts import Contacts
from glowtown.sim.bodies.table import STILL, BodyTable, CharacterState, EntityBody, is_lost
from glowtown.world.world import TICK_SECONDS

_LEVEL_ENOUGH = 0.69
"""The upward part of the normal of the steepest slope that bears a character."""
_SHOVE = 15.0
"""The most force with which a walker pushes, in newtons for each kilogram of its own."""
_GRIP = 30.0
"""How fast the ground stops a character that was pushed, in metres a second, each second."""
_LIFT_METRES = 0.001


def capped(vector: Vec3, most: float = FASTEST) -> Vec3:
    x, y, z = vector
    length = math.sqrt(x * x + y * y + z * z)
    return vector if length <= most else (x * most / length, y * most / length, z * most / length)


def move_characters(table: BodyTable, contacts: Contacts, gravity: Vec3) -> None:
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
        pose[:3] += _move_character(table, contacts, body, vec3(pose[:3]), gravity)
        table.note_travel(body.row)
        x, y, z = vec3(pose[:3])
        body.pose = x, y, z, *body.pose[3:]
        if is_lost(x, y, z, falls=True):
            table.lose(body)
    table.entities.set_poses(rows, poses)
    table.wake()


def _move_character(table: BodyTable, contacts: Contacts, body: EntityBody, position: Vec3, gravity: Vec3) -> Vec3:
    character, handle = body.character, body.handle
    assert character is not None and handle is not None
    loads, ousted = pressures(table, handle)
    if character.just_placed:
        character.just_placed, ridden = False, _climb_out(table, handle, position, character.height)
    elif any(ridden := ousted if any(ousted) else _ride(table, character, position)):
        ridden = _stride(table, handle, ridden, loads).moved
    x, y, z = (speed + pull * TICK_SECONDS for speed, pull in zip(character.flight, gravity, strict=True))
    velocity = capped((x + character.walk[0], y + character.walk[1], z + character.walk[2]))
    stride = _stride(table, handle, times(velocity, TICK_SECONDS), loads)

    rises = [normal[1] for _, normal in stride.obstacles]
    # Rapier calls a steep slope ground too, which would let a character jump its way up a cliff.
    too_steep = any(0.05 < rise < _LEVEL_ENOUGH for rise in rises) and max(rises) < _LEVEL_ENOUGH
    was_grounded = character.grounded
    character.grounded = stride.grounded and y <= 0 and not (too_steep and not was_grounded)
    if character.grounded:
        x, y, z = capped((x, 0.0, z), max(math.hypot(x, z) - _GRIP * TICK_SECONDS, 0.0))
    elif y > 0 and min(rises, default=0) < -_LEVEL_ENOUGH:
        y = 0.0
    character.flight = capped((x, y, z))

    speeds = shove(table, stride, velocity, body.settings.kilograms)
    beneath = [table.parties[other] for other, normal in stride.obstacles if normal[1] > _LEVEL_ENOUGH]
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
    body.motion = Motion(STILL if rests else times(stride.moved, 1 / TICK_SECONDS), sleeping=rests)
    return ridden[0] + stride.moved[0], ridden[1] + stride.moved[1], ridden[2] + stride.moved[2]


def pressures(table: BodyTable, handle: int) -> tuple[frozenset[int], Vec3]:
    """The loose bodies on a walker's head, which mustn't pin it down, and how far kinematic ones push it aside."""
    loads, ousted = set(), STILL
    for other, (x, y, z), depth in table.physics.overlaps(handle):
        kind = body.settings.kind if (body := table.bodies.get(table.parties.get(other, 0))) else None
        if kind == "dynamic" and y < -0.3:
            loads.add(other)
        elif kind == "kinematic" and abs(y) < _LEVEL_ENOUGH and depth > 0:
            ousted = times((x, 0.0, z), depth + SKIN_METRES)
    return frozenset(loads), ousted


def _stride(table: BodyTable, handle: int, move: Vec3, ignore: frozenset[int]) -> Stride:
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


def _climb_out(table: BodyTable, handle: int, position: Vec3, height: float) -> Vec3:
    """Sets it down from above, so that one which was put in the ground up to its waist ends up on it."""
    lift = height / 2 + 2 * SKIN_METRES
    table.physics.place(
        np.array([handle]), np.array([(position[0], position[1] + lift, *position[2:], *NO_POSE[3:])]), False
    )
    x, y, z = table.physics.move_character(handle, (0.0, -lift, 0.0), False, frozenset()).moved
    return x, y + lift, z


def _ride(table: BodyTable, character: CharacterState, position: Vec3) -> Vec3:
    """How far the platform underfoot has taken it."""
    support = table.bodies.get(character.support or 0)
    if not support or not character.support_pose or support.pose[:7] == character.support_pose[:7]:
        return STILL
    aboard = to_local((*character.support_pose[:7], *IDENTITY[7:]), (*position, *IDENTITY[3:]))
    x, y, z = to_world((*support.pose[:7], *IDENTITY[7:]), aboard)[:3]
    moved = x - position[0], y - position[1], z - position[2]
    return moved if math.hypot(*moved) < FASTEST * TICK_SECONDS else STILL


def shove(table: BodyTable, stride: Stride, velocity: Vec3, kilograms: float) -> dict[int, float]:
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
                table.physics.push(handle, times(away, impulse), None)
    return speeds


def times(vector: Vec3, factor: float) -> Vec3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor
