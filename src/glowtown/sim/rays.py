"""One ray against the city, the entities and the agents alike."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.city.model import CityModel
from glowtown.city.rays import trace_ray
from glowtown.core.arrays import Float3
from glowtown.core.poses import ROTATION, SCALE, inverse, turned
from glowtown.core.quat import Quat
from glowtown.sim.bodies.bodies import Bodies
from glowtown.sim.cameras import Cameras
from glowtown.sim.entity_index import EntityIndex
from glowtown.sim.horde.hordes import Hordes
from glowtown.sim.intersections import meet_ball, meet_box
from glowtown.world.entities import Entities
from glowtown.world.events import CITY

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

    def __init__(
        self, city: CityModel, entities: Entities, index: EntityIndex, bodies: Bodies, hordes: Hordes, cameras: Cameras
    ) -> None:
        self._city = city
        self._entities = entities
        self._index = index
        self._bodies = bodies
        self._hordes = hordes
        self._cameras = cameras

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
        nearest: dict[int, RayHit] = {}

        def meet(row: int) -> float:
            nonlocal reach
            object_id = self._entities.ids.item(row)
            if object_id in ignore or self._bodies.get(object_id):
                return reach
            if (met := self._meet_model(row, origin, direction)) and met[0] <= reach:
                if met[0] < reach:
                    nearest.clear()
                reach = met[0]
                nearest[row] = RayHit(*met, object_id)
            return reach

        self._index.along(origin, direction, reach, meet)
        if len(nearest) > 1:
            return nearest[self._last_drawn([*nearest])]
        return nearest.popitem()[1] if nearest else None

    def _meet_model(self, row: int, origin: Float3, direction: Float3) -> tuple[float, Float3] | None:
        entities = self._entities
        pose = entities.poses[row].tolist()
        if not all(scale := pose[SCALE]):
            return None
        rotation = pose[ROTATION]
        if entities.get(row, "look").billboard:  # it faces whoever aims at it
            rotation = Quat.from_euler(*_pitch_and_yaw_against(direction))
        back = inverse(rotation)
        start = _divided(turned(back, (origin[0] - pose[0], origin[1] - pose[1], origin[2] - pose[2])), scale)
        way = _divided(turned(back, direction), scale)
        asset = cast(Asset, entities.visuals.model_of(row))
        met = meet_ball(start, way) if asset.request.key == _SPHERE else meet_box(start, way, self._index.box_of(asset))
        if not met:
            return None
        normal = _divided(met[1], scale)
        return met[0], turned(rotation, _divided(normal, [math.hypot(*normal)] * 3))

    def _last_drawn(self, rows: list[int]) -> int:
        """It settles a tie, so that no hit depends on the order in which the index has filed them."""
        drawn = np.concatenate([group.rows for group in self._entities.groups()])
        return int(drawn[np.isin(drawn, rows)][-1])


def _divided(vector: Float3, by: Sequence[float]) -> Float3:
    return vector[0] / by[0], vector[1] / by[1], vector[2] / by[2]


def _pitch_and_yaw_against(direction: Float3) -> tuple[float, float]:
    """In degrees: those that turn +Z to face back along a ray."""
    x, y, z = direction
    return math.degrees(math.atan2(y, math.hypot(x, z))), math.degrees(math.atan2(-x, -z))
