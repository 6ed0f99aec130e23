"""An interface on real GL, with nothing behind it but black, worked by injected events."""

import numpy as np

from glowtown.api.ui import Ui
from glowtown.archive import Settings, locate
from glowtown.gpu.device import upload
from glowtown.hosts.events import Button, Pointer, Typed
from glowtown.hosts.ui_overlay import UiOverlay
from glowtown.runtime.ui_frames import UiFrames


class Screen:
    def __init__(self, device, folder, on_ui, size=(640, 480), backend=True, ui=None):
        self.device, self.size, self.on_ui = device, size, on_ui
        self.warnings, self._frames, self.hud_context = [], 0, None
        self.frames = ui or UiFrames(backend, locate(str(folder), Settings()).mount, self.warnings.append)
        self.ui = Ui(self.frames)
        self.overlay = UiOverlay(self.frames, device)

    def run(self, *events, frames=5):
        """Returns the events that the game is left with."""
        left = self.overlay.take(events)
        for _ in range(frames):
            self._frames += 1
            self.draws = self.overlay.frame(self._frames / 60, self.size, lambda: self.on_ui(self.ui), self.hud_context)
        return left

    @property
    def output(self):
        return self.frames.output

    def pointer(self, x, y):
        return Pointer(2 * x / self.size[0] - 1, 1 - 2 * y / self.size[1], 0, 0)

    def click(self, x, y):
        return self.run(self.pointer(x, y), Button("MouseLeft", True), Button("MouseLeft", False))

    def place(self, name):
        """The middle of a widget, such as "Panel/label"."""
        self.ui._frames.widget_boxes()
        self.run(frames=1)
        left, top, right, bottom = self.ui._frames.widget_boxes()[name]
        return (left + right) / 2, (top + bottom) / 2

    def drag(self, start, end):
        self.run(self.pointer(*start), Button("MouseLeft", True), frames=2)
        for share in (0.3, 0.6, 1):
            self.run(self.pointer(*(a + (b - a) * share for a, b in zip(start, end, strict=True))), frames=2)
        self.run(Button("MouseLeft", False))

    def type(self, text):
        self.run(Typed(text))

    def press(self, *names):
        return [event for name in names for event in self.run(Button(name, True), Button(name, False))]

    def picture(self):
        block = np.zeros(36, np.float32)
        block[32:34] = self.size
        target, uniforms = self.device.create_target(*self.size, 1), upload(self.device, "uniforms", block)
        self.device.begin_pass(target, self.size, uniforms, {})
        for draw in self.draws:
            self.device.draw(draw)
        pixels = self.device.read_pixels(target)
        self.device.destroy(target)
        self.device.destroy(uniforms)
        return pixels

    def inked(self):
        """The box round all that is drawn: left, top, right and bottom."""
        rows, columns = np.nonzero(self.picture().max(axis=2) > 12)
        return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
