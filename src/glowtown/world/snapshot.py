"""A copy of the world for drawing, at a moment that may lie between two ticks."""

from dataclasses import dataclass, replace

import numpy as np

from glowtown.core.arrays import Float3, Floats, float3
from glowtown.world.camera import CameraSettings
from glowtown.world.crowd import CrowdView
from glowtown.world.falls import Fall
from glowtown.world.particles import Burst
from glowtown.world.ponds import Basin
from glowtown.world.visuals import Group, blended
from glowtown.world.weather import Weather
from glowtown.world.world import TICK_SECONDS, Players, Shot, World


@dataclass(frozen=True, eq=False)
class Snapshot:
    seconds: float
    players: Players
    speeds: Floats
    shots: tuple[Shot, ...]
    entities: tuple[Group, ...]
    lights: Floats
    """(n, 7): position, reach and linear colour."""
    camera: CameraSettings
    watched: Float3
    """Where the camera's subject is."""
    weather: Weather
    falls: tuple[Fall, ...]
    bursts: tuple[tuple[int, int, Burst], ...]
    crowds: tuple[CrowdView, ...] = ()
    """One for each horde that has any agents."""
    ponds: tuple[Basin, ...] = ()


def take_snapshot(world: World, before: Players, camera: CameraSettings, blend: float = 1.0) -> Snapshot:
    """`before` and `camera` are as they were a tick ago. `blend` runs from 0 (then) to 1 (now)."""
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
    subject = entities.row_of(world.camera.subject or 0)
    player = world.camera.player_among(len(now), world.viewer)
    return Snapshot(
        (world.tick - 1 + blend) * TICK_SECONDS,
        between,
        (now.walked - before.walked) / TICK_SECONDS,
        tuple(world.shots),
        tuple(entities.drawn(blend)),
        lights,
        _camera_between(camera, world.camera, blend),
        float3(between.position[player] if subject is None else positions([subject])[0]),
        world.weather,
        tuple(world.falls),
        tuple(world.bursts),
        ponds=world.ponds,
    )


def _camera_between(before: CameraSettings, now: CameraSettings, blend: float) -> CameraSettings:
    if before is now or not before.mode == now.mode == "placed":
        return now
    poses = np.zeros((2, 2, 10))
    poses[..., :3] = (before.eye, before.target), (now.eye, now.target)
    eye, target = map(float3, blended(poses[0], poses[1], blend)[:, :3])
    return now if eye == target else replace(now, eye=eye, target=target)
