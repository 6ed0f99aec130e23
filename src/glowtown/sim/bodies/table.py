"""Which entities have bodies, and keeping the back end's copy of each up to date. Moving them is left to others."""

import math
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from glowtown.core.arrays import Bools, Float3, Floats, Ints
from glowtown.level.components import BodySettings
from glowtown.physics.interface import FASTEST, NO_POSE, Body, Motion, Physics, PhysicsExtras, Pose, Shape
from glowtown.sim.bodies.joints import Joints
from glowtown.sim.bodies.shapes import BodyShapes
from glowtown.world.entities import Entities
from glowtown.world.world import TICK_SECONDS

FURTHEST_METRES = 100_000.0
DEEPEST_METRES = 2_000.0
STILL = 0.0, 0.0, 0.0


@dataclass(eq=False)
class CharacterState:
    """What a character has beyond a body."""

    walk: Float3 = STILL
    flight: Float3 = STILL
    """The velocity that gravity, jumps and pushes give it."""
    grounded: bool = False
    support: int | None = None
    """The object that it stood on when it last moved."""
    height: float = 0.0
    just_placed: bool = False
    rests_since: int | None = None
    """The table's `support_revision` when it last stood still."""


@dataclass(eq=False)
class EntityBody:
    entity: int
    row: int
    settings: BodySettings
    handle: int | None = None
    """The back end's id. There is none until it is built, or while it is lost far from the world."""
    motion: Motion = field(default_factory=Motion)
    """Up to date only for a character, or while it has no handle."""
    pose: Pose = ()
    """With its scale, as it was last placed or, for a character, as it last moved."""
    character: CharacterState | None = None
    shape: Shape | None = None
    """As it was last built."""


def is_lost(x: float, y: float, z: float, falls: bool) -> bool:
    lowest = -DEEPEST_METRES if falls else -FURTHEST_METRES
    return not (abs(x) < FURTHEST_METRES and lowest < y < FURTHEST_METRES and abs(z) < FURTHEST_METRES)


