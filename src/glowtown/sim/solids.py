"""The entities that a camera can't pass through, and the size of the one that it watches.

They are found from the bodies' settings, and not from the physics back end. A co-op client has no back end, and a query
in each frame could change what one does next, so that a replay would differ.
"""

import math
import weakref
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Float3, Floats, float3
from glowtown.core.poses import POSITION, ROTATION, SCALE, inverse, turned
from glowtown.level.components import BodySettings
from glowtown.physics.interface import Shape
from glowtown.sim.bodies.shapes import BodyShapes
from glowtown.sim.intersections import UNIT_BOX, Triangles, meet_ball, meet_box
from glowtown.world.entities import Entities

_EYE_SHARE = 0.9
"""Of a figure's height."""
_SMALLEST_LOOSE_RADIUS = 1.0  # or the view would jump for each bit of debris that flew by
_UNIT = 1.0, 1.0, 1.0
_ROUND_THE_MODEL = BodySettings()


class Solids:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._body_shapes = BodyShapes()
        self._revision = 0
        self._radii: Floats = np.zeros(0)
        """By row, before scale: how far a solid body reaches from its entity. It is 0 for the rest."""
        self._shapes: dict[int, tuple[Shape, Triangles | None]] = {}
        """By row, before scale, for those that a ray has come near."""
        self._sources: dict[int, tuple[BodySettings, object, object]] = {}
        """By row: the settings, the model and its contents that each was measured from."""
        self._measured = weakref.WeakKeyDictionary[Asset, object]()
        """What each model held, since it may be replaced."""

    def head_metres(self, row: int) -> float:
        """How far an entity's eyes are above its position. With no body or model, they are at it."""
        body = self._entities.get(row, "body")
        body = body if body and body.kind != "trigger" else None
        if not body and self._entities.visuals.model_of(row) is None:
            return 0.0
        box = self._box_of(row, body or _ROUND_THE_MODEL)
        scale = self._entities.poses.item(row, SCALE.start + 1)
        return box.centre[1] * scale + box.size[1] * (_EYE_SHARE - 0.5) * abs(scale)

    def cast(
        self, origin: Float3, direction: Float3, reach: float, ignore: Collection[int]
    ) -> tuple[float, Float3] | None:
        """The distance and normal of the first solid along a unit `direction`. `ignore` holds rows."""
        self._catch_up()
        rows = np.flatnonzero(self._radii)
        poses = self._entities.poses.take(rows, axis=0).T
        radius = np.abs(poses[SCALE]).max(axis=0, initial=0) * self._radii[rows]
        x, y, z = poses[0] - origin[0], poses[1] - origin[1], poses[2] - origin[2]
        along = (x * direction[0] + y * direction[1] + z * direction[2]).clip(0, reach)
        x, y, z = x - along * direction[0], y - along * direction[1], z - along * direction[2]
        nearest = None
        for place in np.flatnonzero(x * x + y * y + z * z <= radius * radius).tolist():
            row = rows.item(place)
            is_debris = self._entities.get(row, "body").kind == "dynamic" and radius[place] < _SMALLEST_LOOSE_RADIUS
            if row not in ignore and not is_debris and (met := self._meet(row, origin, direction, reach)):
                nearest = met
                reach = met[0]
        return nearest

    def _meet(self, row: int, origin: Float3, direction: Float3, reach: float) -> tuple[float, Float3] | None:
        pose = self._entities.poses[row].tolist()
        shape, triangles = self._shape_of(row)
        scale = np.array([part or 1e-6 for part in pose[SCALE]])
        back = inverse(pose[ROTATION])
        offset = [start - at for start, at in zip(origin, pose[POSITION], strict=True)]
        start = turned(back, offset) / scale - shape.centre
        if triangles:
            met = triangles.meet(start, turned(back, direction) / scale, reach)
        else:
            start /= shape.size
            scale *= shape.size
            way = turned(back, direction) / scale
            ray = float3(start), float3(way)
            met = meet_ball(*ray) if shape.kind == "sphere" else meet_box(*ray, UNIT_BOX)
        if not met or met[0] > reach:
            return None
        x, y, z = float3(met[1] / scale)
        length = math.sqrt(x * x + y * y + z * z)
        return met[0], turned(pose[ROTATION], (x / length, y / length, z / length))

    def _shape_of(self, row: int) -> tuple[Shape, Triangles | None]:
        if row not in self._shapes:
            body = self._entities.get(row, "body")
            body = replace(body, kind="static", shape="mesh" if body.shape == "convex" else body.shape)
            shape = self._body_shapes.shape_of(body, self._entities.visuals.model_of(row), _UNIT)
            is_mesh = shape.points is not None and shape.triangles is not None
            self._shapes[row] = shape, Triangles(np.asarray(shape.points)[shape.triangles]) if is_mesh else None
        return self._shapes[row]

    def _box_of(self, row: int, body: BodySettings) -> Shape:
        box = BodySettings("static", "box", body.size, body.offset)
        return self._body_shapes.shape_of(box, self._entities.visuals.model_of(row), _UNIT)

    def _catch_up(self) -> None:
        entities = self._entities
        if len(self._radii) < len(entities.ids):
            self._radii = np.pad(self._radii, (0, len(entities.ids) - len(self._radii)))
        changed = np.flatnonzero(entities.revisions > self._revision).tolist()
        self._revision = entities.revision
        if replaced := {asset for asset, held in self._measured.items() if asset.imported is not held}:
            changed += [row for row in np.flatnonzero(self._radii).tolist() if self._model_of(row) in replaced]
            self._measured.update({asset: asset.imported for asset in replaced})
        for row in changed:
            self._measure(row)

    def _measure(self, row: int) -> None:
        """A mesh is slow to lay out, so it is kept through a change of colour."""
        body = self._entities.get(row, "body") if self._entities.ids[row] else None
        if not body or body.kind in ("character", "trigger"):
            self._radii[row] = 0
            self._sources.pop(row, None)
            self._shapes.pop(row, None)
            return
        box = self._box_of(row, body)
        self._radii[row] = math.hypot(*box.size) / 2 + math.hypot(*box.centre)
        contents = None
        if isinstance(model := self._model_of(row), Asset):
            contents = self._measured[model] = model.imported
        old_body, old_model, old_contents = self._sources.get(row, (None, None, None))
        if not (body == old_body and model is old_model and contents is old_contents):
            self._sources[row] = body, model, contents
            self._shapes.pop(row, None)

    def _model_of(self, row: int) -> object:
        return self._entities.visuals.model_of(row)
