"""The draws of editor.glsl."""

from typing import Any

import numpy as np

from glowtown.editor.viewport.sketch import Sketch
from glowtown.gpu.device import Device, Draw, GrowingBuffer, Layout, PipelineId, upload
from glowtown.render.instances import UNIT_SQUARE, Instances
from glowtown.render.passes import Pass
from glowtown.render.pipelines import Pipelines

Rectangle = tuple[int, int, int, int]
"""Left, top, width and height, in pixels."""
_CORNER: Layout = (("float", 2),)
_FOUR: Layout = (("float", 4),)


class Overlays:
    def __init__(self, device: Device, pipelines: Pipelines) -> None:
        self._pipelines = pipelines
        self._square = upload(device, "vertices", UNIT_SQUARE)
        self._squares = Instances(device, UNIT_SQUARE)
        self._triangles = GrowingBuffer(device)

    def grid(self, drawing: Pass) -> list[Draw]:
        return [Draw(self._pipeline("GRID", _CORNER, (), depth_test="nearer"), self._square, len(UNIT_SQUARE))]

    def sheet(self, kind: str, where: Rectangle) -> list[Draw]:
        """COPY or OUTLINE."""
        return self._squares.draws(kind, np.array([where]), self._pipeline(kind, _CORNER, _FOUR))

    def sketch(self, sketch: Sketch, left: int, top: int) -> list[Draw]:
        lines = sketch.line_rows()
        corners = sketch.triangle_rows()
        lines[:, :4] += left, top, left, top
        corners[:, :2] += left, top
        filled = Draw(self._pipeline("TRIANGLES", _CORNER + _FOUR, ()), self._triangles.set(corners), len(corners))
        pipeline = self._pipeline("LINES", _CORNER, (*_FOUR, ("float", 1), *_FOUR))
        return [filled] * bool(len(corners)) + self._squares.draws("LINES", lines, pipeline)

    def _pipeline(self, kind: str, vertex: Layout, instance: Layout, depth_test: str = "always") -> PipelineId:
        state: dict[str, Any] = {
            "depth_test": depth_test,
            "depth_write": False,
            "cull_back_faces": False,
            "blend": kind != "COPY",
        }
        return self._pipelines.get("editor", (kind,), vertex, instance, **state)
