"""Loads a one-million-triangle OBJ, beside assimp-py. Each measurement is a fresh process, and they take turns."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from workload import peak_megabytes, print_table

TESTS = Path(__file__).parent.parent / "tests"


def with_assimp(folder: Path) -> dict[str, float]:
    import assimp_py

    began = time.perf_counter()
    assimp_py.import_file(
        str(folder / "hills.obj"), assimp_py.Process_Triangulate | assimp_py.Process_JoinIdenticalVertices
    )
    return {"s": time.perf_counter() - began, "peak MB": peak_megabytes()}


def with_glowtown(folder: Path) -> dict[str, float]:
    """The peak is the game's and the worker's added, though they don't come at the same moment."""
    import glowtown
    from glowtown.game.game import internals

    game = glowtown.Game(TESTS / "data" / "maps" / "village-64.png")
    began = time.perf_counter()
    game.load_model(folder / "hills.obj").wait()
    seconds = time.perf_counter() - began
    internals(game).models.manager.close()
    return {"s": seconds, "peak MB": peak_megabytes() + peak_megabytes(children=True)}


def while_playing(folder: Path) -> dict[str, float]:
    """The longest turn of a loop that does all of a frame's work but drawing, until the model is on the GPU."""
    import glowtown
    from glowtown.core.jobs import ThreadPool
    from glowtown.game.game import internals
    from glowtown.game.model import asset_of
    from glowtown.gpu.opengl import OpenGLDevice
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
    return {"longest stall ms": 1000 * max(b - a for a, b in itertools.pairwise(marks)), "s": marks[-1] - marks[0]}


CASES = {
    "assimp-py": (with_assimp, ""),
    "first load": (with_glowtown, "cache"),
    "from the cache": (with_glowtown, "cache"),
    "during play": (while_playing, "other cache"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--case", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        print(json.dumps(CASES[arguments.case[0]][0](Path(arguments.case[1]))))
        return

    samples = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since children inherit their parent's peak memory.
        write = "import sys, support; open(sys.argv[1], 'w').write(support.grid_obj(708))"
        subprocess.run([sys.executable, "-c", write, Path(folder, "hills.obj")], cwd=TESTS, check=True)
        for _ in range(arguments.rounds):
            with tempfile.TemporaryDirectory() as caches:
                for case, (_, cache) in CASES.items():
                    variables = os.environ | {"GLOWTOWN_CACHE_DIR": str(Path(caches, cache))}
                    output = subprocess.check_output([sys.executable, __file__, "--case", case, folder], env=variables)
                    for name, value in json.loads(output).items():
                        samples[f"{case}, {name}"].append(value)
    print_table(samples)
    ratio = statistics.median(samples["assimp-py, s"]) / statistics.median(samples["first load, s"])
    print(f"{'Load, assimp-py / Glowtown':32}{ratio:12.2f}")


if __name__ == "__main__":
    main()
