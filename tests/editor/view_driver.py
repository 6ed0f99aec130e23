"""Works a viewport with no window, through the calls that the app makes."""

import contextlib

import numpy as np
from support import make_project, wait_until

from glowtown.editor.document import Document
from glowtown.editor.viewport import Viewport
from glowtown.editor.viewport.drawing.painter import ViewPainter
from glowtown.editor.viewport.gizmo import Handle
from glowtown.render.quality import QUALITIES

SIZE = 480, 360


@contextlib.contextmanager
def viewing(folder, objects=(), drawing=None, files=None):
    make_project(folder, {"level.json": {"objects": list(objects)}} | (files or {}), drawing)
    with contextlib.closing(Document(folder)) as document, contextlib.closing(Viewport(document)) as view:
        yield ViewDriver(view)


class ViewDriver:
    def __init__(self, view):
        self.view, self.context, self.document, self.settings = view, view.context, view.document, view.settings
        self.ids, self.messages, self.painter = view.document.ids(), [], None
        view.context.size, view.notify = SIZE, lambda message, level: self.messages.append((level, message))
        view.context.camera.look((6, 8, 12), (0, 0, 0))

    def pixel(self, *point):
        return tuple(self.context.projector.pixels(point).tolist())

    def cell(self, x, y):
        return self.pixel(3 * x + 1.5, 0, 3 * y + 1.5)

    def handle(self, kind, axis=1):
        return tuple(self.context.gizmo().shapes()[Handle(kind, axis)][0].mean(axis=0).tolist())

    def position(self, index=0):
        return self.document.world_pose(self.ids[index])[:3]

    def down(self, *names):
        for name in names:
            self.view.mouse.note(name, True)
            self.view.mouse.press(name)

    def up(self, *names):
        for name in names:
            self.view.mouse.note(name, False)

    def move(self, *trail):
        for pixel in trail:
            self.view.mouse.point_at(pixel)
            self.view.update(0)

    def drag(self, start, *trail, hold=(), button="MouseLeft"):
        """With no trail, it is a click."""
        self.move(start)
        self.down(*hold, button)
        self.move(*trail)
        self.up(button, *hold)

    def settle(self):
        wait_until(lambda: not self.step(), "the view settles")

    def step(self):
        """Returns whether more is to come."""
        self.messages += [(notice.level, notice.message) for notice in self.document.poll()]
        self.view.update(0)
        if self.painter:
            self.painter.update()
        return self.view.busy or (self.painter and self.painter.busy)

    def use_gpu(self, device, jobs, quality="low"):
        self.painter = ViewPainter(self.view, device, jobs, QUALITIES[quality].on(device))
        self._device, self._target = device, device.create_target(*SIZE, 1)
        self.settle()

    def picture(self):
        self.painter.show(self._target, SIZE, (0, 0, *SIZE))
        return self._device.read_pixels(self._target).astype(np.int32)
