"""Draws some models alone, with no city or sky: for the selection's outline, and for thumbnails."""

import math
from dataclasses import replace

import numpy as np

from glowtown.core.arrays import Bytes, Floats
from glowtown.editor.viewport.camera import EditorCamera, Size
from glowtown.editor.viewport.drawing.overlays import Overlays
from glowtown.editor.viewport.placeable import Placeable
from glowtown.editor.viewport.sketch import Sketch
from glowtown.editor.viewport.thumbnails import SIDE_PIXELS
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.gpu.device import Device, Draw, TargetId, TextureId
from glowtown.mesh.pose import box_of
from glowtown.render.blending import BlendOrder
from glowtown.render.camera.frustum import Frustums
from glowtown.render.camera.view import Lens, View
from glowtown.render.frame_block import BLOCK_BYTES, FrameValues
from glowtown.render.models.batches import ModelBatches
from glowtown.render.models.entities import EntityPainter
from glowtown.render.passes import Pass
from glowtown.render.pipelines import Pipelines
from glowtown.render.post_process import Targets
from glowtown.render.props import Props
from glowtown.render.renderer import Renderer
from glowtown.world.snapshot import Snapshot
from glowtown.world.weather import Weather

_BACKDROP = 0.17, 0.19, 0.23, 1.0
_THUMBNAIL_WEATHER = Weather(15.5, 0.0)
_THUMBNAIL_LENS = Lens(0.2, 0.2)


class Previews:
    def __init__(self, context: ToolContext, device: Device, pipelines: Pipelines, renderer: Renderer) -> None:
        self._context = context
        self._device = device
        self._pipelines = pipelines
        self._models = renderer.models
        self._targets = Targets(device)
        self._overlays = Overlays(device, pipelines)
        self._entities = EntityPainter(renderer.models, renderer.materials)
        self._blend_order = BlendOrder(self._device)
        self._batches = ModelBatches(device)
        self._props = Props(device)
        self._uniforms = device.create_buffer("uniforms", BLOCK_BYTES)

    def selection_depth(self, snapshot: Snapshot, view: View) -> TextureId:
        """Less than 1 wherever a selected model is, even behind something."""
        chosen = np.zeros(len(self._context.scene.owners), bool)
        chosen[self._context.chosen()[1]] = True
        groups = [group.part(among) for group in snapshot.entities if len(among := np.flatnonzero(chosen[group.rows]))]
        target = self._targets.get("selection", self._context.size, "scene")
        self._draw(target, self._context.size, replace(snapshot, entities=tuple(groups)), view, ("DEPTH",), [])
        return self._device.textures_of(target)[1]

    def thumbnail(self, placeable: Placeable, snapshot: Snapshot) -> Bytes | None:
        """None until its models are on the GPU. It is twice as large as it will be shown, to smooth its edges."""
        sent = [asset.imported and self._models.get(asset.imported.model) for asset in placeable.assets]
        if not all(sent):
            return None
        # Brought to one size, so that the haze doesn't swallow a large one.
        box = box_of(placeable.corners(self._context))
        size = (2 * SIDE_PIXELS, 2 * SIDE_PIXELS)
        camera = EditorCamera(_THUMBNAIL_LENS)
        shrink = 1 / max(float(np.ptp(box, axis=0).max()), 1e-12)
        factors: Floats = np.array([shrink] * 3 + [1] * 4 + [shrink] * 3)
        groups = tuple(replace(group, poses=group.poses * factors) for group in placeable.parts)
        camera.yaw = math.radians(-148)
        camera.pitch = math.radians(-24)
        camera.frame(box * shrink, size, 1.05)
        backdrop = Sketch(self._context.projector)
        backdrop.fill(np.array([[(0, 0), (2, 0), (0, 2)]]) * size[0], _BACKDROP)
        target = self._targets.get("thumbnail", size, "plain")
        alone = replace(snapshot, entities=groups, weather=_THUMBNAIL_WEATHER)
        self._draw(target, size, alone, camera.view().fitted(size), (), self._overlays.sketch(backdrop, 0, 0))
        return self._device.read_pixels(target)

    def _draw(
        self, target: TargetId, size: Size, snapshot: Snapshot, view: View, defines: tuple[str, ...], behind: list[Draw]
    ) -> None:
        planes = 0.15, 6000 + 10 * abs(view.eye[1])
        matrix = view.matrix(*planes)
        drawing = Pass.main(snapshot, view, matrix, size[1], defines, self._pipelines, Frustums())
        placeholders = self._entities.paint(drawing, self._batches)
        solid, see_through = self._batches.take_draws(drawing)
        solid += self._props.draws(drawing, [], placeholders, []) if placeholders else []
        values = FrameValues(snapshot, self._context.document.level(), view, planes, np.empty((0, 7)), None, False)
        self._device.write_buffer(self._uniforms, values.block(view, matrix, size))
        self._device.begin_pass(target, size, self._uniforms, {})
        for draw in (*behind, *solid, *self._blend_order.draws(see_through, drawing)):
            self._device.draw(draw)
