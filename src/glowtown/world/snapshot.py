"""A copy of the world for drawing, at a moment that may lie between two ticks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from glowtown.core.arrays import Float3, Floats, float3
from glowtown.core.poses import POSITION, Pose, to_world
from glowtown.world.camera import CameraRig, CameraSettings, camera_pose
from glowtown.world.crowd import CrowdView
from glowtown.world.falls import Fall
from glowtown.world.particles import Burst
from glowtown.world.ponds import Basin
from glowtown.world.scorches import Scorch
from glowtown.world.visuals import Group, blended
from glowtown.world.weather import Weather
from glowtown.world.world import TICK_SECONDS, Players, Shot, World

_INSIDE_METRES = 0.5
"""An eye this close to its subject's would see only the inside of a head."""
_VANISHED = 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0
"""A rotation, and a scale of nothing."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    seconds: float
    players: Players
    speeds: Floats
    """Of each player's walk, which leaves out whatever carries them."""
    velocities: Floats
    shots: tuple[Shot, ...]
    entities: tuple[Group, ...]
    lights: Floats
    """(n, 7): position, reach and linear colour."""
    rig: CameraRig
    """The viewer's camera."""
    weather: Weather
    falls: tuple[Fall, ...]
    bursts: tuple[tuple[int, int, Burst], ...]
    crowds: tuple[CrowdView, ...] = ()
    """One for each horde that has any agents."""
    ponds: tuple[Basin, ...] = ()
    scorches: tuple[Scorch, ...] = ()
    attached: Mapping[int, Pose] = field(default_factory=dict)
    """By row: the entities that go with the viewer's camera, and their poses in its axes."""
    light_rows: tuple[int, ...] = ()
    subject_row: int | None = None
    """That of the entity which the camera watches."""

    @property
    def camera(self) -> CameraSettings:
        return self.rig.settings

    @property
    def watched(self) -> Float3:
        """Where the camera's subject is."""
        return self.rig.subject

    def seen_from(self, eye: Float3, direction: Float3) -> "Snapshot":
        """For the viewer's own camera, which turns between ticks: what it carries is put in front of it."""
        camera = camera_pose(eye, direction)
        poses = {row: to_world(camera, pose) for row, pose in self.attached.items()}
        lights = self.lights.copy()
        for place, row in enumerate(self.light_rows if poses else ()):
            if row in poses:
                lights[place, :3] = poses[row][POSITION]
        x, y, z = self.watched
        is_inside = math.dist(eye, (x, y + self.rig.head_metres, z)) < _INSIDE_METRES
        if is_inside and self.subject_row is not None and self.camera.mode != "placed":
            poses[self.subject_row] = x, y, z, *_VANISHED
        if not poses:
            return self
        return replace(self, entities=tuple(_with_poses(group, poses) for group in self.entities), lights=lights)


def take_snapshot(
    world: World,
    before: Players,
    rig: CameraRig,
    seconds: float,
    blend: float = 1.0,
    crowds: tuple[CrowdView, ...] = (),
    attached: Mapping[int, Pose] | None = None,
) -> Snapshot:
    """`before` is as it was a tick ago, and `rig` is blended already. `blend` runs from 0 (then) to 1 (now)."""
    camera = rig.settings
    now = world.players
    entities = world.entities
    between = now.copy()
    between.position[:] = before.position + (now.position - before.position) * blend
    between.walked[:] = before.walked + (now.walked - before.walked) * blend

    def positions(rows: list[int]) -> Floats:
        return blended(entities.before[rows], entities.poses[rows], blend)[:, :3]

    lights = np.zeros((len(entities.lights), 7))
    if entities.lights:
        lights[:, :3] = positions(list(entities.lights))
        lights[:, 3:] = list(entities.lights.values())
    subject = entities.row_of(camera.subject or 0)
    player = camera.player_among(len(now), world.viewer)
    watched = float3(between.position[player] if subject is None else positions([subject])[0])
    return Snapshot(
        seconds,
        between,
        (now.walked - before.walked) / TICK_SECONDS,
        (now.position - before.position) / TICK_SECONDS,
        tuple(world.shots),
        tuple(entities.drawn(blend)),
        lights,
        replace(rig, subject=watched),
        world.weather,
        tuple(world.falls),
        tuple(world.bursts),
        crowds=crowds,
        attached=attached or {},
        ponds=world.ponds,
        scorches=world.scorches,
        light_rows=tuple(entities.lights),
        subject_row=subject,
    )


def _with_poses(group: Group, poses: Mapping[int, Pose]) -> Group:
    places = np.flatnonzero(np.isin(group.rows, [*poses]))
    if not len(places):
        return group
    changed = group.poses.copy()
    changed[places] = [poses[row] for row in group.rows[places].tolist()]
    return replace(group, poses=changed)
