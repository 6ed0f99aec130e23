"""Whether memory stays flat through a long battle, and through many level loads.

    python benchmarks/memory.py [battle | levels] [--minutes 30] [--loads 50]

Each runs in a fresh process, and is played as a window would play it, but with few frames. Nothing collects garbage on
its behalf, so the peak includes whatever a player's machine would be left holding.
"""

import argparse
import contextlib
import gc
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from workload import peak_megabytes

import glowtown
from glowtown.core.jobs import ThreadPool
from glowtown.gpu.opengl import OpenGLDevice
from glowtown.hosts.game import internals
from glowtown.hosts.session import PlayOptions, Session
from glowtown.world.actions import IDLE
from glowtown.world.world import TICK_SECONDS, TICKS_PER_SECOND

HERE = Path(__file__).parent
TOWN = HERE.parent / "tests" / "data" / "maps" / "town-256.png"
SIZE = 320, 180
TICKS_A_FRAME = 90
READINGS = 10


@contextlib.contextmanager
def on_screen() -> Iterator[tuple[glowtown.Game, Callable[[int], None]]]:
    """The battle, and a function that plays it for so many seconds."""
    with contextlib.ExitStack() as stack:
        project = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "battle"
        subprocess.run(
            [sys.executable, "-m", "glowtown", "new", project, "--map", TOWN], check=True, capture_output=True
        )
        shutil.copy(HERE / "battle.lua", project / "scripts" / "main.lua")
        (project / "levels").mkdir()
        shutil.copy(TOWN, project / "levels" / "town.png")
        game = stack.enter_context(contextlib.closing(glowtown.Game(project, sound=False)))
        device = stack.enter_context(contextlib.closing(OpenGLDevice.headless()))
        jobs, runtime = stack.enter_context(contextlib.closing(ThreadPool())), internals(game)
        session, target = Session(runtime, device, jobs, PlayOptions("low")), device.create_target(*SIZE, 1)

        def play(seconds: int) -> None:
            for _ in range(seconds * TICKS_PER_SECOND // TICKS_A_FRAME):
                for _ in range(TICKS_A_FRAME):
                    runtime.tick([IDLE])
                runtime.raise_failures()
                # The first frame after a load makes the level's renderer, and the second has all of it to draw.
                session.frame(runtime.steps * TICK_SECONDS, (), SIZE, target)
                if not session.renderer.ready:
                    session.renderer.update(runtime.simulation.snapshot(), wait=True)
                    session.frame(runtime.steps * TICK_SECONDS, (), SIZE, target)
                device.finish()

        yield game, play


def show(when: str, game: glowtown.Game) -> None:
    city = internals(game).simulation.city
    print(
        f"{when:>12}   peak {peak_megabytes():4.0f} MB   {len(gc.get_objects()):7,} Python objects   "
        f"{game.shared('deaths', 0):7,} deaths   {city.walls_destroyed:6,} pieces and {city.floors_lost:3} floors down",
        flush=True,
    )


def battle(minutes: int) -> None:
    with on_screen() as (game, play):
        for reading in range(1, READINGS + 1):
            play(minutes * 60 // READINGS)
            show(f"{minutes * reading / READINGS:g} min", game)


def levels(loads: int) -> None:
    with on_screen() as (game, play):
        for load in range(1, loads + 1):
            game.load_level("town")
            play(3)
            if load % max(loads // READINGS, 1) == 0:
                show(f"{load} loads", game)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="?", choices=("battle", "levels"))
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--loads", type=int, default=50)
    options = parser.parse_args()
    if options.only == "battle":
        battle(options.minutes)
    elif options.only == "levels":
        levels(options.loads)
    else:
        for each in ("battle", "levels"):
            subprocess.run([sys.executable, __file__, each, *sys.argv[1:]], check=True)


if __name__ == "__main__":
    main()
