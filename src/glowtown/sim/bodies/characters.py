"""Moves characters just after the step: they walk, fall and ride."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Float3, float3
from glowtown.core.vec3 import Vec3, to_vec3
from glowtown.physics.interface import FASTEST, SKIN_METRES, STEP_METRES, Motion, Stride
from glowtown.sim.bodies.contacts import Contacts, Touch
from glowtown.sim.bodies.platforms import NO_MOVE, approaches, carry, depth_of
from glowtown.sim.bodies.table import STILL, BodyTable, CharacterState, EntityBody, is_lost
from glowtown.world.world import TICK_SECONDS

LEVEL_ENOUGH = 0.69
"""The upward part of the normal of the steepest slope that bears a character."""
_SHOVE = 15.0
"""The most force with which a walker pushes, in newtons for each kilogram of its own."""
_GRIP = 30.0
"""How fast the ground stops a character that was pushed, in metres a second, each second."""
_LIFT_METRES = 0.001
_WALL_RISE = 0.05
"""The upward part of the normal of a slope so steep that it is a wall."""
_FLAT_RISE = 0.9
"""The normals that a move reports can be several degrees out, so only one with this upward part proves a floor."""
_WEDGE_METRES = 0.15
"""How far a character on a cliff looks downhill for something that stops it."""
_PROBE_METRES = 2 * SKIN_METRES
"""How far above a character the search for the ground begins, in case its feet are in it."""


class _Ground(NamedTuple):
    object_id: int | None
    point: Float3
    normal: Float3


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
    gliding: dict[int, list[EntityBody]] = defaultdict(list)
    if table.glide_starts:
        for index, platform, _ in approaches(table, rows, poses[:, :3], poses[:, :3]):
            gliding[index].append(platform)
    for index, (body, pose) in enumerate(zip(walkers, poses, strict=True)):
        pose[:3] = _CharacterMove(table, body, float3(pose[:3])).run(contacts, gravity, gliding[index])
        table.travellers.append(body.row)
        x, y, z = float3(pose[:3])
        body.pose = x, y, z, *body.pose[3:]
        if is_lost(x, y, z, falls=True):
            table.lose(body)
    table.entities.set_poses(rows, poses)
    table.wake()


class _CharacterMove:
    """One tick of one character. Kinematic bodies have moved already, so first it catches up with them."""

    def __init__(self, table: BodyTable, body: EntityBody, position: Float3) -> None:
        assert body.character is not None and body.handle is not None
        self._table = table
        self._body = body
        self._character: CharacterState = body.character
        self._handle = body.handle
        self._start = to_vec3(position)
        self._position = self._start
        self._overlaps = table.physics.overlaps(body.handle)
        self._loads = loads_on(table, self._overlaps)

    def run(self, contacts: Contacts, gravity: Float3, gliding: list[EntityBody]) -> Float3:
        """Returns where it ends up. `gliding` holds the kinematic bodies that have moved near it."""
        table = self._table
        character = self._character
        ridden = pushed = NO_MOVE
        if character.just_placed:
            character.just_placed = False
            self._climb_out()
        else:
            ridden = self._ride(gliding)
            pushed = self._give_way(gliding, ridden)
            self._leave_overlaps()

        flight = to_vec3(gravity) * TICK_SECONDS + character.flight
        velocity = to_vec3(capped(flight + character.walk))
        start = self._position
        stride = self._walk(velocity, pushed)
        ground = self._find_ground(stride) if velocity.y * TICK_SECONDS <= max(pushed.y, 0) else None

        touches = shove(table, stride, velocity, self._body.settings.kilograms, ridden, self._start)
        support = ground.object_id if ground else None
        if ground and support is not None and support not in touches:
            touches[support] = _touch(table, support, velocity, ridden, self._start, ground.point, ground.normal)
        contacts.lean(self._body.entity, touches)
        character.flight = capped(self._on_ground(flight, support) if ground else self._in_air(flight, ridden, stride))
        character.grounded = ground is not None
        character.support = support

        moved = self._position - start + pushed
        kind = other.settings.kind if (other := table.bodies.get(support or 0)) else "static"
        idle = not any(character.walk) and not any(character.flight) and max(map(abs, moved)) < 1e-4
        rests = idle and kind in ("static", "kinematic") and (character.grounded or not any(gravity))
        character.rests_since = table.support_revision if rests else None
        self._body.motion = Motion(STILL if rests else moved / TICK_SECONDS, sleeping=rests)
        return self._position

    def _stride(self, move: Float3, ignore: frozenset[int]) -> Stride:
        stride = _stride(self._table, self._handle, (move[0], move[1], move[2]), ignore)
        self._position += stride.moved
        return stride

    def _walk(self, velocity: Vec3, pushed: Vec3) -> Stride:
        """Its own move, of which it has already made the part that a kinematic body `pushed` it through."""
        start = self._position
        move = velocity * TICK_SECONDS - pushed
        stride = self._stride(move, self._loads)
        cliffs = [normal for _, normal in stride.obstacles if _is_cliff(normal)]
        if cliffs and not any(self._character.walk) and stride.moved[1] > max(move.y, 0) + STEP_METRES / 2:
            # Between two cliffs, the back end now and then takes a step up onto nothing.
            self._return_to(start)
            return replace(stride, moved=STILL)
        if cliffs and not self._character.grounded:
            # Walking into a cliff would hold it up there, or let it jump its way to the top.
            outward = to_vec3((cliffs[0][0], 0.0, cliffs[0][2])).normalised()
            if (inward := -outward.dot(self._character.walk)) > 0:
                self._return_to(start)
                again = self._stride(move + outward * (inward * TICK_SECONDS), self._loads)
                return _joined(again.moved, again.grounded, stride, again)
        return stride

    def _return_to(self, position: Vec3) -> None:
        self._position = position
        self._table.teleport(self._handle, position)

    def _shift(self, height: float) -> None:
        self._return_to(self._position + to_vec3((0.0, height, 0.0)))

    def _climb_out(self) -> None:
        """Sets it down from above, so that one which was put in the ground up to its waist ends up on it."""
        lift = self._character.height / 2 + 2 * SKIN_METRES
        self._shift(lift)
        self._position += self._table.physics.move_character(self._handle, (0.0, -lift, 0.0), False, frozenset()).moved

    def _ride(self, gliding: list[EntityBody]) -> Vec3:
        """Takes it as far as the platform underfoot has gone, and returns how far that was."""
        if not any(move := carry(self._table, self._character.support, self._start)):
            return NO_MOVE
        platforms = [*gliding, self._table.bodies[self._character.support or 0]]
        return self._be_moved(move, _handles(platforms))

    def _be_moved(self, move: Float3, ignore: set[int]) -> Vec3:
        """By a kinematic body. Dynamic bodies and other riders don't hold it back, since they are moved as well."""
        start = self._position
        while True:
            stride = self._stride(move, self._loads | ignore)
            if not (loose := {handle for handle, _ in stride.obstacles if self._is_loose(handle)} - ignore):
                return self._position - start
            ignore = ignore | loose
            self._return_to(start)

    def _is_loose(self, handle: int) -> bool:
        other = self._table.bodies.get(self._table.object_ids[handle])
        if other and other.character:
            return other.character.support in self._table.glide_starts
        return other is not None and other.settings.kind == "dynamic"

    def _give_way(self, gliding: list[EntityBody], ridden: Vec3) -> Vec3:
        """Moves it ahead of each kinematic body that has run into it, or right through it. Returns how far."""
        pushed = NO_MOVE
        for platform in gliding if self._table.can_sweep else ():
            carried = carry(self._table, platform.entity, self._start)
            move = ridden + pushed - carried
            if max(map(abs, move)) < _LIFT_METRES:
                continue
            if hit := self._table.extras.sweep(self._handle, self._start + carried, move, platform.handle, frozenset()):
                pushed += self._move_out(hit.normal, depth_of(hit, move), _handles(gliding))
        return pushed

    def _leave_overlaps(self) -> None:
        """For a kinematic body that has appeared or grown round it, or that it could not get away from."""
        for handle, normal, depth in self._overlaps:
            left = depth - max((self._position - self._start).dot(normal), 0.0)
            if left > 0 and self._table.object_ids.get(handle) in self._table.platforms:
                self._move_out(normal, left, {handle})

    def _move_out(self, normal: Float3, depth: float, ignore: set[int]) -> Float3:
        """Straight up from a floor, straight down from a ceiling, and level from the rest. Returns how far it went."""
        x, y, z = normal
        if y < -LEVEL_ENOUGH and self._character.grounded:
            return STILL  # a press mustn't force it into the ground
        if abs(y) > LEVEL_ENOUGH:
            move = 0.0, (depth + SKIN_METRES) / y, 0.0
        else:
            move = _times((x, 0.0, z), (depth + SKIN_METRES) / (1 - y * y))
        return self._be_moved(move, ignore)

    def _find_ground(self, stride: Stride) -> _Ground | None:
        """What bears it after its move. The back end's own verdict won't do, since it calls a cliff ground too."""
        owners = self._table.object_ids
        met = [_Ground(owners[handle], point, normal) for handle, point, normal in _meetings(stride, self._position)]
        cliffs = [each for each in met if _is_cliff(each.normal)]
        if self._table.can_sweep:
            below = self._probe(stride)
            if below and below.normal[1] > LEVEL_ENOUGH:
                return below
            if (cliff := below or next(iter(cliffs), None)) and self._is_wedged(cliff.normal):
                return cliff
            floors = [each for each in met if each.normal[1] > _FLAT_RISE and not cliffs]
        else:
            floors = [each for each in met if each.normal[1] > LEVEL_ENOUGH]
            floors += [] if cliffs else [_Ground(self._character.support, self._position, (0.0, 1.0, 0.0))]
        return floors[0] if floors and stride.grounded else None

    def _probe(self, stride: Stride) -> _Ground | None:
        """The floor or cliff just under it. One that was on the ground keeps its feet there, down steps and slopes."""
        travel = math.hypot(stride.moved[0], stride.moved[2])
        reach = _PROBE_METRES + 2 * SKIN_METRES + (STEP_METRES + travel) * self._character.grounded
        start = self._position + to_vec3((0.0, _PROBE_METRES, 0.0))
        hit = self._table.extras.sweep(self._handle, start, (0.0, -reach, 0.0), None, self._loads)
        if hit and hit.share == 0 and hit.normal[1] <= LEVEL_ENOUGH:
            # Something that is pressed into its side mustn't hide the floor.
            hit = self._table.extras.sweep(self._handle, start, (0.0, -reach, 0.0), None, self._loads | {hit.body})
        if not hit or hit.normal[1] <= _WALL_RISE:
            return None
        x, y, z = hit.normal
        drop = hit.share * reach - _PROBE_METRES - SKIN_METRES / y
        if drop > (STEP_METRES + travel * math.hypot(x, z) / y if self._character.grounded else SKIN_METRES / 4):
            return None
        # One that stands still is left alone, so that it can come to rest.
        is_off = abs(drop) > (_LIFT_METRES if travel > _LIFT_METRES else SKIN_METRES / 2)
        is_on_a_ledge = drop > 2 * SKIN_METRES and stride.grounded
        is_in_a_load = hit.share == 0 and self._is_loose(hit.body)
        if is_off and y > LEVEL_ENOUGH and not is_on_a_ledge and not is_in_a_load:
            self._shift(-drop)
        return _Ground(self._table.object_ids[hit.body], hit.point, hit.normal)

    def _is_wedged(self, cliff_normal: Float3) -> bool:
        """A cliff bears it where it can't slide, as in a narrow gully, so that it can jump out."""
        normal = to_vec3(cliff_normal)
        downhill = (normal * normal.y - (0.0, 1.0, 0.0)).normalised()
        hit = self._table.extras.sweep(self._handle, self._position, downhill * _WEDGE_METRES, None, self._loads)
        if not hit or normal.dot(hit.normal) > _FLAT_RISE:  # it is the same cliff
            return False
        crease = normal.cross(hit.normal).normalised()
        is_there = self._character.grounded or hit.share * _WEDGE_METRES < 3 * SKIN_METRES
        return is_there and abs(crease.y) < LEVEL_ENOUGH

    def _on_ground(self, flight: Vec3, support: int | None) -> Float3:
        """On the ground, its flight is what it slides at over that ground."""
        x, _, z = flight
        if not self._character.grounded:
            i, _, k = flight - carry(self._table, support, self._position) / TICK_SECONDS
            # One that lands on a platform loses the speed that it shares with it, but isn't made to skid backward.
            x, z = min((x, z), (i, k), key=lambda speeds: math.hypot(*speeds))
        return capped((x, 0.0, z), max(math.hypot(x, z) - _GRIP * TICK_SECONDS, 0.0))

    def _in_air(self, flight: Vec3, ridden: Vec3, stride: Stride) -> Float3:
        """It keeps the speed of a platform that it has just left, and loses any into a cliff, wall or ceiling."""
        flight += ridden / TICK_SECONDS
        highest = max(flight.y, 0.0)  # or a cliff would throw it upward
        # Only the first normal from each body is exact.
        for handle, normal in dict(reversed(stride.obstacles)).items():
            object_id = self._table.object_ids[handle]
            other = self._table.bodies.get(object_id)
            its_velocity = carry(self._table, object_id, self._position) / TICK_SECONDS
            if normal[1] < -LEVEL_ENOUGH:
                highest = min(highest, its_velocity.y)
            elif normal[1] < LEVEL_ENOUGH and not (other and other.settings.kind == "dynamic"):
                own = flight - its_velocity
                outward = to_vec3((normal[0], normal[1] * (abs(normal[1]) > _WALL_RISE), normal[2]))
                flight -= outward * min(max(own.dot(outward), flight.dot(outward)), 0.0)
        return flight.x, min(flight.y, highest), flight.z


