"""How kinematic bodies carry points along, and keeping dynamic bodies from passing through them.

A back end sweeps fast bodies against static ones only. Here they are swept against each kinematic body, as that body
sees them move, so it makes no difference which of the two is the fast one.
"""

import math
from collections.abc import Iterator

import numpy as np

from glowtown.core.arrays import Float3, Floats, Ints, float3
from glowtown.core.poses import POSITION, ROTATION, inverse, turned
from glowtown.core.vec3 import Vec3, to_vec3
from glowtown.physics.interface import Pose, SweepHit
from glowtown.sim.bodies.table import BodyTable, EntityBody

NO_MOVE = Vec3()
_HARMLESS_METRES = 0.02
"""The back end undoes an overlap of this depth by itself."""
_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def carry(table: BodyTable, object_id: int | None, point: Float3) -> Vec3:
    """How far an object has taken a point that was fixed to it in this tick. Only a kinematic body takes any."""
    if not (start := table.glide_starts.get(object_id or 0)):
        return NO_MOVE
    end = table.bodies[object_id or 0].pose
    if start[ROTATION] == end[ROTATION]:
        return to_vec3(end[POSITION]) - start[POSITION]
    aboard = turned(inverse(start[ROTATION]), to_vec3(point) - start[POSITION])
    return to_vec3(turned(end[ROTATION], aboard)) + end[POSITION] - point


def depth_of(hit: SweepHit, move: Vec3) -> float:
    """How far past the surface that it met a sweep would have ended."""
    return -move.dot(hit.normal) * (1 - hit.share)


def approaches(table: BodyTable, rows: Ints, starts: Floats, ends: Floats) -> Iterator[tuple[int, EntityBody, float]]:
    """Finds the kinematic bodies that some other bodies come near in this tick, on their way between (n, 3) places.

    It yields an index into `rows`, the kinematic body, and how far the one moves as the other sees it.
    """
    travels = np.sqrt(((ends - starts) ** 2).sum(axis=1))
    moving = np.flatnonzero(travels > _HARMLESS_METRES)
    gliding = [table.platforms[entity] for entity in table.glide_starts if entity in table.platforms]
    still = [each for each in table.platforms.values() if each.entity not in table.glide_starts] if len(moving) else []
    for platforms, indices in ((gliding, np.arange(len(rows))), (still, moving)):
        if not platforms:
            continue
        places = table.entities.poses[[each.row for each in platforms], :3]
        reaches = (
            np.array([_reach(table, each) for each in platforms])[:, None] + (table.radii[rows] + travels)[indices]
        )
        is_near = sum((places[:, axis, None] - ends[indices, axis]) ** 2 for axis in range(3)) < reaches * reaches
        for number in np.flatnonzero(is_near.any(axis=1)).tolist():
            platform = platforms[number]
            assert platform.shape is not None
            near = indices[is_near[number]]
            first = _seen_from(table.glide_starts.get(platform.entity, platform.pose), starts[near])
            last = _seen_from(platform.pose, ends[near])
            gaps = np.abs((first + last) / 2 - platform.shape.centre) - (np.abs(last - first) + platform.shape.size) / 2
            touching = gaps.max(axis=1) < table.radii[rows[near]]
            lengths = np.sqrt(((last - first)[touching] ** 2).sum(axis=1))
            for index, length in zip(near[touching].tolist(), lengths.tolist(), strict=True):
                yield index, platform, length


def stop_tunnelling(table: BodyTable, rows: Ints, starts: Floats) -> None:
    """After a step, puts each dynamic body that has entered or passed a kinematic one back where the two met.

    It keeps its velocity, so the next step makes the collision. `starts` is (n, 3): where `rows` were before the step.
    """
    if not table.platforms or not table.can_sweep:
        return
    starts = starts[table.is_dynamic[rows]]
    rows = rows[table.is_dynamic[rows]]
    ends = table.entities.poses[rows, :3]
    stops: dict[int, tuple[float, Vec3, int]] = {}
    for index, platform, length in approaches(table, rows, starts, ends):
        if length < _HARMLESS_METRES:
            continue
        body = table.bodies[table.entities.ids.item(rows[index])]
        assert body.handle is not None and platform.handle is not None
        start = carry(table, platform.entity, float3(starts[index])) + float3(starts[index])
        move = float3(ends[index]) - start
        hit = table.extras.sweep(body.handle, start, move, platform.handle, frozenset())
        if not hit or depth_of(hit, move) < _HARMLESS_METRES or table.joints.are_joined(body.entity, platform.entity):
            continue
        if index not in stops or hit.share < stops[index][0]:
            stops[index] = hit.share, move * (hit.share - 1), platform.handle
    for index, (_, back, platform_handle) in stops.items():
        _move_back(table, rows.item(index), back, platform_handle)


def _move_back(table: BodyTable, row: int, move: Vec3, platform_handle: int) -> None:
    """A static body stops it on the way, or a press would force it through the floor."""
    handle = table.bodies[table.entities.ids.item(row)].handle
    assert handle is not None
    pose = table.entities.poses[row : row + 1, :7].copy()
    ignore = frozenset([platform_handle])
    while (hit := table.extras.sweep(handle, float3(pose[0, :3]), move, None, ignore)) and hit.body not in ignore:
        other = table.bodies.get(table.object_ids[hit.body])
        if depth_of(hit, move) > _HARMLESS_METRES and not (other and other.settings.kind in ("dynamic", "character")):
            move *= hit.share
            break
        ignore |= {hit.body}
    pose[0, :3] += move
    table.physics.place(np.array([handle]), pose, False)
    table.entities.set_poses(np.array([row]), pose)
    table.travellers.append(row)
    table.wake()


def _reach(table: BodyTable, platform: EntityBody) -> float:
    """The radius, about where it is now, of all that it has passed through in this tick."""
    assert platform.shape is not None
    start = table.glide_starts.get(platform.entity, platform.pose)
    radius = math.hypot(*platform.shape.size) / 2 + math.hypot(*platform.shape.centre)
    return radius + math.dist(start[POSITION], platform.pose[POSITION])


def _seen_from(pose: Pose, points: Floats) -> Floats:
    axes = np.array([turned(pose[ROTATION], axis) for axis in _AXES])
    return np.asarray((points - pose[POSITION]) @ axes.T)
