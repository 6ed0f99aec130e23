"""Draws the floors that are on their way down."""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.fragments import Fragments, mesh_fragments
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.gpu.device import BufferId, Device, Draw, Layout, TextureId, upload
from glowtown.render.city.chunk_buffer import CITY_VERTEX
from glowtown.render.passes import Pass
from glowtown.world.falls import Fall
from glowtown.world.snapshot import Snapshot

VERTEX: Layout = (*CITY_VERTEX, ("float", 3))
MOTION: Layout = (("float", 4),) * 3
_MOTION_BYTES = 48
_MOST_FALLS_SHOWN = 24


@dataclass(frozen=True)
class _Falling:
    vertices: BufferId
    quads: int
    motion: BufferId


class FallingFloors:
    def __init__(self, device: Device, city: CityModel) -> None:
        self._device = device
        self._city = city
        self._falling: dict[Fall, _Falling] = {}

    @property
    def most_quads(self) -> int:
        """Of any one draw."""
        return max((each.quads for each in self._falling.values()), default=0)

    def update(self, snapshot: Snapshot, looks: CityModel) -> None:
        for fall in self._falling.keys() - snapshot.falls:
            landed = self._falling.pop(fall)
            self._device.destroy(landed.vertices)
            self._device.destroy(landed.motion)
        nearest = sorted(snapshot.falls, key=lambda fall: math.dist(fall.base, snapshot.watched))
        for fall in nearest[:_MOST_FALLS_SHOWN]:
            if fall not in self._falling:
                fragments = mesh_fragments(looks, np.arange(fall.floor, fall.floor + fall.count))
                vertices = upload(self._device, "vertices", _interleaved(fragments))
                motion = self._device.create_buffer("vertices", _MOTION_BYTES)
                self._falling[fall] = _Falling(vertices, len(fragments.quads), motion)
        for fall, falling in self._falling.items():
            self._device.write_buffer(falling.motion, _motion(self._city, fall, snapshot.seconds))

    def draws(self, drawing: Pass, indices: BufferId, tiles: TextureId, defines: tuple[str, ...]) -> list[Draw]:
        if not self._falling:
            return []
        pipeline = drawing.pipeline("city", VERTEX, MOTION, "FALLING", "CRACKS", *defines)
        return [
            Draw(pipeline, each.vertices, 6 * each.quads, indices, each.motion, textures=(tiles,))
            for each in self._falling.values()
        ]


def ride_down(snapshot: Snapshot, floor: Ints, places: Floats) -> tuple[Floats, Bools]:
    """Where things that falling floors carry are now, and whether each has yet to sink into what those stood on."""
    seconds = snapshot.seconds
    falls = sorted(snapshot.falls, key=lambda fall: fall.floor)
    motions = np.array([(f.floor, f.count, *f.base, f.drop_at(seconds), *f.lean_at(seconds)) for f in falls])
    motion = motions[motions[:, 0].searchsorted(floor, "right") - 1]
    above = floor - motion[:, 0]
    base = motion[:, 2:5]
    drop = motion[:, 5]
    lean = motion[:, 6:]
    arm = places - base
    arm[:, 1] -= drop
    # As in falling.glsl, the lean is a turn about the base.
    angle = np.sqrt((lean * lean).sum(axis=1)) + 1e-9
    way = lean / angle[:, None]
    ahead = (way * arm[:, ::2]).sum(axis=1)
    places = base + arm
    places[:, ::2] += way * (ahead * (np.cos(angle) - 1) + arm[:, 1] * np.sin(angle))[:, None]
    places[:, 1] = base[:, 1] + arm[:, 1] * np.cos(angle) - ahead * np.sin(angle)
    return places, (above >= 0) & (above < motion[:, 1]) & (arm[:, 1] > 0)


def _interleaved(fragments: Fragments) -> Floats:
    vertices = fragments.quads.view(np.float32).reshape(len(fragments.quads), 4, -1)
    return np.concatenate([vertices, np.repeat(fragments.middles[:, None], 4, axis=1)], axis=2)


def _motion(city: CityModel, fall: Fall, seconds: float) -> Floats:
    """It shudders, and then leans toward its weak side as it sinks."""
    shake = 0.07 * np.sin(np.array([53, 41]) * seconds)
    half_lot = np.array(city.floors.area(fall.floor)[2:]) * city.level.cell_metres / 2
    pose = *fall.base, fall.drop_at(seconds), *fall.lean_at(seconds), *shake
    return np.array([*pose, *half_lot, fall.share_at(seconds), fall.metres], np.float32)
