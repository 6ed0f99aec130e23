"""Draws scorch marks: a ragged, dark fan on the ground for each."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.variety import fraction
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.render.instances import Instances
from glowtown.render.passes import Pass

POINT: Layout = (("float", 3),)
_SPOKES = 22


class ScorchPainter:
    def __init__(self, device: Device) -> None:
        self._fans = Instances(device, _fan())
        self._marks: object = None
        self._draws: list[Draw] = []

    def draws(self, drawing: Pass) -> list[Draw]:
        """They darken what has been drawn, so they come after the ground."""
        marks = drawing.snapshot.scorches
        if not marks or drawing.name != "main":
            return []
        if marks is not self._marks:
            self._marks = marks
            pipeline = drawing.pipelines.get("scorch", (), POINT, POINT, depth_write=False, blend=True)
            self._draws = self._fans.draws(drawing.name, np.array(marks, np.float32), pipeline)
        return self._draws


def _fan() -> Floats:
    """Triangles, each point of which is an x, a z and an opacity. A dark core is ringed by streaks that fade."""
    spoke = np.arange(_SPOKES)
    sway, core, streak = fraction("scorch", 0, spoke, np.arange(3)[:, None])
    angle = (spoke + 0.6 * sway) * (2 * np.pi / _SPOKES)

    def ring(radius: Floats, opacity: float) -> Floats:
        return np.stack([radius * np.sin(angle), radius * np.cos(angle), np.full(_SPOKES, opacity)], axis=1)

    middle = ring(0 * core, 0.86)
    inner = ring(np.where(spoke % 2, 0.34, 0.42) + 0.12 * core, 0.68)
    outer = ring(np.where(spoke % 2, 0.56, 0.76) + 0.24 * streak, 0.0)
    next_inner, next_outer = np.roll(inner, -1, axis=0), np.roll(outer, -1, axis=0)
    corners = middle, inner, next_inner, inner, outer, next_outer, inner, next_outer, next_inner
    return np.stack(corners, axis=1).reshape(-1, 3).astype(np.float32)