def _is_cliff(normal: Float3) -> bool:
    return _WALL_RISE < normal[1] <= LEVEL_ENOUGH


def _joined(moved: Float3, grounded: bool, first: Stride, second: Stride) -> Stride:
    """One stride that met all that two did."""
    return Stride(moved, grounded, first.obstacles + second.obstacles, first.points + second.points)


def _handles(bodies: list[EntityBody]) -> set[int]:
    return {body.handle for body in bodies if body.handle is not None}


def loads_on(table: BodyTable, overlaps: list[tuple[int, Float3, float]]) -> frozenset[int]:
    """The loose bodies on a walker's head, which mustn't pin it down."""
    above = [
        (handle, table.bodies.get(table.object_ids.get(handle, 0))) for handle, way, _ in overlaps if way[1] < -0.3
    ]
    return frozenset(handle for handle, body in above if body and body.settings.kind == "dynamic")


def _meetings(stride: Stride, position: Float3) -> list[tuple[int, Float3, Float3]]:
    """Each obstacle, with its point and its normal. If the back end gives no points, `position` stands in."""
    points = stride.points or [position] * len(stride.obstacles)
    return [(handle, point, normal) for (handle, normal), point in zip(stride.obstacles, points, strict=True)]


def _stride(table: BodyTable, handle: int, move: Float3, ignore: frozenset[int]) -> Stride:
    """Now and then, rounding makes a floor, a flat wall or a seam in one hold a character back.

    It then goes the rest of the way, just clear of them.
    """
    stride = table.physics.move_character(handle, move, False, ignore)
    x, y, z = stride.moved
    rest = to_vec3((move[0] - x, 0.0, move[2] - z))
    if not stride.obstacles or math.hypot(rest.x, rest.z) < _LIFT_METRES:
        return stride
    walls = [normal for _, normal in stride.obstacles if normal[1] <= LEVEL_ENOUGH]
    outward = to_vec3((walls[0][0], 0.0, walls[0][2])) if walls else NO_MOVE
    if any(outward.dot(normal) < 0.99 for normal in walls):
        return stride
    rest -= outward * rest.dot(outward)
    if rest.length() < _LIFT_METRES:
        return stride
    i, _, k = rest + outward * _LIFT_METRES
    more = table.physics.move_character(handle, (i, 3 * _LIFT_METRES, k), False, ignore)
    moved = x + more.moved[0], y + more.moved[1], z + more.moved[2]
    return _joined(moved, stride.grounded, stride, more)


