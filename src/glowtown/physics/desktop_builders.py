"""Turns the interface's descriptions into Rapier's."""

from collections.abc import Sequence
from typing import Any

import rapier3d as rapier

from glowtown.physics.interface import SKIN_METRES, SLOPE_RADIANS, STEP_METRES, Body, Joint, Shape

_ENTITIES, _SCENERY = rapier.Group(1), rapier.Group(2)
_BODY_TYPES = {
    "dynamic": rapier.RigidBody.dynamic,
    "kinematic": rapier.RigidBody.kinematic_position_based,
    "character": rapier.RigidBody.kinematic_position_based,
    "static": rapier.RigidBody.fixed,
    "trigger": rapier.RigidBody.fixed,
}
_MOTOR_GAIN = 1e4  # so stiff that only its torque limits it


def isometry(pose: Sequence[float]) -> rapier.Isometry3:
    x, y, z, i, j, k, w = pose
    return rapier.Isometry3((x, y, z), (i, j, k, w))


def rigid_body(body: Body) -> rapier.RigidBodyBuilder:
    builder = _BODY_TYPES[body.kind]().position(isometry(body.pose))
    if body.kind != "dynamic":
        return builder
    builder = builder.linear_damping(body.drag).angular_damping(body.drag).ccd_enabled(body.bullet)
    return builder.enabled_rotations((False, False, False)) if body.upright else builder


def collider(body: Body, shape: Shape) -> rapier.ColliderBuilder:
    builder = (
        rapier.Collider.new(_shape(shape, body.scenery)).translation(shape.centre).mass(body.mass / len(body.shapes))
    )
    builder = builder.friction(body.friction).restitution(body.bounce)
    builder = builder.restitution_combine_rule(rapier.CoefficientCombineRule.MAX)
    builder = builder.collision_groups(rapier.InteractionGroups(_SCENERY if body.scenery else _ENTITIES))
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


def joint(wanted: Joint) -> rapier.GenericJoint:
    hinge = wanted.kind == "hinge"
    made = rapier.GenericJoint(
        rapier.JointAxesMask.LOCKED_REVOLUTE_AXES if hinge else rapier.JointAxesMask.LOCKED_FIXED_AXES
    )
    made.local_frame1, made.local_frame2 = isometry(wanted.first_frame), isometry(wanted.second_frame)
    made.contacts_enabled = False
    if wanted.limits:
        made.set_limits(rapier.JointAxis.ANG_X, *wanted.limits)
    if wanted.motor_torque:
        made.set_motor_velocity(rapier.JointAxis.ANG_X, wanted.motor_speed, _MOTOR_GAIN)
        made.set_motor_max_force(rapier.JointAxis.ANG_X, wanted.motor_torque)
    return made


def controller(level: bool) -> rapier.KinematicCharacterController:
    metres = rapier.CharacterLength.absolute
    return rapier.KinematicCharacterController(
        offset=metres(SKIN_METRES),
        autostep=None if level else rapier.CharacterAutostep(metres(STEP_METRES), metres(0.1), False),
        snap_to_ground=None if level else metres(STEP_METRES),
        max_slope_climb_angle=0.0 if level else SLOPE_RADIANS,
        min_slope_slide_angle=SLOPE_RADIANS,
    )


def solids(*, scenery: bool) -> rapier.QueryFilter:
    groups = rapier.InteractionGroups(filter=_ENTITIES | _SCENERY if scenery else _ENTITIES)
    return rapier.QueryFilter(rapier.QueryFilterFlags.EXCLUDE_SENSORS, groups)