class BodyTable:
    """Bodies are built as late as possible, so that setting an entity up builds its body only once."""

    def __init__(self, physics: Physics, entities: Entities, listeners: set[int]) -> None:
        self.physics = physics
        self.extras = cast(PhysicsExtras, physics)
        self.can_sweep = hasattr(physics, "sweep")
        self.entities = entities
        self.listeners = listeners
        self.bodies: dict[int, EntityBody] = {}
        self.characters: dict[int, EntityBody] = {}
        self.object_ids: dict[int, int] = {}
        """By handle."""
        self.rows: dict[int, int] = {}
        """By handle, for entities."""
        self.triggers: dict[int, tuple[Shape, float]] = {}
        """By handle: the shape of each, and how far that reaches from its entity."""
        self.glides: list[tuple[int, Pose, Pose]] = []
        """Each kinematic body or player that moves in this tick, with where its middle starts and ends."""
        self.platforms: dict[int, EntityBody] = {}
        """By entity: the kinematic bodies that are built."""
        self.glide_starts: dict[int, Pose] = {}
        """By entity: the pose from which each kinematic body that moves in this tick sets out."""
        self.changed_rows: set[int] = set()
        """Those of the static and kinematic bodies that have come, gone or moved, for `Seams` to take."""
        self.is_dynamic: Bools = np.zeros(0, bool)
        """By row."""
        self.radii: Floats = np.zeros(0)
        """By row: how far a body that the city can stop reaches from its entity, and 0 for the rest."""
        self.joints = Joints(physics, lambda entity: self.bodies[entity].handle)
        self.steps_due = 0
        self.support_revision = 0
        """Rises whenever something that a character may stand on moves or goes."""
        self._unbuilt: dict[int, EntityBody] = {}
        self.travellers: list[int] = []
        self._stepped_rows: Ints = np.empty(0, np.intp)
        self._shapes = BodyShapes()

    def wake(self) -> None:
        """One step for the change, and one for a kinematic body to come to a stop."""
        self.steps_due = 2

    def wake_for_player(self) -> None:
        """Among bodies that are all static, a player's move leaves a step nothing to do."""
        if self.triggers or self.platforms or self.characters or self.is_dynamic.any():
            self.wake()

    def insert(self, body: Body, object_id: int) -> int:
        handle = self.physics.add_body(body)
        self.object_ids[handle] = object_id
        self.wake()
        return handle

    def discard(self, handle: int) -> None:
        self.physics.remove_body(handle)
        del self.object_ids[handle]
        self.support_revision += 1
        self.wake()

    def add(self, entity: int, row: int, settings: BodySettings) -> None:
        """In place of any that it has, whose joints and motion it takes over."""
        body = self.bodies.setdefault(entity, EntityBody(entity, row, settings))
        self.rebuild(body)
        if body.settings.kind != settings.kind:
            body.motion = Motion()
            body.character = None
            body.pose = ()
        body.settings = settings
        self.characters.pop(entity, None)
        if settings.kind == "character":
            body.character = body.character or CharacterState()
            self.characters[entity] = body

    def remove(self, entity: int) -> None:
        self._withdraw(self.bodies[entity])
        self.joints.remove_all(entity)
        for index in (self.bodies, self.characters, self._unbuilt, self.glide_starts):
            index.pop(entity, None)

    def rebuild(self, body: EntityBody) -> None:
        if body.handle is not None and body.settings.kind == "dynamic":
            body.motion = self.physics.motion(body.handle)
        self._withdraw(body)
        self._unbuilt[body.entity] = body

    def lose(self, body: EntityBody) -> None:
        """It costs nothing more, until a script brings it back."""
        self._withdraw(body)
        body.motion = Motion(sleeping=True)
        body.character = body.character and CharacterState(body.character.walk)

    def shape_of(self, body: EntityBody) -> Shape:
        return self._shapes.shape_of(body.settings, self.entities.visuals.model_of(body.row), body.pose[7:])

    def teleport(self, handle: int, position: Float3) -> None:
        """Puts a walker's body somewhere, upright."""
        self.physics.place(np.array([handle]), np.array([(*position, *NO_POSE[3:])]), False)

    def set_poses(self, rows: Ints, poses: Floats) -> None:
        self.entities.set_poses(rows, poses)
        self._stepped_rows = rows

    def take_travellers(self) -> Ints:
        """The rows that may have come near another part of the city."""
        rows = self._stepped_rows
        self._stepped_rows = self._stepped_rows[:0]
        if self.travellers:
            rows = np.concatenate([rows, self.travellers])
            self.travellers = []
        return rows[self.radii[rows] > 0]

    def sync(self) -> None:
        """Passes on what scripts have done."""
        if rows := self.entities.take_placed():
            self._follow([body for row in rows if (body := self.bodies.get(self.entities.ids.item(row)))])
        if self._unbuilt:
            unbuilt = self._unbuilt
            self._unbuilt = {}
            for body in unbuilt.values():
                self._build(body)

    def _follow(self, placed: list[EntityBody]) -> None:
        moves: dict[bool, dict[int, Pose]] = {False: {}, True: {}}
        for body in placed:
            before = body.pose
            pose = tuple(self.entities.poses[body.row].tolist())
            kind = body.settings.kind
            if body.handle is None or pose[7:] != before[7:] or is_lost(pose[0], pose[1], pose[2], falls=True):
                self.rebuild(body)
            elif pose != before or kind in ("dynamic", "character"):
                glides = self._glides(body, pose)
                body.pose = pose
                moves[glides][body.handle] = self._rigid_pose(body, pose)
                if glides:
                    self.glides.append((body.entity, before[:3], pose[:3]))
                    self.glide_starts.setdefault(body.entity, before)
                else:
                    self.glide_starts.pop(body.entity, None)
                self.travellers.append(body.row)
                if kind in ("static", "kinematic"):
                    self.support_revision += 1
                    self.changed_rows.add(body.row)
                if body.character:
                    body.character.rests_since = None
                    body.character.just_placed |= pose[:3] != before[:3]
        for glides, poses in moves.items():
            if poses:
                self.physics.place(np.array(list(poses)), np.array(list(poses.values())), glides)
                self.wake()

    def _glides(self, body: EntityBody, pose: Pose) -> bool:
        """Whether it goes to a pose during the next step, and not at once."""
        if body.settings.kind != "kinematic" or not body.pose:
            return False
        return math.dist(pose[:3], body.pose[:3]) < FASTEST * TICK_SECONDS

    def _build(self, body: EntityBody) -> None:
        settings = body.settings
        before = body.pose
        pose = tuple(self.entities.poses[body.row].tolist())
        # A platform that is rebuilt or loaded on its way still makes that move, and so still carries its riders.
        start = self.glide_starts.pop(body.entity, before)
        glides = self._glides(body, pose) and start[:7] != pose[:7]
        body.pose = pose
        falls = settings.kind in ("dynamic", "character")
        model = self.entities.visuals.model_of(body.row)
        if is_lost(pose[0], pose[1], pose[2], falls) or self._shapes.is_empty(settings, model):
            self.lose(body)
            return
        shape = body.shape = self.shape_of(body)
        described = Body(
            cast(Any, settings.kind),
            (shape,),
            self._rigid_pose(body, start if glides else pose),
            mass=settings.kilograms,
            friction=settings.friction,
            bounce=settings.bounce,
            drag=settings.drag,
            upright=settings.upright,
            bullet=settings.bullet,
            reports=settings.kind == "trigger" or body.entity in self.listeners,
        )
        body.handle = self.insert(described, body.entity)
        self.rows[body.handle] = body.row
        if len(self.radii) < len(self.entities.poses):
            self.radii = np.pad(self.radii, (0, len(self.entities.poses) - len(self.radii)))
            self.is_dynamic = np.pad(self.is_dynamic, (0, len(self.radii) - len(self.is_dynamic)))
        radius = math.hypot(*shape.size) / 2 + math.hypot(*shape.centre)
        self.radii[body.row] = falls * radius
        self.is_dynamic[body.row] = settings.kind == "dynamic"
        if settings.kind in ("static", "kinematic"):
            self.changed_rows.add(body.row)
        if settings.kind == "kinematic":
            self.platforms[body.entity] = body
            self.support_revision += 1
        if glides:
            self.glide_starts[body.entity] = start
            self.physics.place(np.array([body.handle]), np.array([pose[:7]]), True)
        if settings.kind == "trigger":
            self.triggers[body.handle] = shape, radius
        self.travellers.append(body.row)
        if settings.kind == "dynamic" and (body.motion.velocity, body.motion.spin) != (STILL, STILL):
            self.physics.set_motion(body.handle, body.motion.velocity, body.motion.spin)
        if body.character:
            body.character.just_placed |= pose[:3] != before[:3] or body.character.height not in (0, shape.size[1])
            body.character.height = shape.size[1]
            body.character.rests_since = None
        self.joints.attach(body.entity)

    def _rigid_pose(self, body: EntityBody, pose: Pose) -> Pose:
        """A character's shape stays upright, however its entity turns."""
        return pose[:3] + NO_POSE[3:] if body.character else pose[:7]

    def _withdraw(self, body: EntityBody) -> None:
        if body.handle is not None:
            self.joints.detach(body.entity)
            self.discard(body.handle)
            del self.rows[body.handle]
            self.triggers.pop(body.handle, None)
            body.handle = None
            self.radii[body.row] = 0
            self.is_dynamic[body.row] = False
            self.platforms.pop(body.entity, None)
            if body.settings.kind in ("static", "kinematic"):
                self.changed_rows.add(body.row)
