"""The part of `Game` that makes entities, finds them and casts rays."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from glowtown.api.city import Wall
from glowtown.api.entity import Entity, row_of
from glowtown.api.horde import Agent
from glowtown.api.model import Model, asset_of
from glowtown.api.player import Player
from glowtown.core import checks, fields
from glowtown.core.api import Colour, Data, Point, Rotation, Vec3
from glowtown.core.plain_data import plain_copy
from glowtown.level.objects import PARTS, PlacedObject
from glowtown.mesh.shapes import SHAPES
from glowtown.runtime.runtime import Runtime
from glowtown.world.events import Blast
from glowtown.world.world import Shot

_SETTINGS = fields.settings_of(PlacedObject)


@dataclass(frozen=True)
class Hit:
    """Where a ray met something. With no entity, wall or agent, that is the ground, a slab or a roof."""

    position: Vec3
    normal: Vec3
    distance: float
    entity: Entity | None
    wall: Wall | None
    agent: Agent | None = None


class SceneCalls:
    _runtime: Runtime

    def load_model(self, source: str | os.PathLike[str], *, priority: float = 0) -> Model:
        """Start loading a model, and return at once. A higher `priority` starts sooner. Asking again shares a load."""
        asset = self._runtime.load_model(os.fspath(source), checks.number(priority, "priority"))
        return Model(self._runtime, asset)

    def spawn(
        self,
        what: Model | str | os.PathLike[str] | None = None,
        *,
        position: Point | None = None,
        rotation: Rotation | None = None,
        scale: float | Point | None = None,
        colour: Colour | None = None,
        visible: bool | None = None,
        name: str | None = None,
        tags: Sequence[str] | str | None = None,
        parent: Entity | None = None,
        body: Data = None,
        light: Data = None,
        sound: Data = None,
        script: str | None = None,
        data: Data = None,
    ) -> Entity:
        """Make an entity from a shape (box, sphere, cylinder, capsule), a model, a prefab's name, or nothing.

        `body`, `light` and `sound` are tables of settings, as in a level. With a `parent`, the pose is within it.
        """
        asset, given = None, dict[str, Any]()
        if isinstance(what, Model):
            asset = asset_of(what)
        elif what is not None:
            source = os.fspath(what)
            if source in SHAPES or posixpath.splitext(source)[1] not in ("", ".json") or "://" in source:
                asset = self._runtime.load_model(source)
            else:
                given["prefab"] = source
        if position is not None:
            given["position"] = checks.point(position, "position")
        if rotation is not None:
            given["rotation"] = checks.rotation(rotation)
        plain = {"scale": scale, "colour": colour, "visible": visible, "name": name, "tags": tags, "script": script}
        given |= {key: fields.checked(_SETTINGS[key], value) for key, value in plain.items() if value is not None}
        for key, table in (("body", body), ("light", light), ("sound", sound)):
            if table is not None:
                given[key] = None if table is False else fields.from_table(PARTS[key], table, key)
        if data:
            given["data"] = plain_copy(data)
            if not isinstance(given["data"], dict):
                raise TypeError(f"data must be a table with text for keys, not {data!r}.")

        cast, within = self._runtime.cast, None if parent is None else row_of(parent, "parent")
        [entity], scripts = cast.spawn([cast.resolved(PlacedObject(**given, given=tuple(given)))], within, asset)
        for each in scripts:
            each.call("on_start")
        return entity

    def find(self, name: str) -> Entity | None:
        """The first entity to have been given this name."""
        rows = self._runtime.entities.names.rows.get(checks.text(name, "name"), ())
        return next(map(self._runtime.entity_at, rows), None)

    def tagged(self, tag: str) -> list[Entity]:
        """Every entity with this tag."""
        return [*map(self._runtime.entity_at, self._runtime.entities.tags.rows.get(checks.text(tag, "tag"), ()))]

    def near(self, position: Point, radius: float, tag: str | None = None) -> list[Entity]:
        """The entities whose positions are within `radius`, nearest first; with a `tag`, only those that have it."""
        entities, radius = self._runtime.entities, checks.amount(radius, "radius")
        if tag is None:
            rows = np.flatnonzero(entities.ids)
        else:
            rows = np.fromiter(entities.tags.rows.get(checks.text(tag, "tag"), ()), np.intp)
        x, y, z = (entities.poses[rows, :3] - checks.point(position, "position")).T
        squared = x * x + y * y + z * z
        rows, squared = rows[squared <= radius * radius], squared[squared <= radius * radius]
        return [*map(self._runtime.entity_at, rows[np.lexsort((entities.ids[rows], squared))].tolist())]

    def raycast(
        self,
        origin: Point,
        direction: Point,
        reach: float = 1000,
        *,
        ignore: Entity | Player | Sequence[Entity | Player] | None = None,
    ) -> Hit | None:
        """The first wall, slab, ground, agent or entity on a ray: an entity's body, or else the box round its model."""
        start, way = checks.point(origin, "origin"), checks.direction(direction, "direction")
        runtime, ignored = self._runtime, [ignore] if isinstance(ignore, Entity | Player) else ignore or ()
        ids = {runtime.entities.ids.item(row_of(each, "ignore")) for each in ignored if not isinstance(each, Player)}
        hit = runtime.simulation.rays.cast(start, way, checks.number(reach, "reach", 0, 1e5), ids)
        if hit is None:
            return None
        x, y, z = (at + step * hit.distance for at, step in zip(start, way, strict=True))
        wall = Wall(runtime.simulation.city, hit.wall) if hit.wall >= 0 else None
        entity = Entity(runtime, hit.object_id) if hit.object_id > 0 else None
        return Hit((x, y, z), hit.normal, hit.distance, entity, wall, Agent(runtime, hit.agent) if hit.agent else None)

    def blast(self, position: Point, radius: float, damage: float) -> int:
        """An explosion that hurts walls, entities and agents and throws bodies. Returns how many wall pieces fell."""
        centre, simulation = checks.point(position, "position"), self._runtime.simulation
        blast = Blast(centre, checks.amount(radius, "radius"), checks.amount(damage, "damage"))
        simulation.world.add_shot(Shot(simulation.world.tick, centre, centre, hit=True, radius=blast.radius))
        return simulation.blast(blast)

    def tracer(self, start: Point, finish: Point) -> None:
        """A bullet's streak, with a muzzle flash at `start`. It is silent, and does no harm."""
        world, ends = self._runtime.simulation.world, (checks.point(start, "start"), checks.point(finish, "finish"))
        world.add_shot(Shot(world.tick, *ends, hit=False, only_seen=True))
