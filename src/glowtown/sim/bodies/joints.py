"""Joints between entities. They outlast the back end's own, which go whenever a body is rebuilt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from glowtown.core.arrays import Float3
from glowtown.core.poses import IDENTITY, SCALE, Pose, to_local
from glowtown.core.quat import Quat
from glowtown.physics.interface import Body, Joint, Physics


def joint_between(
    kind: Literal["hinge", "weld"], first: Pose | None, second: Pose, at: Sequence[float], axis: Float3
) -> Joint:
    """One that leaves both as they are. `at` and `axis` are in the world, and no `first` pose is the world too."""
    frame = *at, *map(float, Quat.from_to((1.0, 0.0, 0.0), axis)), *IDENTITY[SCALE]
    frames = [tuple(to_local((*pose[:7], *IDENTITY[SCALE]), frame)[:7]) for pose in (first or IDENTITY, second)]
    return Joint(kind, frames[0], frames[1])


@dataclass(eq=False)
class EntityJoint:
    entity: int
    """It has the joint's second frame."""
    other: int | None
    """None is the world."""
    settings: Joint
    handle: int | None = None


class Joints:
    def __init__(self, physics: Physics, handle_of: Callable[[int], int | None]) -> None:
        self._physics = physics
        self._handle_of = handle_of
        self.by_id: dict[int, EntityJoint] = {}
        self.of_entity: dict[int, list[int]] = {}
        self._world: int | None = None

    def add(self, joint: EntityJoint, joint_id: int) -> None:
        self.by_id[joint_id] = joint
        for entity in filter(None, (joint.entity, joint.other)):
            self.of_entity.setdefault(entity, []).append(joint_id)
        self._link(joint)

    def change(self, joint_id: int, settings: Joint) -> None:
        self._unlink(joint := self.by_id[joint_id])
        joint.settings = settings
        self._link(joint)

    def remove(self, joint_id: int) -> None:
        self._unlink(joint := self.by_id.pop(joint_id))
        for entity in filter(None, (joint.entity, joint.other)):
            self.of_entity[entity].remove(joint_id)

    def remove_all(self, entity: int) -> None:
        for joint_id in list(self.of_entity.get(entity, ())):
            self.remove(joint_id)
        self.of_entity.pop(entity, None)

    def are_joined(self, entity: int, other: int) -> bool:
        joints = map(self.by_id.__getitem__, self.of_entity.get(entity, ()))
        return any(other in (joint.entity, joint.other) for joint in joints)

    def attach(self, entity: int) -> None:
        for joint_id in self.of_entity.get(entity, ()):
            self._link(self.by_id[joint_id])

    def detach(self, entity: int) -> None:
        for joint_id in self.of_entity.get(entity, ()):
            self._unlink(self.by_id[joint_id])

    def _link(self, joint: EntityJoint) -> None:
        if joint.other is None and self._world is None:
            self._world = self._physics.add_body(Body("static", ()))
        first = self._world if joint.other is None else self._handle_of(joint.other)
        if first is not None and (second := self._handle_of(joint.entity)) is not None:
            joint.handle = self._physics.add_joint(first, second, joint.settings)

    def _unlink(self, joint: EntityJoint) -> None:
        if joint.handle is not None:
            self._physics.remove_joint(joint.handle)
            joint.handle = None
