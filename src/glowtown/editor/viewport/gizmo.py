"""The handles of the move, rotate and scale tools: where they are in the picture, and which is under the cursor."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.editor.viewport.projector import Pixel, Projector
from glowtown.editor.viewport.sketch import SHADE, WHITE, Rgba, Sketch, faded, looped

ARM_PIXELS = 84
_REACH_PIXELS = 9
_AXIS_COLOURS: tuple[Rgba, ...] = ((0.96, 0.26, 0.3, 1.0), (0.45, 0.86, 0.22, 1.0), (0.22, 0.52, 1.0, 1.0))
_HOT: Rgba = (1.0, 0.92, 0.3, 1.0)
_PLANE = np.array([(0.28, 0.28), (0.52, 0.28), (0.52, 0.52), (0.28, 0.52)])
_TURNS = np.linspace(0, 2 * np.pi, 56, endpoint=False)


class Handle(NamedTuple):
    kind: Literal["axis", "plane", "ring", "middle"]
    axis: int = 1
    """For a plane or a ring, the one that is square to it."""


@dataclass(frozen=True, eq=False)
class Gizmo:
    tool: str
    origin: Floats
    axes: Floats
    """(3, 3), one to a row."""
    projector: Projector

    def shapes(self) -> dict[Handle, Floats]:
        """Each handle's segments, (n, 2, 2). Those seen end on or edge on are left out, since they can't be aimed."""
        projector, origin = self.projector, self.origin
        if not projector.ahead(origin):
            return {}
        arms = self.axes * (ARM_PIXELS * projector.scale * projector.metres_per_pixel(origin))
        sight = (origin - projector.eye) / np.linalg.norm(origin - projector.eye)
        facing, shapes = self.axes @ sight, {}
        for axis in range(3):
            others = [(axis + 1) % 3, (axis + 2) % 3]
            if self.tool == "rotate":
                ring = looped(np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1) @ arms[others])
                is_near = ring.mean(axis=1) @ sight < np.linalg.norm(arms[0]) * 0.3
                shapes[Handle("ring", axis)] = origin + (ring if axis == 1 else ring[is_near])
                continue
            if self.tool == "move" and abs(facing[axis]) > 0.2:
                shapes[Handle("plane", axis)] = looped(origin + _PLANE @ arms[others])
            if abs(facing[axis]) < 0.97:
                shapes[Handle("axis", axis)] = origin + np.array([[[0.16], [1]]]) * arms[axis]
        if self.tool != "rotate":
            shapes[Handle("middle")] = np.array([[origin, origin]])
        return {handle: projector.pixels(ends) for handle, ends in shapes.items()}

    def handle_at(self, pixel: Pixel) -> Handle | None:
        reach = _REACH_PIXELS * self.projector.scale
        gaps = {
            handle: _gap(pixel, ends) - reach * (handle.kind == "middle") / 2 for handle, ends in self.shapes().items()
        }
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        return nearest if nearest and gaps[nearest] <= reach else None

    def draw(self, sketch: Sketch, hot: Handle | None) -> None:
        for handle, ends in self.shapes().items():
            colour = _HOT if handle == hot else WHITE if handle.kind == "middle" else _AXIS_COLOURS[handle.axis]
            if handle.kind == "plane":
                sketch.polygon(ends[:, 0], faded(colour, 0.45), colour)
                continue
            width = 10 if handle.kind == "middle" else 3
            sketch.lines(ends, faded(SHADE, 0.35), width + 2)
            sketch.lines(ends, colour, width)
            if handle.kind == "axis":
                self._draw_tip(sketch, ends[0], colour)

    def _draw_tip(self, sketch: Sketch, ends: Floats, colour: Rgba) -> None:
        x, y = (ends[1] - ends[0]) * self.projector.scale / max(float(np.linalg.norm(ends[1] - ends[0])), 1e-9)
        outline = [(8, 0), (-8, 6), (-8, -6)] if self.tool == "move" else [(5, 5), (-5, 5), (-5, -5), (5, -5)]
        sketch.polygon(ends[1] + np.array(outline) @ [(x, y), (-y, x)], colour, colour, 3.5)


def _gap(pixel: Pixel, ends: Floats) -> float:
    start, along = ends[:, 0], ends[:, 1] - ends[:, 0]
    share = ((pixel - start) * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-9)
    return float(np.linalg.norm(start + along * share.clip(0, 1)[:, None] - pixel, axis=1).min(initial=np.inf))
