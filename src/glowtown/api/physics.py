"""The public handles onto what belongs to no one body: gravity, and joints."""

import math
from dataclasses import replace

from glowtown.api.handle import Handle
from glowtown.core import checks
from glowtown.core.api import Point, Vec3, to_vec3
from glowtown.core.poses import IDENTITY, ROTATION, Pose, inverse, product
from glowtown.runtime.runtime import Runtime
from glowtown.sim.bodies.joints import EntityJoint

_STRONGEST_GRAVITY = 1000.0
_FASTEST_MOTOR_DEGREES = 3600.0


class GamePhysics:
    """The settings that all physics bodies share."""

    __slots__ = ("_runtime",)

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @property
    def gravity(self) -> Vec3:
        """The acceleration of gravity in m/s², of length up to 1,000. Each level starts with (0, -9.81, 0)."""
        return to_vec3(self._runtime.simulation.bodies.gravity)

    @gravity.setter
    def gravity(self, value: Point) -> None:
        gravity = checks.point(value, "gravity")
        checks.number(math.hypot(*gravity), "The strength of gravity", 0, _STRONGEST_GRAVITY)
        self._runtime.simulation.bodies.set_gravity(gravity)


class Joint(Handle):
    """A hinge or a weld, which holds one body to another, or to the world. It goes when either body does."""

    __slots__ = ()
    _KIND = "joint"

    @property
    def exists(self) -> bool:
        """False once the joint, or either of its bodies, is removed."""
        return self._id in self._runtime.simulation.bodies.joints

    @property
    def angle(self) -> float:
        """How far a hinge has turned since it was made: degrees from -180 to 180, anticlockwise from the axis' tip."""
        joint = self._joint()
        entities = self._runtime.entities

        def in_world(entity: int | None, frame: Pose) -> Pose:
            pose = IDENTITY if entity is None else entities.poses[entities.row_of(entity)].tolist()
            return product(pose[ROTATION], frame[ROTATION])

        first, second = (
            in_world(joint.other, joint.settings.first_frame),
            in_world(joint.entity, joint.settings.second_frame),
        )
        x, _, _, w = product(inverse(first), second)
        return math.remainder(math.degrees(2 * math.atan2(x, w)), 360)

    def motor(self, speed: float, *, torque: float = 10000) -> None:
        """Drive a hinge at `speed` degrees a second, with up to `torque` newton-metres. With no torque it is free."""
        settings = self._joint().settings
        if settings.kind != "hinge":
            raise ValueError("Only a hinge has a motor, and this joint is a weld.")
        radians = math.radians(checks.number(speed, "speed", -_FASTEST_MOTOR_DEGREES, _FASTEST_MOTOR_DEGREES))
        driven = replace(settings, motor_speed=radians, motor_torque=checks.number(torque, "torque", 0))
        if driven != settings:
            table = self._runtime.simulation.bodies.table
            table.joints.change(self._id, driven)
            table.wake()

    def remove(self) -> None:
        """Remove the joint, and so let its bodies go. Doing it twice is harmless."""
        if self.exists:
            table = self._runtime.simulation.bodies.table
            table.joints.remove(self._id)
            table.wake()

    def _joint(self) -> EntityJoint:
        if not self.exists:
            raise ValueError("This joint has been removed, or one of its bodies has. Check `exists` first.")
        return self._runtime.simulation.bodies.joints[self._id]
