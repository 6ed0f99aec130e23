"""One of Glowtown's measurements, in a process of its own. Prints its figures as JSON.

python benchmarks/glowtown_city.py {play | build | blast | paint | busy | largest | pool} STAGE_FOLDER [MAP] [WORKERS]
"""

import gc
import json
import random
import statistics
import sys
import time
from functools import partial
from pathlib import Path

from frames import bare
from workload import (
    BLAST_DAMAGE,
    BLAST_RADIUS,
    FRAMES,
    SIZE,
    TOWN,
    VIEWS,
    Figures,
    blast_centres,
    clock,
    frame_milliseconds,
    hand_in,
    milliseconds,
    peak_megabytes,
    seconds_since_launch,
    stop_rasterising,
)

import glowtown
from glowtown.city.damage import blast
from glowtown.core.jobs import ThreadPool
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.hosts.session import PlayOptions, Session
from glowtown.render.camera.cameras import FollowCamera
from glowtown.render.camera.view import Lens, View
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.quality import QUALITIES
from glowtown.render.renderer import Renderer, Scene


class Viewer:
    """A game, drawn with no window."""

    def __init__(self, path: Path, quality: str, is_bare: bool = False) -> None:
        self.game, self.device = glowtown.Game(path, sound=False), OpenGLDevice.headless()
        self.play = internals(self.game).simulation
        chosen = QUALITIES[quality].on(self.device) if quality == "low" else QUALITIES[quality]  # `low` as it is played
        self.renderer = Renderer(self.device, self.play.city, ThreadPool(), bare(chosen) if is_bare else chosen)
        self.target = self.device.create_target(*SIZE, 1)
        self.renderer.update(self.play.snapshot(), wait=True)

    def frame(self, view: View) -> None:
        self.renderer.update(snapshot := self.play.snapshot())
        self.renderer.draw(Scene(snapshot, view), self.target, SIZE)
        self.device.finish()


def staged_view(folder: Path, name: str) -> View:
    view = json.loads((folder / "stage.json").read_text())["views"][name]
    return View(tuple(view["eye"]), tuple(view["target"]), Lens(*view["lens"]))


def play(folder: Path) -> Figures:
    """The same steps as `peer_stage.Stage.measure`. The first frame has the whole city in it."""
    viewer, figures = Viewer(TOWN, "low", is_bare=True), {}
    for name in VIEWS:
        viewer.frame(view := staged_view(folder, name))
        figures.setdefault("first frame s", seconds_since_launch())
        figures.setdefault("triangles", viewer.renderer.counts["triangles"])
        figures[f"{name} ms"] = frame_milliseconds(lambda view=view: viewer.frame(view))
    figures["peak MB"] = peak_megabytes()
    from PIL import Image

    for name in VIEWS:
        viewer.frame(staged_view(folder, name))
        Image.fromarray(viewer.device.read_pixels(viewer.target)).save(folder / f"glowtown-{name}.bmp")
    return figures


def build(folder: Path, path: str) -> Figures:
    """From the picture's file to a game, with all its buildings and ground in GPU buffers. Imports are left out."""
    from PIL import Image

    Image.preinit()
    device, jobs, _ = OpenGLDevice.headless(), ThreadPool(), glowtown.Game(sound=False)
    gc.collect()  # or a full collection of what the imports left may fall into the measurement
    began = clock()
    city = internals(glowtown.Game(path, sound=False)).simulation.city
    CityMeshes(device, city, jobs).update(wait=True)
    return {"build ms": 1000 * (clock() - began), "wall pieces": len(city.walls)}


def pool(folder: Path, path: str, workers: str) -> Figures:
    """Only elapsed time can show what a second worker gains."""
    device, city = OpenGLDevice.headless(), internals(glowtown.Game(path, sound=False)).simulation.city
    began, spent = time.perf_counter(), time.process_time()
    CityMeshes(device, city, ThreadPool(int(workers))).update(wait=True)
    seconds = time.perf_counter() - began
    return {"s": seconds, "cores": (time.process_time() - spent) / seconds}