def _touch(
    table: BodyTable, other: int, velocity: Float3, ridden: Vec3, position: Float3, point: Float3, normal: Float3
) -> Touch:
    closing = (ridden - carry(table, other, position)) / TICK_SECONDS + velocity
    return Touch(abs(closing.dot(normal)), point, normal)


def shove(
    table: BodyTable, stride: Stride, velocity: Float3, kilograms: float, ridden: Vec3, position: Float3
) -> dict[int, Touch]:
    """Pushes the dynamic bodies in a walker's way. Returns how it met each object."""
    touches: dict[int, Touch] = {}
    for handle, point, (x, y, z) in _meetings(stride, position):
        if (object_id := table.object_ids[handle]) in touches:
            continue
        touches[object_id] = _touch(table, object_id, velocity, ridden, position, point, (x, y, z))
        other = table.bodies.get(object_id)
        length = math.sqrt(x * x + z * z)
        if other and other.settings.kind == "dynamic" and length > 0.3:
            away = (-x / length, 0.0, -z / length)
            own = table.physics.motion(handle).velocity
            closing = (velocity[0] - own[0]) * away[0] + (velocity[2] - own[2]) * away[2]
            if (impulse := min(closing * other.settings.kilograms, _SHOVE * kilograms * TICK_SECONDS)) > 0:
                table.physics.push(handle, _times(away, impulse), None)
    return touches


def _times(vector: Float3, factor: float) -> Float3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor
