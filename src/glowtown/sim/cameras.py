"""Each player's camera in one play of a level: where it stands, clear of walls, and the entities that it carries.

Players are given by row. Where a row may be None, that means everyone.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from glowtown.city.interior.pieces import InnerPiece
from glowtown.city.model import WALL_METRES, CityModel
from glowtown.city.rays import trace_ray
from glowtown.core.arrays import Float3, float3
from glowtown.core.poses import IDENTITY, POSITION, Pose, to_world
from glowtown.sim.solids import Solids
from glowtown.world.actions import Actions
from glowtown.world.camera import Angles, CameraInput, CameraRig, CameraSettings, angles_of, camera_pose
from glowtown.world.visuals import blended
from glowtown.world.world import EYE_METRES, World

_CLEARANCE_METRES = 0.25  # the corners of the near plane are about this far from the eye
_LEAST_SHARE = 0.3
"""Of the way to a wall, for a subject that is closer to it than the clearance."""
_UNTOUCHED = CameraInput()


@dataclass(frozen=True)
class _Shown:
    """The viewer's camera as one tick left it."""

    rig: CameraRig
    attached: Mapping[int, Pose]


class Cameras:
    def __init__(self, city: CityModel, world: World) -> None:
        self._city = city
        self._world = world
        self._entities = world.entities
        self._solids = Solids(world.entities)
        self.own: dict[int, CameraSettings] = {}
        """For those whose settings aren't everyone's, which are the world's."""
        self.inputs: dict[int, CameraInput] = {}
        self.offsets: dict[int | None, Angles | None] = {}
        """That of None is for whoever has none of their own."""
        self.entity_ids: dict[int, int] = {}
        """The entities that stand for cameras, so that others can be their children."""
        self.viewers_attached: Callable[[], Mapping[int, Pose]] = lambda: self.attached(world.viewer)
        """On a client, they come from the server instead."""
        self.forget_last_tick()

    def settings(self, row: int | None) -> CameraSettings:
        return self._world.camera if row is None else self.own.get(row, self._world.camera)

    def rig(self, row: int) -> CameraRig:
        """With no subject, so it gives only the mode, the direction and the lens."""
        offset = self.offsets.get(row, self.offsets.get(None))
        return CameraRig(self.settings(row), self.inputs.get(row, _UNTOUCHED), offset)

    def rig_on_subject(self, row: int) -> CameraRig:
        rig = self.rig(row)
        players = self._world.players
        if (subject := self._entities.row_of(rig.settings.subject or 0)) is None:
            position = players.position[rig.settings.player_among(len(players), row)]
        else:
            position = self._entities.poses[subject, POSITION]
        return replace(rig, subject=float3(position), head_metres=self._head_metres(rig.settings))

    def eye(self, row: int) -> Float3:
        rig = self.rig_on_subject(row)
        return rig.eye(self.clear_metres(rig))

    def clear_metres(self, rig: CameraRig) -> float:
        """How far back the eye can stand. Where the city doesn't stop it, buildings are cut away instead."""
        distance = rig.distance
        if not distance or not (rig.is_near or rig.mode == "orbit"):
            return distance
        x, y, z = rig.direction
        back = -x, -y, -z
        # A wall that the ray grazes may be too close to the eye, though they meet far behind it.
        reach = distance / _LEAST_SHARE + _CLEARANCE_METRES
        hits = []
        if met := self._solids.cast(rig.pivot, back, reach, self._rows_to_pass(rig.settings)):
            hits.append((*met, _CLEARANCE_METRES))
        is_in_city = rig.is_near and rig.mode == "orbit" and self._city.surface.size
        if is_in_city and (traced := trace_ray(self._city, rig.pivot, back, reach)):
            is_outer = traced.wall >= 0 and not InnerPiece.numbered(traced.wall)
            is_indoors = is_outer and self._is_indoors(rig.eye(traced.distance - WALL_METRES / 2))
            hits.append((traced.distance, traced.normal, _CLEARANCE_METRES + WALL_METRES * is_indoors))
        for metres, (i, j, k), clearance in hits:
            squareness = max(abs(i * x + j * y + k * z), 1e-6)
            distance = min(distance, max(metres - clearance / squareness, metres * _LEAST_SHARE))
        return distance

    # What changes them

    def take_input(self, row: int, actions: Actions) -> None:
        """A bot has no camera of its own to turn, so in first person it looks where it aims."""
        if actions.camera:
            self.inputs[row] = actions.camera
        elif actions.aim and (rig := self.rig(row)).mode == "first_person":
            self.inputs[row] = rig.input_facing(*angles_of(actions.aim))

    def change(self, row: int | None, **changes: Any) -> None:
        if row is None:
            self._world.camera = replace(self._world.camera, **changes)
        for each in self.own if row is None else [row]:
            self.own[each] = replace(self.settings(each), **changes)
        self.move_entities()

    def turn_to(self, row: int | None, angles: Angles) -> None:
        """For first person and orbit."""
        if row is None:
            self.offsets[None] = CameraRig(self._world.camera).offset_facing(*angles)
        for each in range(len(self._world.players)) if row is None else [row]:
            self.offsets[each] = self.rig(each).offset_facing(*angles)
        self.move_entities()

    def forget(self, row: int) -> int | None:
        """For a new player in an old seat. Returns the id of any entity that stood for its camera."""
        for table in (self.own, self.inputs, self.offsets):
            table.pop(row, None)
        return self.entity_ids.pop(row, None)

    # The entities that they carry

    def entity_row(self, row: int) -> int:
        """The row of the entity that stands for a player's camera. It is made on first use."""
        if (entity_row := self._entities.row_of(self.entity_ids.get(row, 0))) is None:
            entity_row = self._entities.add()
            self.entity_ids[row] = self._entities.ids.item(entity_row)
        self._move_entity(row, entity_row)
        return entity_row

    def move_entities(self) -> None:
        for row, entity_row in self._entity_rows().items():
            self._move_entity(row, entity_row)

    def carried_rows(self) -> list[int]:
        """Those of all the entities that go with any camera."""
        if not self.entity_ids:
            return []
        return [each for entity_row in self._entity_rows().values() for each in self._entities.family(entity_row)]

    def attached(self, row: int) -> dict[int, Pose]:
        """By id: the pose, in its camera's axes, of each entity that goes with a player's camera."""
        entities = self._entities
        if (top := entities.row_of(self.entity_ids.get(row, 0))) is None:
            return {}
        poses = {top: IDENTITY}
        for child in entities.family(top)[1:]:
            parent = poses[entities.parents[child]]
            origin = to_world(parent, entities.bones[child]) if child in entities.bones else parent
            poses[child] = to_world(origin, entities.local_pose(child))
        return {entities.ids.item(each): pose for each, pose in poses.items()}

    # Drawing

    def forget_last_tick(self) -> None:
        self._before = _Shown(self.rig(self._world.viewer), self.viewers_attached())

    def rig_between(self, blend: float) -> CameraRig:
        """The viewer's, from 0 (a tick ago) to 1 (now). The subject's position is left to the snapshot."""
        before = self._before.rig
        now = self.rig(self._world.viewer)
        now = replace(now, head_metres=self._head_metres(now.settings))
        if blend == 1 or before.mode != now.mode:
            return now
        yaw, pitch = _angles_between((before.given.yaw, before.given.pitch), (now.given.yaw, now.given.pitch), blend)
        return replace(
            now,
            settings=_settings_between(before.settings, now.settings, blend),
            given=replace(now.given, yaw=yaw, pitch=pitch),
            offset=_angles_between(before.offset, now.offset, blend) if before.offset and now.offset else now.offset,
        )

    def attached_between(self, blend: float) -> dict[int, Pose]:
        """As `attached`, but the viewer's, by row, and part of the way from a tick ago."""
        now = {key: pose for key, pose in self.viewers_attached().items() if self._entities.row_of(key) is not None}
        if not now:
            return {}
        before = np.array([self._before.attached.get(key, pose) for key, pose in now.items()])
        poses = blended(before, np.array([*now.values()]), blend).tolist()
        return {self._entities.row_of(key) or 0: pose for key, pose in zip(now, poses, strict=True)}

    def _entity_rows(self) -> dict[int, int]:
        rows = {row: self._entities.row_of(entity_id) for row, entity_id in self.entity_ids.items()}
        return {row: entity_row for row, entity_row in rows.items() if entity_row is not None}

    def _move_entity(self, row: int, entity_row: int) -> None:
        """A camera that watches what it carries stays where it is, or it would fly away."""
        subject = self._entities.row_of(self.settings(row).subject or 0)
        if subject is None or entity_row not in (subject, *self._entities.ancestors(subject)):
            self._entities.place(entity_row, slice(None), camera_pose(self.eye(row), self.rig(row).direction))

    def _is_indoors(self, point: Float3) -> bool:
        """A ray meets a wall at its outer face, which from indoors is the far one."""
        x, y, z = point
        cell = self._city.level.cell_metres
        return self._city.floor_at(int(x // cell), int(z // cell), self._city.level.storey_at(y)) >= 0

    def _head_metres(self, settings: CameraSettings) -> float:
        subject = self._entities.row_of(settings.subject or 0)
        # Measuring waits for the subject's model, so it is left out where nothing would use it.
        if subject is None or settings.mode in ("follow", "placed"):
            return EYE_METRES
        return self._solids.head_metres(subject)

    def _rows_to_pass(self, settings: CameraSettings) -> set[int]:
        """What the cameras carry, and the subject with its children."""
        subject = self._entities.row_of(settings.subject or 0)
        told = map(self._entities.row_of, self.viewers_attached())
        family = () if subject is None else self._entities.family(subject)
        return {*self.carried_rows(), *family, *(row for row in told if row is not None)}


def _settings_between(before: CameraSettings, now: CameraSettings, blend: float) -> CameraSettings:
    if before is now:
        return now

    def degrees(old: float, new: float) -> float:
        return new + (old - new) * (1 - blend)

    changes: dict[str, Any] = {"degrees": degrees(before.degrees, now.degrees)}
    if before.chosen_degrees and now.chosen_degrees:
        changes["chosen_degrees"] = degrees(before.chosen_degrees, now.chosen_degrees)
    if before.held_eye and now.held_eye:
        changes["held_eye"] = _point_between(before.held_eye, now.held_eye, blend)
    eye = _point_between(before.eye, now.eye, blend)
    target = _point_between(before.target, now.target, blend)
    if eye != target:
        changes |= {"eye": eye, "target": target}
    return replace(now, **changes)


def _point_between(before: Float3, now: Float3, blend: float) -> Float3:
    poses = np.zeros((2, 1, 10))
    poses[:, 0, POSITION] = before, now
    return float3(blended(poses[0], poses[1], blend)[0, POSITION])


def _angles_between(before: Angles, now: Angles, blend: float) -> Angles:
    """The short way round."""
    yaw = now[0] + math.remainder(before[0] - now[0], math.tau) * (1 - blend)
    return yaw, now[1] + (before[1] - now[1]) * (1 - blend)
