"""Measures Glowtown beside Panda3D. Each measurement is a fresh process, and the engines take turns."""

import argparse
import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from workload import print_table

HERE = Path(__file__).parent
MAPS = HERE.parent / "tests" / "data" / "maps"
CASES = {
    "town": ("glowtown_city.py", "town-256.png"),
    "panda": ("panda3d_city.py", "town-256.png"),
    "metro": ("glowtown_city.py", "metro-1024.png"),
}


def measure(rounds: int) -> dict[str, list[float]]:
    samples = defaultdict(list)
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        for case, (script, map_name) in CASES.items():
            output = subprocess.check_output([sys.executable, HERE / script, MAPS / map_name])
            for name, value in json.loads(output).items():
                samples[f"{case} {name}"].append(value)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    samples = measure(parser.parse_args().rounds)
    median = {name: statistics.median(values) for name, values in samples.items()}

    print_table(samples)
    print()
    for label, above, below in (
        ("Build, Panda3D / Glowtown", "panda build ms", "town build ms"),
        ("Blast, Panda3D / Glowtown", "panda blast ms", "town blast ms"),
        ("Build, metro / town", "metro build ms", "town build ms"),
        ("Blast, metro / town", "metro blast ms", "town blast ms"),
        ("Triangles / wall pieces", "town triangles", "town wall pieces"),
    ):
        print(f"{label:28}{median[above] / median[below]:8.2f}")


if __name__ == "__main__":
    main()
