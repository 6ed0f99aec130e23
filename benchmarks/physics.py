"""A whole tick with 1,000 falling boxes, beside Rapier's bare step of the same scene. They take turns, in CPU time."""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import rapier3d as rapier
from workload import print_table

import glowtown
from glowtown.hosts.game import internals
from glowtown.level.legend import Paint

MAPS = Path(__file__).parent.parent / "tests" / "data" / "maps"
WORLDS = {"empty": None, "town": MAPS / "town-256.png", "metro": MAPS / "metro-1024.png"}
TICKS = 120
OPEN_CELLS = 8
# Ten layers of 10 x 10, a little out of line, so that they tumble and are still moving at the end.
PLACES = np.mgrid[:10, :10, :10].reshape(3, -1).T * (1.5, 2, 1.5) + (-6.75, 2, -6.75)
PLACES += np.random.default_rng(1).uniform(-0.24, 0.24, PLACES.shape)


def bare_scene() -> Callable[[], None]:
    world = rapier.PhysicsWorld((0, -9.81, 0))
    world.set_num_threads(1)
    world.integration_parameters.dt = 1 / 30
    world.add_body(rapier.RigidBody.fixed().translation((0, -0.5, 0)), [rapier.Collider.cuboid(100, 0.5, 100)])
    for place in PLACES.tolist():
        world.add_body(rapier.RigidBody.dynamic().translation(place), [rapier.Collider.cuboid(0.5, 0.5, 0.5)])
    return world.step


def open_ground(game: glowtown.Game) -> tuple[float, float, float]:
    """The square without buildings or water that is nearest to the middle of the map."""
    city = internals(game).simulation.city
    taken = (city.building_at >= 0) | (city.surface == Paint.WATER)
    corners = np.argwhere(~np.lib.stride_tricks.sliding_window_view(taken, (OPEN_CELLS,) * 2).any(axis=(2, 3)))
    z, x = (corners[np.abs(corners - len(taken) // 2).sum(axis=1).argmin()] + OPEN_CELLS / 2) * city.level.cell_metres
    return x, 0.0, z


def game_scene(source: Path | None) -> Callable[[], None]:
    game = glowtown.Game(source) if source else glowtown.Game()
    if not source:
        game.spawn("box", position=(0, -0.5, 0), scale=(200, 1, 200), body={"kind": "static"})
    for place in (PLACES + (open_ground(game) if source else 0)).tolist():
        game.spawn("box", position=place, body={})
    return game.step


def milliseconds(action: Callable[[], None]) -> float:
    start = time.process_time()
    action()
    return (time.process_time() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    samples = defaultdict(list)
    for _ in range(parser.parse_args().rounds):
        scenes = {"bare": bare_scene()} | {name: game_scene(source) for name, source in WORLDS.items()}
        times = np.array([[milliseconds(tick) for tick in scenes.values()] for _ in range(TICKS + 1)])
        for name, column in zip(scenes, times.T, strict=True):
            samples[f"{name} first tick ms"].append(column[0])
            samples[f"{name} tick ms"].append(column[1:].mean())
    print_table(samples)
    print()
    for above, below in (("empty", "bare"), ("town", "bare"), ("metro", "bare"), ("metro", "town")):
        ratios = np.divide(samples[f"{above} tick ms"], samples[f"{below} tick ms"])
        print(f"{f'Tick, {above} / {below}':28}{statistics.median(ratios):8.2f}")


if __name__ == "__main__":
    main()
