"""The parts of a run. In each round of a part every contender takes one turn, in a fresh process."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from targets import Samples
from workload import METRO, TOWN

HERE = Path(__file__).parent


@dataclass
class Run:
    folder: Path
    """For what is made on the way."""
    frames: int
    in_cpu_time: bool
    samples: Samples = field(default_factory=lambda: defaultdict(list))

    def take(self, name: str, script: str, *arguments: object, cache: str = "") -> None:
        """Runs a script, and files each of its figures under `name`."""
        variables = {
            "BENCHMARK_FRAMES": str(self.frames),
            "BENCHMARK_CPU_TIME": "1" * self.in_cpu_time,
            "GLOWTOWN_CACHE_DIR": cache or str(self.folder / "cache"),
            "BENCHMARK_LAUNCHED": repr(time.time()),
        }
        command = [sys.executable, str(HERE / script), *map(str, arguments)]
        done = subprocess.run(command, env=os.environ | variables, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{done.stdout}{done.stderr}error: {' '.join(command[1:])} failed with status {done.returncode}.")
        for figure, value in json.loads(done.stdout.splitlines()[-1] if done.stdout else "{}").items():
            self.samples[f"{name} {figure}".strip()].append(value)

    def glowtown(self, name: str, task: str, *arguments: object) -> None:
        self.take(name, "glowtown_city.py", task, self.folder, *arguments)

    def model(self, name: str, task: str, cache: str, *arguments: object) -> None:
        if not (self.folder / "hills.obj").exists():
            self.take("", "model_import.py", "write", self.folder)
        self.take(name, "model_import.py", task, self.folder, *arguments, cache=cache)

    def new_cache(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.folder)


def engines(run: Run) -> None:
    """the five engines: building, first frame, frames and memory"""
    run.glowtown("glowtown", "play")
    run.glowtown("town", "build", TOWN)
    for method in ("floors", "flattened", "instanced"):
        run.take(method, "panda3d_city.py", method, run.folder)
    run.take("ursina", "ursina_city.py", run.folder)
    run.glowtown("busy", "busy")


def help_text(run: Run) -> None:
    """glowtown --help"""
    clock = (lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])) if run.in_cpu_time else time.perf_counter
    began = clock()
    subprocess.run([sys.executable, "-m", "glowtown", "--help"], check=True, stdout=subprocess.DEVNULL)
    run.samples["help s"].append(clock() - began)


def blast(run: Run) -> None:
    """100 blasts on each of two maps"""
    run.glowtown("town", "blast", TOWN)
    run.glowtown("metro", "blast", METRO)


def paint(run: Run) -> None:
    """40 strokes in play on each of two maps"""
    run.glowtown("town", "paint", TOWN)
    run.glowtown("metro", "paint", METRO)


def tick(run: Run) -> None:
    """hordes of 20,000 and 200,000, beside PandAI"""
    run.take("", "horde.py", "--figures", 3)


def obj(run: Run) -> None:
    """a million triangles, beside assimp-py"""
    with run.new_cache() as cache:
        run.model("assimp", "assimp", cache)
        run.model("first", "load", cache)
        run.model("cached", "load", cache)
    with run.new_cache() as cache:
        run.model("playing", "play", cache)


def pool(run: Run) -> None:
    """two workers against one, always in elapsed time"""
    for name, workers in (("one", 1), ("two", 2)):
        run.glowtown(f"{name} meshing", "pool", METRO, workers)
        with run.new_cache() as cache:
            run.model(name, "batch", cache, workers)


def growth(run: Run) -> None:
    """maps of 1, 16 and 256 times the town's area"""
    for name, path in (("small", TOWN), ("large", METRO), ("largest", run.folder / "metro-4096.png")):
        run.glowtown(name, "largest", path)


def qualities(run: Run) -> None:
    """frames at each quality, by day and by night"""
    run.take("", "frames.py")


# Each with the most rounds that it is given, since the slow ones vary least.
HEADLINE: dict[str, tuple[Callable[[Run], None], int]] = {
    "engines": (engines, 99),
    "help": (help_text, 99),
    "blast": (blast, 99),
    "paint": (paint, 3),
    "tick": (tick, 3),
    "obj": (obj, 3),
    "pool": (pool, 5),
    "growth": (growth, 3),
    "qualities": (qualities, 3),
}
# These print tables of their own.
OTHERS = {
    "hordes": ("horde.py", "--browser"),
    "queries": ("queries.py",),
    "physics": ("physics.py",),
    "looks": ("looks.py",),
    "siege": ("siege.py",),
    "siege-web": ("siege.py", "--browser"),
    "calls": ("script_calls.py",),
    "coop": ("coop.py",),
    "editor": ("editor.py",),
    "web": ("web_start.py",),
    "memory": ("memory.py",),
}
