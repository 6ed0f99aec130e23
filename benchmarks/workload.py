"""What every engine is asked to do, and how it is measured. It imports no engine, so it weighs on none."""

import json
import os
import random
import resource
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glowtown.city.model import CityModel

ROOT = Path(__file__).resolve().parent.parent
TOWN, METRO = (ROOT / "tests" / "data" / "maps" / name for name in ("town-256.png", "metro-1024.png"))
SIZE = 1280, 720
VIEWS = "aerial", "street"
BLAST_RADIUS = 4.0
BLAST_DAMAGE = 1000.0
IN_CPU_TIME = bool(os.environ.get("BENCHMARK_CPU_TIME"))
FRAMES = int(os.environ.get("BENCHMARK_FRAMES", "10"))

Figures = dict[str, float]
clock = time.process_time if IN_CPU_TIME else time.perf_counter


def milliseconds(work: Callable[[], object], clock: Callable[[], float] = clock) -> float:
    began = clock()
    work()
    return 1000 * (clock() - began)


def frame_milliseconds(draw: Callable[[], object]) -> float:
    """The first frames of a view upload what has come into it, and don't count."""
    return statistics.median([milliseconds(draw) for _ in range(2 + FRAMES)][2:])


def stop_rasterising() -> None:
    """From now on the current OpenGL context takes every call as usual, but its driver drops each draw and clear.

    They are made conditional on a query that counted no pixels.
    """
    import ctypes

    gl, query, samples_passed, wait = ctypes.CDLL("libGL.so.1"), ctypes.c_uint(), 0x8914, 0x8E13
    gl.glGenQueries(1, ctypes.byref(query))
    gl.glBeginQuery(samples_passed, query)
    gl.glEndQuery(samples_passed)
    gl.glBeginConditionalRender(query, wait)


def seconds_since_launch() -> float:
    """The launcher reads the same clock just before it starts this process."""
    return time.process_time() if IN_CPU_TIME else time.time() - float(os.environ.get("BENCHMARK_LAUNCHED", "nan"))


def blast_centres(city: "CityModel") -> list[tuple[float, float, float]]:
    import numpy as np

    walls = random.Random(1).sample(range(len(city.walls)), 100)
    return [(x, y, z) for x, y, z in city.wall_positions(np.array(walls)).tolist()]


def peak_megabytes(children: bool = False) -> float:
    # On Linux, `getrusage` starts from the peak of whatever launched this process.
    if not children and (status := Path("/proc/self/status")).exists():
        peaks = [line.split()[1] for line in status.read_text().splitlines() if line.startswith("VmHWM")]
        if peaks:
            return int(peaks[0]) / (1 << 10)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF).ru_maxrss
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def hand_in(figures: Figures) -> None:
    """The launcher reads the last line, since some engines print on their own account."""
    print(json.dumps(figures), flush=True)


def print_table(samples: dict[str, list[float]]) -> None:
    print(f"{'':44}{'median':>14}{'least':>14}{'most':>14}")
    for name, values in samples.items():
        print(f"{name:44}{statistics.median(values):14,.2f}{min(values):14,.2f}{max(values):14,.2f}")
