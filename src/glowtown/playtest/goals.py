"""The space that a goal takes up, and whether a player's body meets it."""

import itertools
from dataclasses import dataclass

import numpy as np

from glowtown.core.arrays import Floats, Vec3, vec3
from glowtown.core.poses import turned
from glowtown.level.body import BodySettings
from glowtown.physics.backends import built_in_physics
from glowtown.physics.interface import Body, Shape
from glowtown.runtime.runtime import Runtime
from glowtown.sim.bodies.shapes import BodyShapes
from glowtown.world.world import TICK_SECONDS

_UNIT_BOX = BodySettings(shape="box", size=(1.0, 1.0, 1.0))
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


@dataclass(frozen=True, eq=False)
class Goal:
    """An entity with the tag "goal", as it stood at one moment."""

    name: str
    position: Vec3
    triggers: tuple[Body, ...]
    """Its own and its children's. Without any, only the game's scripts know how near a player must come."""
    bounds: Floats
    """(2, 3): the least and greatest corners of a box round its triggers, or else round itself."""
    can_fall: bool

    def meets(self, boxes: Floats) -> bool:
        """`boxes` is (n, 2, 3), like `bounds`. The physics that sets triggers off in play decides for them here."""
        boxes = boxes[((boxes[:, 0] <= self.bounds[1]) & (boxes[:, 1] >= self.bounds[0])).all(axis=1)]
        if not (len(boxes) and self.triggers):
            return bool(len(boxes))
        physics = built_in_physics()
        for trigger in self.triggers:
            physics.add_body(trigger)
        shapes = (Shape("box", vec3(high - low), vec3((low + high) / 2)) for low, high in boxes)
        physics.add_body(Body("kinematic", tuple(shapes)))
        return bool(physics.step(TICK_SECONDS).contacts)


def read_goal(runtime: Runtime, row: int, shapes: BodyShapes) -> Goal:
    entities, bodies = runtime.entities, runtime.simulation.bodies

    def body_of(row: int, settings: BodySettings) -> Body:
        pose = tuple(entities.poses[row].tolist())
        shape = shapes.shape_of(settings, entities.visuals.model_of(row), pose[7:])
        return Body("trigger", (shape,), pose[:7], reports=True)

    family = (bodies.get(entities.ids.item(each)) for each in entities.family(row))
    triggers = tuple(body_of(each.row, each.settings) for each in family if each and each.settings.kind == "trigger")
    own = bodies.get(entities.ids.item(row))
    parts = triggers or [body_of(row, own.settings if own else _UNIT_BOX)]
    corners = np.concatenate([*map(_corners, parts)])
    return Goal(
        runtime.entity_at(row).name or "",
        vec3(entities.poses[row, :3]),
        triggers,
        np.array([corners.min(axis=0), corners.max(axis=0)]),
        bool(own and own.settings.kind in ("dynamic", "character")),
    )


def has_obstacles(runtime: Runtime) -> bool:
    """Whether anything but a goal has a body that a player can neither pass nor push."""
    entities, goals = runtime.entities, runtime.entities.tags.rows.get("goal", {})
    bodies = (runtime.simulation.bodies.get(entities.ids.item(row)) for row in entities.rows() if row not in goals)
    return any(body and body.settings.kind in ("static", "kinematic") for body in bodies)


def _corners(body: Body) -> Floats:
    [shape] = body.shapes
    corners: Floats = np.column_stack(turned(body.pose[3:], [*(_CORNERS * shape.size + shape.centre).T]))
    return corners + body.pose[:3]
