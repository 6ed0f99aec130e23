"""One ray against the city, the entities and the agents alike."""

import math
import weakref
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.city.model import CityModel
from glowtown.city.rays import trace_ray
from glowtown.core.arrays import Float3, Floats
from glowtown.core.poses import POSITION, ROTATION, SCALE, inverse, turned
from glowtown.core.quat import Quat
from glowtown.mesh.model import Model
from glowtown.mesh.pose import bounds_of
from glowtown.sim.bodies.bodies import Bodies
from glowtown.sim.cameras import Cameras
from glowtown.sim.horde.hordes import Hordes
from glowtown.sim.intersections import meet_ball, meet_box
from glowtown.world.entities import Entities
from glowtown.world.events import CITY


class _Bounds(NamedTuple):
    box: Floats
    radius: float
    """Of a ball round the box, centred on the model's origin."""

    @staticmethod
    def of(box: Floats) -> "_Bounds":
        return _Bounds(box, math.hypot(*np.abs(box).max(axis=0)))


_PLACEHOLDER = _Bounds.of(np.array([(-0.5, 0, -0.5), (0.5, 1, 0.5)]))
_SPHERE = "shape:sphere"


@dataclass(frozen=True)
class RayHit:
    distance: float
    normal: Float3
    object_id: int
    wall: int = -1
    agent: int = 0


class Rays:
    """An entity with a body is hit on that. Any other that is drawn is hit on the box round its model."""

    def __init__(self, city: CityModel, entities: Entities, bodies: Bodies, hordes: Hordes, cameras: Cameras) -> None:
        self._city = city
        self._entities = entities
        self._bodies = bodies
        self._hordes = hordes
        self._cameras = cameras
        self._bounds = weakref.WeakKeyDictionary[Model, _Bounds]()

    def cast(
        self,
        origin: Float3,
        direction: Float3,
        reach: float,
        ignore: Collection[int] = (),
        through_windows: bool = True,
    ) -> RayHit | None:
        """`direction` is of unit length. `ignore` holds ids. What a camera carries would spoil its player's aim."""
        if carried := self._cameras.carried_rows():
            ignore = {*ignore, *self._entities.ids[carried].tolist()}
        nearest = None
        city = self._city
        if city.surface.size and (
            traced := trace_ray(city, origin, direction, reach, things=True, through_windows=through_windows)
        ):
            nearest = RayHit(traced.distance, traced.normal, CITY, traced.wall)
        if body := self._bodies.cast_ray(origin, direction, nearest.distance if nearest else reach, ignore):
            nearest = RayHit(body[1], body[2], body[0])
        nearest = self._cast_at_models(origin, direction, nearest.distance if nearest else reach, ignore) or nearest
        if agent := self._hordes.cast_ray(origin, direction, nearest.distance if nearest else reach):
            nearest = RayHit(agent[1], agent[2], CITY, agent=agent[0])
        return nearest

    def _cast_at_models(
        self, origin: Float3, direction: Float3, reach: float, ignore: Collection[int]
    ) -> RayHit | None:
        nearest = None
        for asset, row in self._passed_near(origin, direction, reach):
            object_id = self._entities.ids.item(row)
            pose = self._entities.poses[row].tolist()
            if object_id in ignore or self._bodies.get(object_id) or not all(pose[SCALE]):
                continue
            if self._entities.get(row, "look").billboard:  # it faces whoever aims at it
                pose[ROTATION] = Quat.from_euler(*_pitch_and_yaw_against(direction))
            back = inverse(pose[ROTATION])
            scale = np.array(pose[SCALE])
            offset = [start - at for start, at in zip(origin, pose[POSITION], strict=True)]
            start, way = turned(back, offset) / scale, turned(back, direction) / scale
            is_ball = asset.request.key == _SPHERE
            met = meet_ball(start, way) if is_ball else meet_box(start, way, self._bounds_of(asset).box)
            if met and met[0] <= reach:
                reach = met[0]
                normal = met[1] / scale
                nearest = RayHit(reach, turned(pose[ROTATION], (normal / math.hypot(*normal)).tolist()), object_id)
        return nearest

    def _passed_near(self, origin: Float3, direction: Float3, reach: float) -> list[tuple[Asset, int]]:
        """The model and row of each entity that is drawn, if the ray meets a ball round it."""
        if not (groups := self._entities.groups()):
            return []
        assets = [cast(Asset, group.model) for group in groups]
        rows = np.concatenate([group.rows for group in groups])
        owners = np.arange(len(groups)).repeat([len(group.rows) for group in groups])
        poses = self._entities.poses.take(rows, axis=0).T
        radius = np.abs(poses[7:]).max(axis=0)
        radius *= np.array([self._bounds_of(asset).radius for asset in assets]).take(owners)
        x, y, z = poses[0] - origin[0], poses[1] - origin[1], poses[2] - origin[2]
        along = x * direction[0] + y * direction[1] + z * direction[2]
        missed_by = x * x + y * y + z * z - along * along
        near = ((missed_by <= radius * radius) & (along > -radius) & (along < reach + radius)).nonzero()[0]
        return [(assets[owners.item(place)], rows.item(place)) for place in near.tolist()]

    def _bounds_of(self, asset: Asset) -> _Bounds:
        """A model that is loading is waited for, so that no hit depends on the machine's speed."""
        if asset.state == "pending" and (box := asset.early_bounds) is not None:
            return _Bounds.of(box)
        if not (imported := asset.loaded()):
            return _PLACEHOLDER
        if not (bounds := self._bounds.get(model := imported.model)):
            bounds = self._bounds[model] = _Bounds.of(bounds_of(model))
        return bounds


def _pitch_and_yaw_against(direction: Float3) -> tuple[float, float]:
    """In degrees: those that turn +Z to face back along a ray."""
    x, y, z = direction
    return math.degrees(math.atan2(y, math.hypot(x, z))), math.degrees(math.atan2(-x, -z))
