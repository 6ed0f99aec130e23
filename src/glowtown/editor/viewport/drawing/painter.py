"""Draws the 3D view into a picture of its own, only when that would change, and puts it on the screen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from glowtown.city.generate import generate_city
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.editor.viewport.drawing.live_city import LiveCity
from glowtown.editor.viewport.drawing.overlays import Overlays, Rectangle
from glowtown.editor.viewport.drawing.previews import Previews
from glowtown.editor.viewport.sketch import SELECTED, Sketch
from glowtown.editor.viewport.viewport import Viewport
from glowtown.fonts.library import Fonts
from glowtown.gpu.device import Device, Draw, TargetId, TextureId
from glowtown.gpu.scoped import ResourceScope
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Level
from glowtown.mesh.pose import box_of
from glowtown.render.frame_block import BLOCK_BYTES, flat_block
from glowtown.render.materials import ArtSource
from glowtown.render.overlay import Hud
from glowtown.render.pipelines import Pipelines
from glowtown.render.post_process import Targets
from glowtown.render.quality import Quality
from glowtown.render.renderer import Renderer, Scene
from glowtown.world.snapshot import Snapshot

T = TypeVar("T")
_OUTLINE_PIXELS = 4
_FRAMES_TO_SHARPEN = 10


class ViewPainter:
    def __init__(
        self, viewport: Viewport, device: Device, jobs: JobRunner, quality: Quality, pipelines: Pipelines | None = None
    ) -> None:
        self._viewport = viewport
        self._context = viewport.context
        self._resources = ResourceScope(device)
        self._device = device = self._resources.device
        self.quality = quality
        """For another, close this painter and make a new one."""
        self._jobs = _CountedJobs(jobs)
        nothing = generate_city(Level(np.zeros((0, 0), np.uint8), DEFAULT_LEGEND))
        art = ArtSource(self._context.document.mount, lambda message: self._context.notify(message, "warning"))
        self._renderer = Renderer(device, nothing, self._jobs, quality, art=art, pipelines=pipelines)
        self.city = LiveCity(self._context, self._renderer, device, jobs)
        self._targets = Targets(device)
        own_pipelines = Pipelines(device)
        self._overlays = Overlays(device, own_pipelines)
        self._previews = Previews(self._context, device, own_pipelines, self._renderer)
        self._uniforms = device.create_buffer("uniforms", BLOCK_BYTES)
        self._drawn_for: object = None
        self._outlined_for: object = None
        self._picture: TargetId | None = None
        self._outline: tuple[TextureId, Rectangle] | None = None
        self._boxed: Floats = np.empty((0, 2, 3))
        self._sketch: Sketch | None = None
        self._sketched: tuple[bytes, bytes] = b"", b""
        self._is_changing = True
        self._frames_until_sharp = 0
        self.has_just_drawn = False
        """Whether the last update found the scene changed, and drew it."""

    @property
    def busy(self) -> bool:
        is_unsettled = self._is_changing or self._frames_until_sharp > 0
        return is_unsettled or bool(self._jobs.running) or self.city.busy or self._viewport.thumbnails.busy

    def update(self, scale: float = 1) -> bool:
        """Returns whether `show` would look any different. The scene is drawn at `scale` until it comes to rest."""
        self.has_just_drawn = False
        context = self._context
        renderer = self._renderer
        context.catch_up()
        self.city.update()
        self._follow_fonts()
        finished = self._jobs.count_finished()
        snapshot = context.scene.snapshot()
        renderer.update(snapshot)
        if not (renderer.ready and context.shown_city):
            return False
        for path, placeable in self._viewport.thumbnails.due():
            if (pixels := self._previews.thumbnail(placeable, snapshot)) is not None:
                self._viewport.thumbnails.put(path, pixels)

        sent = renderer.models.bytes_sent, renderer.glyphs.revision, renderer.materials.revision
        placing = context.projector, context.scene.revision, sent, finished
        drawn_for = (
            placing,
            renderer.meshes,
            renderer.meshes.floors_rebuilt,
            renderer.painters.dressing.chunks,
            len(context.shown_city.changes),
            context.floor_slice(),
        )
        outlined_for = (placing, context.selection.objects)
        self._sketch = self._viewport.sketch()
        if outlined_for != self._outlined_for:
            self._draw_outline(snapshot)
        self._sketch.boxes(self._boxed, SELECTED)
        sketched = self._sketch.line_rows().tobytes(), self._sketch.triangle_rows().tobytes()
        self._is_changing = (drawn_for, outlined_for, sketched) != (self._drawn_for, self._outlined_for, self._sketched)
        self.has_just_drawn = drawn_for != self._drawn_for
        if self.has_just_drawn:
            self._draw_scene(snapshot, scale)
            self._frames_until_sharp = _FRAMES_TO_SHARPEN if scale < 1 else 0
        elif self._frames_until_sharp:
            self._frames_until_sharp -= 1
            if not self._frames_until_sharp:
                self._draw_scene(snapshot, 1)
                self._is_changing = True
        self._drawn_for = drawn_for
        self._outlined_for = outlined_for
        self._sketched = sketched
        return self._is_changing

    def show(
        self,
        target: TargetId | None,
        size: tuple[int, int],
        where: Rectangle,
        interface: Sequence[Draw] = (),
        game: TargetId | None = None,
    ) -> None:
        """`game` is a picture to show instead of the view."""
        textures = {}
        draws = []
        if picture := game or self._picture:
            textures["scene"] = self._device.textures_of(picture)[0]
            draws += self._overlays.sheet("COPY", where)
        if self._outline and not game:
            textures["scene_depth"], (left, top, width, height) = self._outline
            around = _scissor((where[0] + left, where[1] + top, width, height), size)
            draws += [replace(draw, scissor=around) for draw in self._overlays.sheet("OUTLINE", where)]
        if self._sketch and not game:
            sketched = self._overlays.sketch(self._sketch, *where[:2])
            draws += [replace(draw, scissor=_scissor(where, size)) for draw in sketched]
        self._device.write_buffer(self._uniforms, flat_block(size, self._context.scale))
        self._device.begin_pass(target, size, self._uniforms, textures)
        for draw in (*draws, *interface):
            self._device.draw(draw)

    def close(self) -> None:
        """Frees all that it holds on the GPU."""
        self._resources.close()
        self._context.shown_city = None

    def _follow_fonts(self) -> None:
        context = self._context
        glyphs = self._renderer.glyphs
        if glyphs.fonts.settings is not (settings := context.document.game.ui):
            glyphs.use(Fonts(settings, context.document.mount, lambda message: context.notify(message, "warning")))

    def _draw_scene(self, snapshot: Snapshot, scale: float) -> None:
        self._picture = self._targets.get("view", self._context.size, "scene")
        credit = self._context.document.game.credit
        sliced = self._context.floor_slice()
        hud = Hud(credit=credit) if credit else None
        scene = Scene(sliced.of(snapshot), self._context.camera.view(), hud, cut=sliced.cut, rooms=sliced.rooms)
        scene = scene if self._context.city().surface.size else replace(scene, guides=self._overlays.grid)
        self._renderer.draw(scene, self._picture, self._context.size, scale)

    def _draw_outline(self, snapshot: Snapshot) -> None:
        scene = self._context.scene
        projector = self._context.projector
        rows = self._context.chosen()[1]
        corners = scene.corners(rows[scene.drawn[rows]])
        self._outline = None
        self._boxed = self._boxed[:0]
        if not projector.ahead(corners).any():
            return
        if scene.triangles[rows].sum() > self._renderer.quality.kit_triangles:  # too many to draw twice
            self._boxed = box_of(corners)[None]
            return
        # Finding edges costs five reads a pixel, so it keeps to where they can be.
        pixels = projector.pixels(corners) if projector.ahead(corners).all() else np.array([(0, 0), projector.size])
        margin = np.array([[-1], [1]]) * _OUTLINE_PIXELS * projector.scale
        spread = np.array([pixels.min(axis=0), pixels.max(axis=0)]) + margin
        left, top, right, bottom = spread.clip(0, projector.size).astype(int).ravel().tolist()
        if left < right and top < bottom:
            depth = self._previews.selection_depth(snapshot, projector.view)
            self._outline = depth, (left, top, right - left, bottom - top)


class _CountedJobs:
    """Any job that the renderer starts may change the picture when it ends."""

    def __init__(self, jobs: JobRunner) -> None:
        self._jobs = jobs
        self._finished = 0
        self.running: list[Pending[Any]] = []

    def count_finished(self) -> int:
        running = [job for job in self.running if not job.done()]
        self._finished = self._finished + len(self.running) - len(running)
        self.running = running
        return self._finished

    def submit(self, job: Job[T]) -> Pending[T]:
        self.running.append(pending := self._jobs.submit(job))
        return pending

    def advance(self, seconds: float) -> None:
        self._jobs.advance(seconds)

    def close(self) -> None:
        """The jobs are their owner's to drop."""


def _scissor(where: Rectangle, size: tuple[int, int]) -> Rectangle:
    left, top, width, height = where
    return left, size[1] - top - height, width, height
