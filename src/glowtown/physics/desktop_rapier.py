"""The desktop's back end: Rapier, through its Python bindings."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import rapier3d as rapier

from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.physics import interface
from glowtown.physics.interface import Body, Contact, Joint, Motion, Shape, Stepped, Stride, SweepHit

# Rapier has no bulk read-back. A pose's bytes come three times as fast as its numbers do: they are nine float32s, of
# which two are a header, four the rotation and three the position.
_POSE_COLUMNS = [6, 7, 8, 2, 3, 4, 5]
_STILL = rapier.Vec3.zeros()

_FIXTURES = rapier.Group(1)  # every entity that isn't dynamic
_SCENERY = rapier.Group(2)
_DYNAMIC = rapier.Group(4)
_LININGS = rapier.Group(8)
_SWEEP = rapier.ShapeCastOptions(max_time_of_impact=1.0, stop_at_penetration=False)
_LEVEL_METRES = 0.005  # contact points within this of the deepest are averaged, which gives the middle of a face
_BODY_TYPES = {
    "dynamic": rapier.RigidBody.dynamic,
    "kinematic": rapier.RigidBody.kinematic_position_based,
    "character": rapier.RigidBody.kinematic_position_based,
    "static": rapier.RigidBody.fixed,
    "trigger": rapier.RigidBody.fixed,
}
_MOTOR_GAIN = 1e4  # so stiff that only its torque limits it


class DesktopRapier:
    def __init__(self) -> None:
        self._controllers = _controller(level=False), _controller(level=True)
        self.clear()

    def clear(self) -> None:
        self._world = rapier.PhysicsWorld((0.0, 0.0, 0.0))
        # So that results can't depend on the processor count.
        self._world.set_num_threads(1)
        self._events = rapier.ChannelEventCollector()
        self._world.event_handler = self._events  # type: ignore[assignment]
        self._ids = itertools.count(1)
        self._handles: dict[int, rapier.RigidBodyHandle] = {}
        self._bodies: dict[int, rapier.RigidBody] = {}
        self._joints: dict[int, rapier.ImpulseJointHandle] = {}
        self._dynamic_at: dict[int, int] = {}
        """By the index of a handle."""
        self._owners: dict[rapier.ColliderHandle, int] = {}
        self._removed: list[rapier.ColliderHandle] = []
        """They keep their owners for the next step, which reports the end of their contacts."""
        self._reporters: set[int] = set()
        self._moving: list[int] = []
        self._queries_are_stale = False

    def set_gravity(self, gravity: Float3) -> None:
        self._world.gravity = rapier.Vec3(*gravity)
        self._world.wake_up_all()

    def add_body(self, body: Body) -> int:
        handle = self._world.add_body(_rigid_body(body), [_collider(body, shape) for shape in body.shapes])
        made = next(self._ids)
        self._handles[made] = handle
        self._bodies[made] = self._world.rigid_bodies[handle]
        self._owners.update(dict.fromkeys(self._bodies[made].colliders, made))
        if body.kind == "dynamic":
            self._dynamic_at[handle.index] = made
            self._bodies[made].recompute_mass_properties_from_colliders(self._world.colliders)
        if body.reports and body.kind != "trigger":
            self._reporters.add(made)
        self._queries_are_stale = True
        return made

    def remove_body(self, body: int) -> None:
        handle = self._handles.pop(body)
        self._removed += self._bodies.pop(body).colliders
        self._dynamic_at.pop(handle.index, None)
        self._reporters.discard(body)
        self._world.remove_body(handle)

    def place(self, bodies: Ints, poses: Floats, glide: bool) -> None:
        for body, pose in zip(bodies.tolist(), poses.tolist(), strict=True):
            if glide:
                self._bodies[body].set_next_kinematic_position(_isometry(pose))
            else:
                self._bodies[body].position = _isometry(pose)
                self._queries_are_stale = True
            self._world.wake_up(self._handles[body])
            self._moving.append(body)

    def motion(self, body: int) -> Motion:
        rigid = self._bodies[body]
        return Motion(rigid.linvel.to_tuple(), rigid.angvel.to_tuple(), rigid.is_sleeping)

    def set_motion(self, body: int, velocity: Float3, spin: Float3) -> None:
        self._bodies[body].linvel = rapier.Vec3(*velocity)
        self._bodies[body].angvel = rapier.Vec3(*spin)
        self._world.wake_up(self._handles[body])
        self._moving.append(body)

    def push(self, body: int, impulse: Float3, at: Float3 | None) -> None:
        if at is None:
            self._bodies[body].apply_impulse(impulse)
        else:
            self._bodies[body].apply_impulse_at_point(impulse, at)
        self._moving.append(body)

    def add_joint(self, first: int, second: int, joint: Joint) -> int:
        made = next(self._ids)
        self._joints[made] = self._world.impulse_joints.insert(
            self._handles[first], self._handles[second], _joint(joint)
        )
        return made

    def remove_joint(self, joint: int) -> None:
        self._world.impulse_joints.remove(self._joints.pop(joint))

    def overlaps(self, body: int) -> list[tuple[int, Float3, float]]:
        own = self._bodies[body].colliders[0]
        found = []
        for pair in self._world.narrow_phase.contact_pairs_with(own):
            other, sign = (pair.collider2, -1) if pair.collider1 == own else (pair.collider1, 1)
            for manifold in pair.manifolds:
                if (depth := max((-point.dist for point in manifold.points), default=-1.0)) > -interface.SKIN_METRES:
                    found.append((self._owners[other], (manifold.data.normal * sign).to_tuple(), depth))
        return found

    def move_character(self, body: int, move: Float3, level: bool, ignore: frozenset[int]) -> Stride:
        rigid = self._bodies[body]
        collider = self._world.colliders[rigid.colliders[0]]
        # Rapier moves a collider to its body only in a step. The next character to move must find it there too.
        offset = collider.translation_wrt_parent or _STILL
        collider.translation = rigid.translation + offset
        obstacles = self._solids(ignore, scenery=not level).exclude_rigid_body(self._handles[body])
        met: list[rapier.CharacterCollision] = []
        # With no time to pass, Rapier doesn't carry it along with a platform, which it does unevenly.
        result = self._controllers[level].move_shape(
            0.0, None, None, self._world.query_pipeline, collider.shape, collider.position, move, obstacles, met.append
        )
        x, y, z = result.translation.to_tuple()
        moved = x, 0.0 if level else y, z
        rigid.translation += moved
        collider.translation = rigid.translation + offset
        self._queries_are_stale = True
        obstacles_met = [(self._owners[each.handle], each.hit.normal1.to_tuple()) for each in met]
        return Stride(moved, result.grounded, obstacles_met, [each.hit.witness1.to_tuple() for each in met])

    def sweep(
        self, body: int, start: Float3, move: Float3, only: int | None, ignore: frozenset[int]
    ) -> SweepHit | None:
        rigid = self._bodies[body]
        collider = self._world.colliders[rigid.colliders[0]]
        pose = rapier.Isometry3(start, rigid.rotation) * (collider.position_wrt_parent or _isometry(interface.NO_POSE))
        wanted = rapier.QueryFilter(
            rapier.QueryFilterFlags.EXCLUDE_SENSORS, collider.collision_groups, exclude_rigid_body=self._handles[body]
        )
        if only is not None:
            wanted = wanted.predicate(lambda handle, _: self._owners[handle] == only)
        elif ignore:
            wanted = wanted.predicate(lambda handle, _: self._owners[handle] not in ignore)
        if not (found := self._world.query_pipeline.cast_shape(pose, move, collider.shape, _SWEEP, wanted)):
            return None
        handle, hit = found
        return SweepHit(self._owners[handle], hit.time_of_impact, hit.witness1.to_tuple(), hit.normal1.to_tuple())

    def set_lining(self, body: int, shapes: tuple[Shape, ...] | None) -> None:
        first, *old = self._bodies[body].colliders
        for handle in old:
            self._world.remove_collider(handle)
        self._removed += old
        own = self._world.colliders[first]
        own.collision_groups = rapier.InteractionGroups(_FIXTURES, _FIXTURES | _SCENERY if shapes is not None else None)
        for shape in shapes or ():
            builder = _surface(shape, own.friction, own.restitution, one_sided=True).active_events(own.active_events)
            builder = builder.collision_groups(rapier.InteractionGroups(_LININGS, _DYNAMIC))
            self._owners[self._world.add_collider(builder, self._handles[body])] = body

    def raycast(
        self, origin: Float3, direction: Float3, reach: float, ignore: frozenset[int]
    ) -> tuple[int, float, Float3] | None:
        if self._queries_are_stale:
            self._world.update_query_pipeline()
            self._queries_are_stale = False
        wanted = self._solids(ignore, scenery=False)
        hit = self._world.query_pipeline.cast_ray_and_get_normal(rapier.Ray(origin, direction), reach, True, wanted)
        return hit and (self._owners[hit[0]], hit[1].toi, hit[1].normal.to_tuple())

    def step(self, seconds: float) -> Stepped:
        bodies = self._bodies
        before = {body: bodies[body].linvel for body in self._moving if body in bodies} if self._reporters else {}
        self._world.integration_parameters.dt = seconds
        self._world.step()
        self._queries_are_stale = False
        contacts = [self._contact(event, before) for event in self._events.drain_collision_events()]
        for handle in self._removed:
            del self._owners[handle]
        self._removed.clear()
        awake = [each.index for each in self._world.active_bodies()]
        self._moving = list(filter(None, map(self._dynamic_at.get, awake)))
        poses = np.frombuffer(b"".join([bodies[body].position.to_bytes() for body in self._moving]), "<f4")
        return Stepped(np.array(self._moving, np.intp), poses.reshape(-1, 9)[:, _POSE_COLUMNS], contacts)

    def _solids(self, ignore: frozenset[int], *, scenery: bool) -> rapier.QueryFilter:
        groups = rapier.InteractionGroups(filter=_FIXTURES | _DYNAMIC | _SCENERY if scenery else _FIXTURES | _DYNAMIC)
        solids = rapier.QueryFilter(rapier.QueryFilterFlags.EXCLUDE_SENSORS, groups)
        return solids.predicate(lambda handle, _: self._owners[handle] not in ignore) if ignore else solids

    def _contact(self, event: rapier.CollisionEvent, velocities: dict[int, rapier.Vec3]) -> Contact:
        first = self._owners[event.collider1]
        second = self._owners[event.collider2]
        pair = self._world.narrow_phase.contact_pair(event.collider1, event.collider2) if event.started else None
        touches = [(point, each.data.normal) for each in pair.manifolds for point in each.points] if pair else []
        if not pair or not touches:
            return Contact(first, second, event.started)
        first = self._owners[pair.collider1]
        second = self._owners[pair.collider2]
        velocity = velocities.get(first, _STILL)
        other_velocity = velocities.get(second, _STILL)
        speed = max(abs((velocity - other_velocity).dot(normal)) for _, normal in touches)
        deepest, normal = min(touches, key=lambda touch: touch[0].dist)
        # The step has moved them since they met, so the point is taken on the slower one.
        on_first = velocity.dot(velocity) < other_velocity.dot(other_velocity)
        level = [point for point, _ in touches if point.dist <= deepest.dist + _LEVEL_METRES]
        local = np.mean([(point.local_p1 if on_first else point.local_p2).to_tuple() for point in level], axis=0)
        pose = self._world.colliders[pair.collider1 if on_first else pair.collider2].position
        return Contact(
            first, second, True, speed, pose.transform_point(local.tolist()).to_tuple(), (-normal).to_tuple()
        )


def _isometry(pose: Sequence[float]) -> rapier.Isometry3:
    x, y, z, i, j, k, w = pose
    return rapier.Isometry3((x, y, z), (i, j, k, w))


def _rigid_body(body: Body) -> rapier.RigidBodyBuilder:
    builder = _BODY_TYPES[body.kind]().position(_isometry(body.pose))
    if body.kind != "dynamic":
        return builder
    builder = builder.linear_damping(body.drag).angular_damping(body.drag).ccd_enabled(body.bullet)
    return builder.enabled_rotations((False, False, False)) if body.upright else builder


def _surface(shape: Shape, friction: float, bounce: float, *, one_sided: bool) -> rapier.ColliderBuilder:
    builder = rapier.Collider.new(_shape(shape, one_sided)).translation(shape.centre)
    builder = builder.friction(friction).restitution(bounce).restitution_combine_rule(rapier.CoefficientCombineRule.MAX)
    return builder.contact_skin(interface.MESH_MARGIN_METRES) if shape.kind == "mesh" else builder


def _collider(body: Body, shape: Shape) -> rapier.ColliderBuilder:
    builder = _surface(shape, body.friction, body.bounce, one_sided=body.scenery).mass(body.mass / len(body.shapes))
    group = _SCENERY if body.scenery else _DYNAMIC if body.kind == "dynamic" else _FIXTURES
    builder = builder.collision_groups(rapier.InteractionGroups(group))
    types = rapier.ActiveCollisionTypes
    if body.kind == "character":
        builder = builder.active_collision_types(types.DYNAMIC_KINEMATIC | types.KINEMATIC_KINEMATIC)
    if body.kind == "trigger":
        builder = builder.sensor(True).active_collision_types(types.DYNAMIC_FIXED | types.KINEMATIC_FIXED)
    return builder.active_events(rapier.ActiveEvents.COLLISION_EVENTS) if body.reports else builder


def _shape(shape: Shape, one_sided: bool) -> rapier.SharedShape:
    x, y, z = (length / 2 for length in shape.size)
    points: Any = shape.points
    triangles: Any = shape.triangles
    match shape.kind:
        case "sphere":
            return rapier.SharedShape.ball(x)
        case "capsule":
            return rapier.SharedShape.capsule_y(y - x, x)
        case "cylinder":
            return rapier.SharedShape.cylinder(y, x)
        case "mesh":
            flags = rapier.TriMeshFlags
            edges = flags.FIX_INTERNAL_EDGES if one_sided else flags.FIX_INTERNAL_EDGES_TWO_SIDED
            return rapier.SharedShape.trimesh(points, triangles, edges)
        case "convex":
            return rapier.SharedShape.convex_hull(points)
    return rapier.SharedShape.cuboid(x, y, z)


def _joint(wanted: Joint) -> rapier.GenericJoint:
    axes = rapier.JointAxesMask
    made = rapier.GenericJoint(axes.LOCKED_REVOLUTE_AXES if wanted.kind == "hinge" else axes.LOCKED_FIXED_AXES)
    made.local_frame1, made.local_frame2 = _isometry(wanted.first_frame), _isometry(wanted.second_frame)
    made.contacts_enabled = False
    if wanted.limits:
        made.set_limits(rapier.JointAxis.ANG_X, *wanted.limits)
    if wanted.motor_torque:
        made.set_motor_velocity(rapier.JointAxis.ANG_X, wanted.motor_speed, _MOTOR_GAIN)
        made.set_motor_max_force(rapier.JointAxis.ANG_X, wanted.motor_torque)
    return made


def _controller(level: bool) -> rapier.KinematicCharacterController:
    metres = rapier.CharacterLength.absolute
    return rapier.KinematicCharacterController(
        offset=metres(interface.SKIN_METRES),
        autostep=None if level else rapier.CharacterAutostep(metres(interface.STEP_METRES), metres(0.1), False),
        snap_to_ground=None if level else metres(interface.STEP_METRES),
        max_slope_climb_angle=0.0 if level else interface.SLOPE_RADIANS,
        min_slope_slide_angle=interface.SLOPE_RADIANS,
    )
