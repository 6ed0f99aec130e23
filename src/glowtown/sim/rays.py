"""One ray against the city, the entities and the agents alike."""

import math
import weakref
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.city.model import CityModel
from glowtown.city.rays import trace_ray
from glowtown.core.arrays import Floats, Vec3
from glowtown.core.poses import POSITION, ROTATION, SCALE, inverse, turned
from glowtown.mesh.model import Model
from glowtown.mesh.pose import bounds_of
from glowtown.sim.bodies import Bodies
from glowtown.sim.horde import Hordes
from glowtown.world.entities import Entities
from glowtown.world.happenings import CITY
from glowtown.world.visuals import Group

_PLACEHOLDER = np.array([(-0.5, 0, -0.5), (0.5, 1, 0.5)])
_SPHERE = "shape:sphere"


@dataclass(frozen=True)
class RayHit:
    distance: float
    normal: Vec3
    party: int
    wall: int = -1
    agent: int = 0


class Rays:
    """An entity with a body is hit on that. Any other that is drawn is hit on the box round its model."""

    def __init__(self, city: CityModel, entities: Entities, bodies: Bodies, hordes: Hordes) -> None:
        self._city, self._entities, self._bodies, self._hordes = city, entities, bodies, hordes
        self._bounds = weakref.WeakKeyDictionary[Model, Floats]()

    def cast(self, origin: Vec3, direction: Vec3, reach: float, ignore: Collection[int] = ()) -> RayHit | None:
        """`direction` is of unit length. `ignore` holds ids."""
        nearest = None
        if self._city.surface.size and (traced := trace_ray(self._city, origin, direction, reach)):
            nearest = RayHit(traced.distance, traced.normal, CITY, traced.wall)
        if body := self._bodies.cast_ray(origin, direction, nearest.distance if nearest else reach, ignore):
            nearest = RayHit(body[1], body[2], body[0])
        for group in self._entities.groups():
            nearest = self._cast_at(group, origin, direction, nearest.distance if nearest else reach, ignore) or nearest
        if agent := self._hordes.harm.cast_ray(origin, direction, nearest.distance if nearest else reach):
            nearest = RayHit(agent[1], agent[2], CITY, agent=agent[0])
        return nearest

    def _cast_at(
        self, group: Group, origin: Vec3, direction: Vec3, reach: float, ignore: Collection[int]
    ) -> RayHit | None:
        assert isinstance(group.model, Asset)
        box, poses = self._box_of(group.model), group.poses
        offset = poses[:, POSITION] - origin
        along = (offset * direction).sum(axis=1)
        radius = np.maximum(np.maximum(poses[:, 7], poses[:, 8]), poses[:, 9]) * math.hypot(*np.abs(box).max(axis=0))
        missed_by = (offset * offset).sum(axis=1) - along * along
        nearest = None
        for place in np.flatnonzero((missed_by <= radius * radius) & (along > -radius) & (along < reach + radius)):
            party, pose = self._entities.ids.item(group.rows[place]), poses[place].tolist()
            if party in ignore or self._bodies.get(party) or not all(pose[SCALE]):
                continue
            back, scale = inverse(pose[ROTATION]), np.array(pose[SCALE])
            start, way = turned(back, (-offset[place]).tolist()) / scale, turned(back, direction) / scale
            met = _meet_ball(start, way) if group.model.request.key == _SPHERE else _meet_box(start, way, box)
            if met and met[0] <= reach:
                reach, normal = met[0], met[1] / scale
                nearest = RayHit(reach, turned(pose[ROTATION], (normal / math.hypot(*normal)).tolist()), party)
        return nearest

    def _box_of(self, asset: Asset) -> Floats:
        if not asset.imported:
            return _PLACEHOLDER
        if (model := asset.imported.model) not in self._bounds:
            self._bounds[model] = bounds_of(model)
        return self._bounds[model]


def _meet_box(start: Floats, way: Floats, box: Floats) -> tuple[float, Floats] | None:
    """The distance and the normal. A ray that starts inside meets nothing."""
    crossings = (box - start) / np.where(way == 0, 1e-30, way)
    enters, leaves = crossings.min(axis=0), crossings.max(axis=0)
    axis = int(enters.argmax())
    return (float(enters[axis]), -np.sign(way) * np.eye(3)[axis]) if 0 <= enters[axis] <= leaves.min() else None


def _meet_ball(start: Floats, way: Floats) -> tuple[float, Floats] | None:
    a, b, c = float((way * way).sum()), float((start * way).sum()), float((start * start).sum()) - 0.25
    if c < 0 or b > 0 or b * b < a * c:
        return None
    distance = (-b - math.sqrt(b * b - a * c)) / a
    return distance, start + way * distance
