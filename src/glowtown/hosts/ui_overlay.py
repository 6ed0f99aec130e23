"""Puts a game's interface on the screen: gives it its share of the input, and turns its triangles into draws."""

import functools
import math
from collections.abc import Callable, Iterable

import numpy as np

from glowtown.core.buttons import KeyboardLayout
from glowtown.gpu.device import Device, Draw, GrowingBuffer, Texture, TextureId
from glowtown.hosts.events import DisplayScale, Event
from glowtown.hosts.ui_input import UiRouter
from glowtown.render.overlay import UI_VERTEX
from glowtown.render.pipelines import ON_TOP, Pipelines
from glowtown.runtime.hud_context import HudContext
from glowtown.runtime.ui_frames import UiFrames
from glowtown.ui.backend import VERTEX_BYTES, Box, UiImage, UiInput, UiOutput

# The screen's shorter side stays within this many units, so that one layout suits a phone and a television.
_FEWEST_UNITS = 400
_MOST_UNITS = 1080
_FRAMES_TO_SETTLE = 4
_KEEP_IMAGE_FRAMES = 120


class UiOverlay:
    def __init__(self, ui: UiFrames, device: Device) -> None:
        self._ui = ui
        self._router = UiRouter()
        self._display_scale = 1.0
        self._last_frame: float | None = None
        self.use_device(device)

    def use_device(self, device: Device, pipelines: Pipelines | None = None) -> None:
        self._painter = _Painter(device, pipelines or Pipelines(device))

    @property
    def wants_pointer(self) -> bool:
        """Whether there is something to click on."""
        return bool(self._router.shown.areas)

    def offer_jump_button(self, is_wanted: bool) -> bool:
        """Returns whether it is to be shown. A game that has touch buttons of its own lays them all out itself."""
        self._router.touch_controls.has_jump_button = is_wanted and not self._router.shown.touch_buttons
        return self._router.touch_controls.has_jump_button

    def take(self, events: Iterable[Event], fingers_aim: bool = False, fingers_walk: bool = True) -> list[Event]:
        """Returns what the game should still see. Every event comes through here, even with the UI left out."""
        left: list[Event] = []
        self._router.touch_controls.aims = fingers_aim
        self._router.touch_controls.walks = fingers_walk
        for event in self._router.route(events):
            if isinstance(event, DisplayScale):
                self._display_scale = event.factor
                continue
            if isinstance(event, KeyboardLayout):
                self._ui.keyboard = self._router.keyboard = event
            left.append(event)
        return left

    def frame(
        self, now: float, size: tuple[int, int], run: Callable[[], None], hud_context: HudContext | None = None
    ) -> list[Draw]:
        """`run` calls every `on_ui`. The draws go last in a pass of `size` pixels."""
        self._ui.hud_context = hud_context
        seconds = 0.0 if self._last_frame is None else max(now - self._last_frame, 0.0)
        self._last_frame = now
        scale = min(max(self._display_scale, min(size) / _MOST_UNITS), min(size) / _FEWEST_UNITS)
        scale = max(scale, 0.25)  # smaller text would have no pixels
        units = self._router.size = size[0] / scale, size[1] / scale
        self._router.shown = self._ui.show(UiInput(seconds, units, scale, self._router.take_queue()), run)
        return self._painter.draws(self._router.shown, scale, size)

    def still(
        self,
        size: tuple[int, int],
        run: Callable[[], None],
        display_scale: float = 1,
        hud_context: HudContext | None = None,
    ) -> list[Draw]:
        """For a picture. Panels take a few frames to find their size, so `run` is called several times."""
        self._display_scale = display_scale
        return [self.frame(0, size, run, hud_context) for _ in range(_FRAMES_TO_SETTLE)][-1]


class _Painter:
    def __init__(self, device: Device, pipelines: Pipelines) -> None:
        self._device = device
        self._pipelines = pipelines
        self._vertices = GrowingBuffer(device, "vertices")
        self._indices = GrowingBuffer(device, "indices")
        self._textures: dict[UiImage, tuple[TextureId, int]] = {}
        """Each with the number of the last frame that used it."""
        self._frames = 0

    def draws(self, output: UiOutput, scale: float, size: tuple[int, int]) -> list[Draw]:
        self._frames += 1
        for image, (texture, used) in list(self._textures.items()):
            if used + (_KEEP_IMAGE_FRAMES if image.mipmaps else 1) < self._frames:
                self._device.destroy(texture)
                del self._textures[image]
        if not output.batches:
            return []
        pipeline = self._pipelines.get("ui", (), UI_VERTEX, (), **ON_TOP)
        corners = np.frombuffer(output.vertices, np.float32).reshape(-1, VERTEX_BYTES // 4)
        if scale != 1:
            corners = corners.copy()
            corners[:, 0] *= scale
            corners[:, 1] *= scale
        vertices = self._vertices.write(corners)
        indices = self._indices.write(np.frombuffer(output.indices, np.uint8))
        textures = {image: (self._texture(image),) for image in {batch.image for batch in output.batches}}
        return [
            Draw(pipeline, vertices, batch.count, indices, None, 1, textures[batch.image], batch.first, scissor)
            for batch in output.batches
            if (scissor := _scissor(batch.clip, scale, size))
        ]

    def _texture(self, image: UiImage) -> TextureId:
        if image in self._textures:
            texture = self._textures[image][0]
        else:
            size = image.width, image.height, 1
            texture = self._device.create_texture(Texture(size, "trilinear" if image.mipmaps else "linear", clamp=True))
            self._device.write_texture(texture, np.frombuffer(image.pixels, np.uint8).reshape(*size[::-1], 4))
            if image.mipmaps:
                self._device.build_mipmaps(texture)
        self._textures[image] = texture, self._frames
        return texture


@functools.lru_cache(maxsize=256)
def _scissor(clip: Box, scale: float, size: tuple[int, int]) -> tuple[int, int, int, int] | None:
    left, top = (max(math.floor(side * scale), 0) for side in clip[:2])
    right, bottom = (min(math.ceil(side * scale), most) for side, most in zip(clip[2:], size, strict=True))
    return (left, size[1] - bottom, right - left, bottom - top) if left < right and top < bottom else None
