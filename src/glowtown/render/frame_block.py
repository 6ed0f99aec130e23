"""The `Frame` block of common.glsl."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.level.level import Level
from glowtown.render.camera.view import View
from glowtown.render.daylight import daylight
from glowtown.render.lights import MOST_LIGHTS
from glowtown.render.shadows import SunView
from glowtown.world.snapshot import Snapshot

BLOCK_BYTES = 16 * (20 + 2 * MOST_LIGHTS)
_THICKEST_FOG_METRES = 28.0


@dataclass(frozen=True, eq=False)
class FrameValues:
    """What all of a frame's passes share."""

    snapshot: Snapshot
    level: Level
    view: View
    planes: tuple[float, float]
    """Near and far."""
    lights: Floats
    sun: SunView | None
    colour_by_type: bool

    def block(self, view: View, matrix: Floats, size: tuple[int, int]) -> Floats:
        block, (right, up, forward), lens = self._shared.copy(), view.directions, view.lens
        block[:4] = matrix.T
        block[4:8, :3] = view.eye, [part * lens.across for part in right], [part * lens.up for part in up], forward
        block[8, :2] = size
        return block

    @cached_property
    def _shared(self) -> Floats:
        """With zeros where each pass has its own values."""
        weather, level, light = self.snapshot.weather, self.level, daylight(self.snapshot.weather)
        # Haze thins with height, or a view from the air would be all white. It starts beyond the camera's subject.
        altitude, fog = max(self.view.eye[1], 0.0), weather.fog
        haze_start = (20 - 20 * fog) + (1.3 - 0.3 * fog) * altitude
        haze_per_metre = 1 / (800 + 7 * altitude) + fog * fog / (_THICKEST_FOG_METRES + altitude / 3)
        depth, width = (max(cells, 1) * level.cell_metres for cells in level.paint.shape)
        block = np.zeros((BLOCK_BYTES // 16, 4), np.float32)
        block[4:9, 3] = self.colour_by_type, haze_start, haze_per_metre, len(self.lights), self.snapshot.seconds
        block[8, 2] = bool(level.paint.size)
        block[9, :3], block[10:15, :3] = light.to_light, light.colours
        block[9:15, 3] = light.night, 0, level.cell_metres, level.floor_metres, *self.planes
        block[15] = 1 / width, 1 / depth, self.sun.texel_metres if self.sun else 0, min(1.6 * fog, 1)
        block[16:20] = self.sun.matrix.T if self.sun else 0
        block[20:].reshape(-1, 8)[: len(self.lights), :7] = self.lights
        return block