def blasts(folder: Path, path: str) -> Figures:
    viewer = Viewer(Path(path), "low")
    snapshot = viewer.play.snapshot()

    def set_off(centre: tuple[float, float, float]) -> None:
        blast(viewer.play.city, centre, BLAST_RADIUS, BLAST_DAMAGE)
        viewer.renderer.update(snapshot)

    times = [milliseconds(lambda at=centre: set_off(at)) for centre in blast_centres(viewer.play.city)]
    return {"blast ms": statistics.median(times), "worst blast ms": max(times)}


def paint(folder: Path, path: str) -> Figures:
    """Strokes near the player, while a horde chases them. A tick brings routes up to date, and jobs the picture."""
    viewer = Viewer(Path(path), "low")
    game, chance = viewer.game, random.Random(1)
    game.spawn_horde(1000, at=game.player.position, spread=60).chase(game.player)
    game.step(30)
    view = FollowCamera().view(game.player.position)
    stop_rasterising()

    def draw() -> None:
        viewer.renderer.update(snapshot := viewer.play.snapshot(), wait=True)
        viewer.renderer.draw(Scene(snapshot, view), viewer.target, SIZE)

    def tick_and_draw() -> list[float]:
        return [milliseconds(work, time.process_time) for work in (game.step, draw)]

    in_play, in_picture = [], []
    for what in ("road", "water", "house", "office") * 10:
        x, y = (int(at // 3) + chance.randint(-25, 25) for at in game.player.position[::2])
        usual_tick, usual_frame = map(min, zip(*(tick_and_draw() for _ in range(4)), strict=True))
        call = milliseconds(partial(game.city.paint, what, x, y, 4, 4), time.process_time)
        tick, frame = tick_and_draw()
        in_play.append(call + tick - usual_tick)
        in_picture.append(frame - usual_frame)
    return {"paint ms": statistics.median(in_play), "repaint ms": statistics.median(in_picture)}


def busy(folder: Path) -> Figures:
    """`high` as a graphics card gets it, with a horde on the move. The tick, between frames, has a row of its own."""
    viewer = Viewer(TOWN, "high")
    game, (x, _, z) = viewer.game, viewer.game.player.position
    horde = game.spawn_horde(2500)
    horde.spawn(2500, at=(x, 0, z), spread=70, kind="runner")
    horde.chase(game.player)
    game.step(30)
    viewer.renderer.update(viewer.play.snapshot(), wait=True)
    views = {name: staged_view(folder, name) for name in VIEWS} | {"follow": FollowCamera().view((x, 0, z))}
    figures = {}
    stop_rasterising()
    viewer.device.copy_target = lambda source, destination: None  # pixel work too, which the driver won't drop
    for name, view in views.items():
        for _ in range(3):  # drawing straight after a wait finishes the dressing, which threads would go on making
            viewer.renderer.update(snapshot := viewer.play.snapshot(), wait=True)
            viewer.renderer.draw(Scene(snapshot, view), viewer.target, SIZE)
        times = []
        for _ in range(4 * FRAMES):
            game.step()
            times.append(milliseconds(lambda view=view: viewer.frame(view), time.process_time))
        figures[f"{name} ms"] = statistics.median(times)
    return figures


def largest(folder: Path, path: str) -> Figures:
    """As `glowtown play` starts: the first frame comes when the player's surroundings are in."""
    game, device = glowtown.Game(path, sound=False), OpenGLDevice.headless()
    session = Session(internals(game), device, ThreadPool(), PlayOptions("low"))
    target = device.create_target(*SIZE, 1)
    while not session.renderer.counts:
        time.sleep(0.01)
        session.frame(0, (), SIZE, target)
    device.finish()
    figures = {"first frame s": seconds_since_launch(), "first frame MB": peak_megabytes()}
    session.renderer.update(internals(game).simulation.snapshot(), wait=True)
    session.frame(0, (), SIZE, target)
    device.finish()
    return figures | {"whole city s": seconds_since_launch(), "whole city MB": peak_megabytes()}


if __name__ == "__main__":
    tasks = {
        "play": play,
        "build": build,
        "pool": pool,
        "blast": blasts,
        "paint": paint,
        "busy": busy,
        "largest": largest,
    }
    hand_in(tasks[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:]))
