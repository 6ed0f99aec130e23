"""Times the editor's frames, panels included, at 1280 x 720: `python benchmarks/editor.py [QUALITY]`."""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import TOWN, grid_obj, make_project

from glowtown.core.jobs import ThreadPool
from glowtown.editor.app import App
from glowtown.editor.document import Document
from glowtown.editor.viewport.gizmo import Handle
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.events import Button, Event, FileDrop, Pointer

SIZE = 1280, 720


class Driver:
    def __init__(self, app: App, device: OpenGLDevice) -> None:
        self.app, self.view, self._device = app, app.viewport, device
        self._target = device.create_target(*SIZE, 1)
        self.settle()

    def frame(self, *events: Event) -> float:
        """Milliseconds, until its pixels are drawn."""
        began = time.perf_counter()
        if self.app.frame(began, events, SIZE, self._target):
            self._device._gl.finish()
        return (time.perf_counter() - began) * 1000

    def settle(self) -> None:
        for _ in range(5):
            self.frame()
        while self.app.busy:
            self.frame()

    def at(self, x: float, y: float) -> Pointer:
        """From the top left of the 3D view."""
        left, top, _, _ = self.app.panels.view_rect
        return Pointer(2 * (left + x) / SIZE[0] - 1, 1 - 2 * (top + y) / SIZE[1], 0, 0)

    def drag(self, name: str, button: str, x: float, y: float) -> None:
        press = self.frame(self.at(x, y), Button(button, True))
        moves = [self.frame(self.at(x + 3 * step, y + step)) for step in range(2, 30)]
        report(name, moves, f"press {press:.0f}, release {self.frame(Button(button, False)):.0f}")


@contextlib.contextmanager
def editing(folder: Path) -> Iterator[Driver]:
    with contextlib.ExitStack() as stack:
        device, jobs, document = (
            stack.enter_context(contextlib.closing(each))
            for each in (OpenGLDevice.headless(), ThreadPool(), Document(folder))
        )
        quality = sys.argv[1] if len(sys.argv) > 1 else "low"
        yield Driver(stack.enter_context(contextlib.closing(App(document, device, jobs, quality))), device)


def report(name: str, times: list[float], more: str = "") -> None:
    print(f"{name:<38} median {np.median(times):5.1f} ms, worst {max(times):4.0f}  {more}", flush=True)


def repaint(folder: Path) -> None:
    shutil.copy(TOWN, make_project(folder, {"level.json": {"map": "map.png"}}) / "map.png")
    with editing(folder) as driver:
        for row, paint in enumerate(("office", "road", "water")):
            driver.view.settings.tool, driver.view.settings.paint, driver.view.settings.brush_size = "paint", paint, 4
            times = []
            for dab in range(15):
                pointer = driver.at(100 + 35 * dab, 150 + 100 * row)
                driver.frame(pointer)
                times.append(driver.frame(Button("MouseLeft", True)))
                while not driver.app.painter.city.is_current:
                    times[-1] += driver.frame()
                driver.frame(Button("MouseLeft", False))
                driver.settle()
            report(f"town-256: from a dab of {paint} to pixels", times)


def many_objects(folder: Path) -> None:
    boxes = [{"model": "box", "position": [2 * x, 0.5, 2 * z]} for x in range(100) for z in range(50)]
    with editing(make_project(folder, {"level.json": {"objects": boxes}})) as driver:
        report("5,000 objects: at rest", [driver.frame() for _ in range(30)])
        driver.drag("5,000 objects: orbit", "MouseMiddle", 300, 200)
        driver.drag("5,000 objects: box selection", "MouseLeft", 250, 200)
        ids = driver.app.document.ids()
        for name, chosen in (("one", ids[2525:2526]), ("all", ids)):
            driver.view.select(chosen)
            driver.settle()
            gizmo = driver.view.context.gizmo()
            driver.drag(f"5,000 objects: move {name}", "MouseLeft", *gizmo.shapes()[Handle("axis", 0)][0, 1])


def large_import(folder: Path) -> None:
    make_project(folder / "project", {})
    (folder / "hills.obj").write_text(grid_obj(707))
    with editing(folder / "project") as driver:
        began, times = time.perf_counter(), [driver.frame(driver.at(300, 200), FileDrop((str(folder / "hills.obj"),)))]
        while not driver.app.document.ids():
            driver.view.context.camera.turn(0.001, 0)  # so that every frame is drawn in full
            times.append(driver.frame())
        report("1,000,000 triangles: while importing", times, f"placed after {time.perf_counter() - began:.1f} s")
        driver.settle()
        driver.drag("1,000,000 triangles: orbit", "MouseMiddle", 300, 200)


def main(*runs: Callable[[Path], None]) -> None:
    for run in runs:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["GLOWTOWN_CACHE_DIR"] = os.environ["GLOWTOWN_DATA_DIR"] = str(Path(scratch, "cache"))
            run(Path(scratch, "work"))


if __name__ == "__main__":
    main(repaint, many_objects, large_import)
