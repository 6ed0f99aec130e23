"""The `Frame` uniform block of common.glsl, and the choice of the few point lights that fit in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glowtown.core.arrays import Float3, Floats
from glowtown.level.level import Level
from glowtown.render.camera.view import View, visible_boxes
from glowtown.render.daylight import daylight
from glowtown.render.materials import GpuTexture
from glowtown.render.shadows import SunView
from glowtown.world.snapshot import Snapshot

MOST_LIGHTS = 16

FRAME = np.dtype([
    ("world_to_clip", "f4", (4, 4)),
    ("eye", "3f4"),           ("colour_by_type", "f4"),
    ("view_right", "3f4"),    ("haze_start", "f4"),
    ("view_up", "3f4"),       ("haze_per_metre", "f4"),
    ("view_forward", "3f4"),  ("light_count", "f4"),
    ("picture_size", "2f4"),  ("has_ground", "f4"), ("seconds", "f4"),
    ("to_sun", "3f4"),        ("night", "f4"),
    ("sun_light", "3f4"),     ("ui_scale", "f4"),
    ("sky_light", "3f4"),     ("cell_metres", "f4"),
    ("ground_light", "3f4"),  ("floor_metres", "f4"),
    ("zenith", "3f4"),        ("near_plane", "f4"),
    ("horizon", "3f4"),       ("far_plane", "f4"),
    ("metres_to_map", "2f4"), ("shadow_texel_metres", "f4"), ("sky_fog", "f4"),
    ("world_to_sun", "f4", (4, 4)),
    ("lights", "f4", (MOST_LIGHTS, 8)),
])  # fmt: skip
"""Each line is a whole number of std140's 16-byte rows. Matrices are stored column by column."""
BLOCK_BYTES = FRAME.itemsize
_THICKEST_FOG_METRES = 28.0


def lights_in_view(lights: Floats, focus: Float3, matrix: Floats) -> Floats:
    """Of (n, 7) lights, as a snapshot has them, those whose reach comes nearest to `focus`."""
    if not len(lights):
        return lights
    position = lights[:, :3]
    reach = lights[:, 3:4]
    lights = lights[visible_boxes(matrix, np.stack([position - reach, position + reach], axis=1))]
    gap = np.sqrt(((lights[:, :3] - focus) ** 2).sum(axis=1)) - lights[:, 3]
    return lights[np.argsort(gap, kind="stable")[:MOST_LIGHTS]]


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
    panorama: GpuTexture | None = None

    def block(self, view: View, matrix: Floats, size: tuple[int, int]) -> Floats:
        block = self._shared.copy()
        frame = block.view(FRAME)
        right, up, forward = view.directions
        frame["world_to_clip"] = matrix.T
        frame["eye"] = view.eye
        frame["view_right"] = [part * view.lens.across for part in right]
        frame["view_up"] = [part * view.lens.up for part in up]
        frame["view_forward"] = forward
        frame["picture_size"] = size
        return block

    @cached_property
    def _shared(self) -> Floats:
        """With zeros where each pass has its own values."""
        level = self.level
        light = daylight(self.snapshot.weather)
        frame = np.zeros(1, FRAME)
        frame["colour_by_type"] = self.colour_by_type
        frame["seconds"] = self.snapshot.seconds
        frame["near_plane"], frame["far_plane"] = self.planes
        # Haze thins with height, or a view from the air would be all white. It starts beyond the camera's subject.
        altitude = max(self.view.eye[1], 0.0)
        fog = self.snapshot.weather.fog
        frame["haze_start"] = (20 - 20 * fog) + (1.3 - 0.3 * fog) * altitude
        frame["haze_per_metre"] = 1 / (800 + 7 * altitude) + fog * fog / (_THICKEST_FOG_METRES + altitude / 3)
        frame["sky_fog"] = min(1.6 * fog, 1)
        frame["has_ground"] = bool(level.paint.size)
        frame["cell_metres"] = level.cell_metres
        frame["floor_metres"] = level.floor_metres
        frame["metres_to_map"] = [1 / (max(cells, 1) * level.cell_metres) for cells in level.paint.shape[::-1]]
        frame["to_sun"] = light.to_light
        frame["night"] = light.night
        frame["sun_light"], frame["sky_light"], frame["ground_light"], frame["zenith"], frame["horizon"] = light.colours
        if self.panorama:  # for the haze, and for what water reflects
            frame["zenith"] = self.panorama.colour_at(0.15)
            frame["horizon"] = self.panorama.colour_at(0.48)
        frame["light_count"] = len(self.lights)
        frame["lights"][0, : len(self.lights), :7] = self.lights
        if self.sun:
            frame["world_to_sun"] = self.sun.matrix.T
            frame["shadow_texel_metres"] = self.sun.texel_metres
        return frame.view(np.float32)


def flat_block(size: tuple[int, int], scale: float) -> Floats:
    """The block of a pass that draws only in pixels."""
    frame = np.zeros(1, FRAME)
    frame["picture_size"] = size
    frame["ui_scale"] = scale
    return frame.view(np.float32)
