"""The real panels on a real document and viewport, worked by injected input. Only the 3D view isn't drawn."""

import time

from ui.screen import Screen

from glowtown.editor.document import Document
from glowtown.editor.panels import Panels
from glowtown.editor.viewport import Viewport
from glowtown.hosts.events import Button


class Rig(Screen):
    def __init__(self, device, folder):
        self.folder, self.document = folder, Document(folder)
        self.viewport = Viewport(self.document)
        self.panels = Panels(self.viewport, layout_file=folder.parent / "layout.txt")
        self.editor = self.panels.editor
        super().__init__(device, folder, self._frame, size=(1280, 1000), ui=self.panels.frames)
        self.panels.widget_places()
        self.run()

    def _frame(self, ui):
        for notice in self.document.poll():
            self.viewport.notify(notice.message, notice.level)
        self.viewport.update(1 / 60)
        self.panels.run()

    def close(self):
        self.viewport.close()
        self.panels.close()
        self.document.close(discard=self.panels.should_close)

    @property
    def shown(self):
        return self.panels.widget_places()

    def messages(self, level=None):
        return [line.text for line in self.panels._log._messages if level in (None, line.level)]

    def tap(self, *names, button="MouseLeft"):
        for name in names:
            self._frames += 30  # so that two taps are not a double click
            self.run(frames=1)
            self.run(self.pointer(*self.shown[name]), Button(button, True), Button(button, False))
            self.run(frames=1)

    def double_tap(self, name):
        self.run(
            self.pointer(*self.shown[name]), *[Button("MouseLeft", True), Button("MouseLeft", False)] * 2, frames=7
        )

    def keys(self, *names):
        """Held together, and passed on as the app does."""
        for event in self.run(*(Button(name, True) for name in names), frames=2):
            self.panels.handle_shortcut(event.name, names)
        self.run(*(Button(name, False) for name in reversed(names)))

    def fill(self, name, text):
        self.tap(name)
        self.keys("ControlLeft", "KeyA")
        self.type(text)
        self.keys("Enter")

    def choose(self, name, steps):
        """From a dropdown, counting from its first choice."""
        x, y = self.shown[name]
        self.tap(name)
        self.click(x, y + 29 + 20 * steps)

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, (self.messages(), list(self.shown))
            self.run(frames=2)
            time.sleep(0.005)
        self.run(frames=3)

    def labels(self):
        return [self.document.label(each) for each in self.document.ids()]

    def undo_all(self):
        return list(iter(self.document.undo, None))
