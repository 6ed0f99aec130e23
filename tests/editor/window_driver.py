"""Works the editor's real window, on a real X server, with real key and mouse events."""

import contextlib
import json
import os
import subprocess
import sys

import numpy as np
from editor import xdnd
from PIL import ImageGrab
from support import environment, wait_until

SIZE = 1280, 720
CREATE_BUTTON = 528, 492
# The editor, which after a frame answers any question that has come in. The questions only look.
PROGRAM = f"""
import json, queue, sys, threading
from pathlib import Path
from glowtown.editor.app_window import edit_in_window
from glowtown.editor.viewport.gizmo import Handle

questions, frames = queue.Queue(), 0
threading.Thread(target=lambda: [*map(questions.put, sys.stdin)], daemon=True).start()

def answer(app):
    global frames
    frames += 1
    if not questions.empty():
        names = dict(app=app, document=app.document, view=app.viewport, context=app.viewport.context)
        print(json.dumps(eval(questions.get(), globals() | names), default=lambda array: array.tolist()), flush=True)

edit_in_window(Path(sys.argv[1]) if sys.argv[1] else None, {SIZE}, sys.argv[2], answer)
"""


@contextlib.contextmanager
def x_server():
    read, write = os.pipe()
    screen = "{}x{}x24".format(*SIZE)
    command = ["Xvfb", "-displayfd", str(write), "-screen", "0", screen, "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server, os.fdopen(read) as pipe:
        os.close(write)
        try:
            yield f":{pipe.readline().strip()}"
        finally:
            server.terminate()


@contextlib.contextmanager
def editing(display, folder, cache, quality="low", new_game=None):
    """`cache` is where the panels' layout is kept. With `new_game`, it begins at the start screen, in `folder`."""
    command = [sys.executable, "-c", PROGRAM, "" if new_game else folder, quality]
    variables = environment(DISPLAY=display, GLOWTOWN_CACHE_DIR=str(cache))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=variables, cwd=folder if new_game else None, **pipes) as process:
        try:
            yield EditorWindow(display, process, new_game)
        finally:
            process.kill()


class EditorWindow:
    def __init__(self, display, process, new_game):
        self.display, self.process = display, process
        if not new_game:
            self.ask("app.panels.widget_places()")
        self.id = int(self.xdotool("search", "--sync", "--onlyvisible", "--name", "Glowtown").split()[0])
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id, "mousemove", 640, 300)
        if new_game:
            wait_until(lambda: self.grab().getcolors(256) is None, "the start screen shows")
            self.xdotool("mousemove", *CREATE_BUTTON, "click", 1)
        self.until("context.shown_city and not app.busy")

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=environment(DISPLAY=self.display), text=True, timeout=30)

    @property
    def title(self):
        return self.xdotool("getwindowname", self.id).strip()

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, "the editor has stopped"
        return json.loads(line)

    def until(self, expression):
        return wait_until(lambda: self.ask(expression), expression)

    def do(self, *words):
        """Returns once the editor has had a whole frame in which to take it in, and the panels one more."""
        self.xdotool(*words)
        for _ in range(3):
            self.ask("frames")

    def pixel_of(self, point):
        return self._on_screen(f"context.projector.pixels({[float(part) for part in point]})")

    def handle(self, kind, axis=1):
        """A pixel on one of the gizmo's handles."""
        return self._on_screen(f"context.gizmo().shapes()[Handle({kind!r}, {axis})][0].mean(axis=0)")

    def widget(self, name):
        return wait_until(lambda: self.ask("app.panels.widget_places()").get(name), f"{name} shows")

    def click(self, place, button=1):
        """A pixel, or a widget's name."""
        self.do("mousemove", *(self.widget(place) if isinstance(place, str) else place))
        self.do("click", button)

    def choose(self, menu, item):
        self.click(menu)
        self.click(f"{menu}/{item}")

    def fill(self, field, text):
        self.click(field)
        self.do("key", "ctrl+a")
        self.do("type", "--delay", 1, text)
        self.do("key", "Return")

    def drag(self, start, *trail, button=1):
        self.do("mousemove", *start, "mousedown", button)
        for pixel in trail:
            self.do("mousemove", *pixel)
        self.do("mouseup", button)

    def drop(self, paths, pixel):
        xdnd.drop_files(self.display, self.id, paths, *pixel)

    def ask_to_close(self):
        xdnd.ask_to_close(self.display, self.id)

    def grab(self):
        return ImageGrab.grab((0, 0, *SIZE), xdisplay=self.display)

    def _on_screen(self, expression):
        return np.rint(self.ask(f"{expression} + app.panels.view_rect[:2]")).astype(int).tolist()
