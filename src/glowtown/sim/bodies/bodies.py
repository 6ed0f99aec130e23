"""The physics of one play: the step that moves bodies, and what scripts may do to them. Entities are given by id."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats, Ints, float3
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.vec3 import to_vec3
from glowtown.level.components import BodySettings
from glowtown.physics.interface import FASTEST, Motion, Physics, Stepped
from glowtown.sim.bodies.buoyancy import Buoyancy
from glowtown.sim.bodies.characters import capped, move_characters
from glowtown.sim.bodies.city_colliders import CityColliders
from glowtown.sim.bodies.contacts import Contacts, crossings
from glowtown.sim.bodies.joints import EntityJoint
from glowtown.sim.bodies.platforms import carry, stop_tunnelling
from glowtown.sim.bodies.players import PlayerBodies
from glowtown.sim.bodies.saving import restore_bodies, save_bodies
from glowtown.sim.bodies.seams import Seams
from glowtown.sim.bodies.table import DEEPEST_METRES, FURTHEST_METRES, BodyTable, EntityBody, is_lost
from glowtown.world.world import TICK_SECONDS, World

EARTH_GRAVITY = 0.0, -9.81, 0.0
_FASTEST_SPIN = 100.0
_BLAST_IMPULSE = 4.0
_BLAST_SPEED = 0.2
"""For each point of damage: the newton-seconds that a body gets, and the most speed that they may give it."""


class _Running:
    """The parts that exist once there has been a body."""

    def __init__(self, physics: Physics, world: World, city: CityModel, listeners: set[int]) -> None:
        self.table = BodyTable(physics, world.entities, listeners)
        self.contacts = Contacts(world, self.table)
        self.city = CityColliders(city, self.table)
        self.players = PlayerBodies(city, self.table, self.contacts)
        self.buoyancy = Buoyancy(city, self.table)
        self.seams = Seams(self.table)


class Bodies:
    def __init__(self, make_physics: Callable[[], Physics], world: World, city: CityModel) -> None:
        self._make_physics = make_physics
        self._world = world
        self._city = city
        self.gravity: Float3 = EARTH_GRAVITY
        self._listeners: set[int] = set()
        self._running: _Running | None = None
        self._flown_rows: Ints = np.empty(0, np.intp)
        self._flown_from: Floats = np.empty((0, 3))

    @property
    def table(self) -> BodyTable:
        """The first use starts the back end."""
        if not self._running:
            physics = self._make_physics()
            physics.set_gravity(self.gravity)
            self._running = _Running(physics, self._world, self._city, self._listeners)
        return self._running.table

    def get(self, entity: int) -> EntityBody | None:
        return self._running.table.bodies.get(entity) if self._running else None

    def __contains__(self, entity: int) -> bool:
        return self.get(entity) is not None

    def add(self, entity: int, settings: BodySettings) -> None:
        row = self._world.entities.row_of(entity)
        assert row is not None
        self.table.add(entity, row, settings)
        self._world.entities.set(row, "body", settings)

    def remove(self, entity: int) -> None:
        """Call it for every entity that is destroyed, with or without a body."""
        self._listeners.discard(entity)
        self.remove_body(entity)

    def remove_body(self, entity: int) -> None:
        if self._running and (body := self.get(entity)):
            self._world.entities.set(body.row, "body", None)
            self.table.remove(entity)
            self._running.contacts.lean(entity, {})
            self._running.city.tidy_soon()

    def reshape(self, entity: int) -> None:
        """After its visual has changed."""
        if body := self.get(entity):
            self.table.rebuild(body)

    def listen(self, entity: int) -> None:
        """Report its collisions, whether it has a body yet or not. Triggers always report."""
        if entity not in self._listeners:
            self._listeners.add(entity)
            self.reshape(entity)

    def set_gravity(self, gravity: Float3) -> None:
        if gravity != self.gravity and self._running:
            self.table.physics.set_gravity(gravity)
            self.table.support_revision += 1
            self.table.wake()
        self.gravity = gravity

    def motion(self, body: EntityBody) -> Motion:
        if body.handle is None or body.character:
            return body.motion
        at_rest = self._running and self._running.buoyancy.has_settled and not self.table.steps_due
        if at_rest or body.settings.kind in ("static", "trigger"):
            return Motion(sleeping=True)
        return self.table.physics.motion(body.handle)

    def set_motion(self, body: EntityBody, velocity: Float3, spin: Float3) -> None:
        """Of a dynamic body or a character."""
        body.motion = Motion(capped(velocity), capped(spin, _FASTEST_SPIN))
        if body.character:
            body.character.flight = body.motion.velocity
            body.character.rests_since = None
        elif body.handle is not None:
            self.table.physics.set_motion(body.handle, body.motion.velocity, body.motion.spin)
            self.table.wake()

    def launch(self, body: EntityBody, speed: float) -> None:
        """Sets a character's upward speed, and takes it off the ground."""
        character = body.character
        assert character is not None
        character.flight = character.flight[0], speed, character.flight[2]
        character.grounded = False
        character.rests_since = None
        body.motion = Motion((body.motion.velocity[0], speed, body.motion.velocity[2]))

    def push(self, body: EntityBody, impulse: Float3, at: Float3 | None = None) -> None:
        """A dynamic body or a character."""
        self.table.sync()
        mass = body.settings.kilograms
        impulse = capped(impulse, 2 * FASTEST * mass)
        if body.handle is None or body.character:
            change = to_vec3(impulse) / mass
            # A character's velocity counts its walk, and its flight doesn't.
            body.motion = Motion(capped(change + body.motion.velocity), body.motion.spin)
            if body.character:
                body.character.flight = capped(change + body.character.flight)
                body.character.rests_since = None
            return
        self.table.physics.push(body.handle, impulse, at)
        self.table.wake()
        motion = self.motion(body)
        if math.hypot(*motion.velocity) > FASTEST or math.hypot(*motion.spin) > _FASTEST_SPIN:
            self.set_motion(body, motion.velocity, motion.spin)

    def blast(self, position: Float3, radius: float, damage: float) -> None:
        """Throws dynamic bodies outward and a little upward: fully at the centre, and fading to nothing."""
        if not self._running or radius <= 0:
            return
        self.table.sync()
        rows = np.flatnonzero(self.table.radii)
        offsets = self.table.entities.poses[rows, :3] - position
        distances = np.sqrt((offsets * offsets).sum(axis=1))
        for index in np.flatnonzero(distances < radius).tolist():
            if (body := self.table.bodies[self.table.entities.ids.item(rows[index])]).settings.kind == "dynamic":
                distance = distances.item(index)
                impulse = damage * (1 - distance / radius) * min(_BLAST_IMPULSE, _BLAST_SPEED * body.settings.kilograms)
                x, y, z = float3(offsets[index] / distance) if distance > 1e-6 else (0.0, 0.5, 0.0)
                self.push(body, (x * impulse, (y + 0.5) * impulse, z * impulse))

    def cast_ray(
        self, origin: Float3, direction: Float3, reach: float, ignore: Iterable[int] = ()
    ) -> tuple[int, float, Float3] | None:
        """The first entity whose solid body lies along a unit `direction`, its distance and its normal.

        A body that the ray starts inside doesn't count.
        """
        if not self._running or not self.table.bodies:
            return None
        self.table.sync()
        handles = frozenset(body.handle for body in map(self.get, ignore) if body and body.handle is not None)
        reach = min(reach, LARGEST_NUMBER)
        while (hit := self.table.physics.raycast(origin, direction, reach, handles)) and not hit[1] > 0:
            if hit[0] in handles:
                return None
            handles |= {hit[0]}
        return hit and (self.table.object_ids[hit[0]], hit[1], hit[2])

    def ground_below(self, body: EntityBody) -> Float3 | None:
        """The first solid point under a character's middle."""
        self.table.sync()
        if not body.shape:
            return None
        x, y, z = float3(self._world.entities.poses[body.row, :3] + body.shape.centre)
        if not (hit := self.cast_ray((x, y, z), (0.0, -1.0, 0.0), DEEPEST_METRES, [body.entity])):
            return None
        # A lift that a script has moved is already drawn there, though it glides only in the next step.
        y -= hit[1]
        return x, y + carry(self.table, hit[0], (x, y, z))[1], z

    def step(self) -> None:
        if not (running := self._running):
            return
        table = running.table
        table.sync()
        self._flown_rows, self._flown_from = self._flown_rows[:0], self._flown_from[:0]
        running.players.prepare(self._world.players)
        travellers = table.take_travellers()
        running.city.update(travellers)
        running.seams.update(travellers)
        running.buoyancy.follow(self._world.ponds)
        movers = np.flatnonzero(table.radii if table.triggers or table.platforms else ())
        starts = table.entities.poses[movers, :3]
        if table.steps_due:
            table.steps_due -= 1
            running.buoyancy.push(-self.gravity[1])
            stepped = table.physics.step(TICK_SECONDS)
            running.contacts.note(stepped.contacts)
            running.buoyancy.note(*self._set_poses(stepped))
            stop_tunnelling(table, movers, starts)
            if len(stepped.bodies) and not running.buoyancy.has_settled:
                table.wake()
        move_characters(table, running.contacts, self.gravity)
        running.players.follow(self._world.players)
        running.contacts.note_passing(crossings(table, movers, starts) if table.triggers else [])
        table.glides.clear()
        table.glide_starts.clear()

    def hurtling(self, speed: float) -> tuple[Floats, Floats, Floats, Floats]:
        """The dynamic bodies that moved this fast in this tick: (n, 3) starts and ends, radii, and kilograms."""
        entities = self._world.entities
        rows = self._flown_rows
        starts, ends = self._flown_from, entities.poses[rows, :3]
        fast = np.flatnonzero(((ends - starts) ** 2).sum(axis=1) > (speed * TICK_SECONDS) ** 2) if len(rows) else rows
        bodies = [self.table.bodies.get(entity) for entity in entities.ids[rows[fast]].tolist()]
        sizes = [
            (sum(body.shape.size) / 6, body.settings.kilograms) if body and body.shape else (0, 0) for body in bodies
        ]
        radii, kilograms = np.array(sizes).reshape(-1, 2).T
        return starts[fast], ends[fast], radii, kilograms

    def save(self) -> dict[str, Any]:
        table = self._running.table if self._running else None
        return {"gravity": list(self.gravity), **save_bodies(table, self.motion)}

    @property
    def joints(self) -> Mapping[int, EntityJoint]:
        """By id. Asking doesn't start the back end."""
        return self._running.table.joints.by_id if self._running else {}

    def restore(self, data: Any) -> None:
        """Onto entities that are back in place, and have no bodies. Damaged data raises a ValueError."""
        self.set_gravity(restore_bodies(data, lambda: self.table))

    def close(self) -> None:
        if self._running:
            self._running.table.physics.clear()
        self._running = None

    def _set_poses(self, stepped: Stepped) -> tuple[Ints, Floats]:
        table = self.table
        poses = stepped.poses
        rows = np.fromiter(map(table.rows.__getitem__, stepped.bodies.tolist()), np.intp, len(poses))
        if not len(rows):
            return rows, poses
        if not (np.abs(poses).max() < FURTHEST_METRES and poses[:, 1].min() > -DEEPEST_METRES):
            for row, (x, y, z) in zip(rows.tolist(), poses[:, :3].tolist(), strict=True):
                if is_lost(x, y, z, falls=True):
                    table.lose(table.bodies[table.entities.ids.item(row)])
            finite = np.isfinite(poses).all(axis=1)
            rows, poses = rows[finite], poses[finite]
        self._flown_rows = rows
        self._flown_from = table.entities.poses[rows, :3]
        table.set_poses(rows, poses)
        return rows, poses
