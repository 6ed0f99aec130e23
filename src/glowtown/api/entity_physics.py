"""An entity's body: giving it one, moving it, and joining it to others."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from glowtown.api.entity_base import EntityBase
from glowtown.api.physics import Joint
from glowtown.core import checks
from glowtown.core.api import Point, Vec3
from glowtown.core.fields import from_table
from glowtown.level.body import BodySettings
from glowtown.sim.bodies.bodies import Bodies
from glowtown.sim.bodies.characters import capped
from glowtown.sim.bodies.joints import EntityJoint, joint_between
from glowtown.sim.bodies.table import CharacterState, EntityBody

if TYPE_CHECKING:
    from glowtown.api.entity import Entity

_JOINABLE = "dynamic", "static", "kinematic"


class EntityPhysics(EntityBase):
    __slots__ = ()

    def add_body(
        self,
        kind: Literal["dynamic", "static", "kinematic", "character", "trigger"] = "dynamic",
        *,
        shape: Literal["auto", "box", "sphere", "capsule", "cylinder", "convex", "mesh"] = "auto",
        size: Point = (0, 0, 0),
        offset: Point = (0, 0, 0),
        mass: float = 0,
        friction: float = 0.5,
        bounce: float = 0,
        drag: float = 0,
        upright: bool = False,
        bullet: bool = False,
    ) -> None:
        """Make it solid, in place of any body that it had. A size or a mass of 0 is chosen for you."""
        self._row()
        table: dict[str, object] = {"kind": kind, "shape": shape, "upright": upright, "bullet": bullet}
        table |= {"size": checks.point(size, "size"), "offset": checks.point(offset, "offset")}
        numbers = {"mass": mass, "friction": friction, "bounce": bounce, "drag": drag}
        table |= {name: checks.number(value, name) for name, value in numbers.items()}
        self._bodies.add(self._id, from_table(BodySettings, table, "A body"))

    def remove_body(self) -> None:
        """Its joints go too. It needn't have a body."""
        self._row()
        self._bodies.remove_body(self._id)

    @property
    def body_kind(self) -> str | None:
        """What moves its body, if it has one."""
        self._row()
        return body.settings.kind if (body := self._bodies.get(self._id)) else None

    @property
    def mass(self) -> float:
        """Of its body, in kilograms."""
        return self._body("mass").settings.kilograms

    @mass.setter
    def mass(self, value: float) -> None:
        settings = self._body("mass").settings
        if (mass := checks.number(value, "mass", 0.001, 1e6)) != settings.kilograms:
            self._bodies.add(self._id, replace(settings, mass=mass))

    @property
    def velocity(self) -> Vec3:
        """Of its body, in metres a second. It can be set for a dynamic body, or to throw a character."""
        return self._bodies.motion(self._body("velocity")).velocity

    @velocity.setter
    def velocity(self, value: Point) -> None:
        body = self._body("Setting velocity", "dynamic", "character")
        self._bodies.set_motion(body, checks.point(value, "velocity"), self._bodies.motion(body).spin)

    @property
    def spin(self) -> Vec3:
        """Degrees a second, about each of the world's axes. It can be set for a dynamic body."""
        x, y, z = map(math.degrees, self._bodies.motion(self._body("spin")).spin)
        return x, y, z

    @spin.setter
    def spin(self, value: Point) -> None:
        body = self._body("Setting spin", "dynamic")
        x, y, z = map(math.radians, checks.point(value, "spin"))
        self._bodies.set_motion(body, self._bodies.motion(body).velocity, (x, y, z))

    @property
    def sleeping(self) -> bool:
        """Whether its body has come to rest, and so costs nothing."""
        return self._bodies.motion(self._body("sleeping")).sleeping

    def push(self, impulse: Point, *, at: Point | None = None) -> None:
        """Strike it, which adds `impulse` over its mass to its velocity. `at` a point in the world, it spins too."""
        body = self._body("push", "dynamic", "character")
        self._bodies.push(body, checks.point(impulse, "impulse"), None if at is None else checks.point(at, "at"))

    def walk(self, velocity: Point) -> None:
        """Make a character walk, in metres a second, until it is told otherwise."""
        character = self._character("walk")
        if (wish := capped(checks.point(velocity, "velocity"))) != character.walk:
            character.walk, character.rests_since = wish, None

    def jump(self, speed: float = 5) -> bool:
        """Launch a character upward, if it is on the ground. Returns whether it was."""
        character, speed = self._character("jump"), checks.number(speed, "speed", 0, 400)
        if grounded := character.grounded:
            character.flight = character.flight[0], speed, character.flight[2]
            character.grounded, character.rests_since = False, None
        return grounded

    @property
    def grounded(self) -> bool:
        """Whether a character is standing on something."""
        return self._character("grounded").grounded

    def hinge(
        self,
        other: "Entity | None" = None,
        *,
        at: Point | None = None,
        axis: Point = (0, 1, 0),
        least: float = -180,
        most: float = 180,
    ) -> Joint:
        """Let it only turn on `other`, or on the world: about `axis`, through the point `at` or else its position.

        It stops at `least` and `most` degrees from where it is now, if either is given.
        """
        low = checks.number(least, "least", -180, 180)
        high = checks.number(most, "most", low, 180)
        limits = None if (low, high) == (-180, 180) else (math.radians(low), math.radians(high))
        return self._join("hinge", other, at, checks.direction(axis, "axis"), limits)

    def weld(self, other: "Entity | None" = None) -> Joint:
        """Hold it to `other`, or to the world, just as they are now."""
        return self._join("weld", other, None, (1.0, 0.0, 0.0), None)

    @property
    def joints(self) -> list[Joint]:
        """Those that hold it, from the oldest."""
        table = self._bodies.table if self.body_kind else None
        ids = table.joints.of_entity.get(self._id, []) if table else []
        return [Joint(self._runtime, each) for each in ids]

    @property
    def _bodies(self) -> Bodies:
        return self._runtime.simulation.bodies

    def _body(self, purpose: str, *kinds: str) -> EntityBody:
        self._row()
        if not (body := self._bodies.get(self._id)):
            raise ValueError(f"{purpose} needs a body, and this entity has none. Call add_body first.")
        if kinds and body.settings.kind not in kinds:
            raise ValueError(f"{purpose} needs a {' or '.join(kinds)} body, and this one is {body.settings.kind}.")
        return body

    def _character(self, purpose: str) -> CharacterState:
        character = self._body(purpose, "character").character
        assert character is not None
        return character

    def _join(
        self,
        kind: Literal["hinge", "weld"],
        other: "EntityPhysics | None",
        at: Point | None,
        axis: Vec3,
        limits: tuple[float, float] | None,
    ) -> Joint:
        if other is not None and (not isinstance(other, EntityPhysics) or other._runtime is not self._runtime):
            raise TypeError(f"other must be an entity of this game, not {other!r}.")
        if other == self:
            raise ValueError("An entity can't be joined to itself.")
        poses = self._runtime.entities.poses
        own = poses[self._body("A joint", *_JOINABLE).row].tolist()
        others = poses[other._body("A joint", *_JOINABLE).row].tolist() if other else None
        settings = joint_between(kind, others, own, own[:3] if at is None else checks.point(at, "at"), axis)
        table = self._bodies.table
        table.wake()
        joint = EntityJoint(self._id, other._id if other else None, replace(settings, limits=limits))
        self._runtime.last_joint_id += 1
        table.joints.add(joint, self._runtime.last_joint_id)
        return Joint(self._runtime, self._runtime.last_joint_id)
