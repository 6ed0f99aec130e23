"""One measurement of importing models, in a process of its own. Prints its figures as JSON.

python benchmarks/model_import.py {write | assimp | load | play | batch} FOLDER [WORKERS]
"""

import itertools
import sys
import time
from pathlib import Path

from workload import ROOT, Figures, hand_in, peak_megabytes

TESTS = ROOT / "tests"


def with_assimp(folder: Path) -> Figures:
    import assimp_py

    began = time.perf_counter()
    assimp_py.import_file(
        str(folder / "hills.obj"), assimp_py.Process_Triangulate | assimp_py.Process_JoinIdenticalVertices
    )
    return {"import s": time.perf_counter() - began, "import MB": peak_megabytes()}


def with_glowtown(folder: Path) -> Figures:
    """The peak is the game's and the worker's added, though they don't come at the same moment."""
    import glowtown
    from glowtown.hosts.game import internals

    game = glowtown.Game(TESTS / "data" / "maps" / "village-64.png")
    began = time.perf_counter()
    game.load_model(folder / "hills.obj").wait()
    seconds = time.perf_counter() - began
    internals(game).models.manager.close()
    return {"import s": seconds, "import MB": peak_megabytes() + peak_megabytes(children=True)}


def while_playing(folder: Path) -> Figures:
    """The longest turn of a loop that does all of a frame's work but drawing, until the model is on the GPU."""
    import glowtown
    from glowtown.api.model import asset_of
    from glowtown.core.jobs import ThreadPool
    from glowtown.gpu.opengl import OpenGLDevice
    from glowtown.hosts.game import internals
    from glowtown.render.quality import QUALITIES
    from glowtown.render.renderer import Renderer

    game = glowtown.Game(TESTS / "data" / "maps" / "village-64.png")
    simulation = internals(game).simulation
    renderer = Renderer(OpenGLDevice.headless(), simulation.city, ThreadPool(), QUALITIES["low"])
    renderer.update(simulation.snapshot(), wait=True)
    marks = [time.perf_counter()]
    game.spawn(model := game.load_model(folder / "hills.obj"))
    while not ((imported := asset_of(model).imported) and renderer.models.get(imported.model)):
        game.step()
        renderer.update(simulation.snapshot())
        time.sleep(0.001)
        marks.append(time.perf_counter())
    return {"longest stall ms": 1000 * max(b - a for a, b in itertools.pairwise(marks))}


def batch(folder: Path, workers: str) -> Figures:
    """Workers start afresh, and each parses its share of the models."""
    import glowtown
    from glowtown.assets import manager

    manager._LOADS_AT_ONCE = int(workers)
    game = glowtown.Game(sound=False)
    began = time.perf_counter()
    for model in [game.load_model(path) for path in sorted(folder.glob("hill-*.obj"))]:
        model.wait()
    return {"importing s": time.perf_counter() - began}


def write_models(folder: Path) -> Figures:
    """One of a million triangles, and eight of about 80,000. No two are alike, so none comes from the cache."""
    sys.path.insert(0, str(TESTS))
    from support import grid_obj

    for name, side in {"hills": 708, **{f"hill-{side}": side for side in range(196, 204)}}.items():
        (folder / f"{name}.obj").write_text(grid_obj(side))
    return {}


if __name__ == "__main__":
    tasks = {"write": write_models, "assimp": with_assimp, "load": with_glowtown, "play": while_playing, "batch": batch}
    hand_in(tasks[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:]))
