"""What both engines are asked to do, and how it is measured."""

import random
import resource
import statistics
import sys

import numpy as np

from glowtown.city.model import CityModel

BLAST_RADIUS = 4.0
BLAST_DAMAGE = 1000.0


def blast_centres(city: CityModel) -> list[tuple[float, float, float]]:
    walls = random.Random(1).sample(range(len(city.walls)), 100)
    return [(x, y, z) for x, y, z in city.wall_positions(np.array(walls)).tolist()]


def peak_megabytes(children: bool = False) -> float:
    peak = resource.getrusage(resource.RUSAGE_CHILDREN if children else resource.RUSAGE_SELF).ru_maxrss
    return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def print_table(samples: dict[str, list[float]]) -> None:
    print(f"{'':32}{'median':>12}{'least':>12}{'most':>12}")
    for name, values in samples.items():
        print(f"{name:32}{statistics.median(values):12,.2f}{min(values):12,.2f}{max(values):12,.2f}")
