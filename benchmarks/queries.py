"""Rays and `near` among many entities, hordes with many targets, and a horde in Chromium.

    python benchmarks/queries.py [--no-browser]

Times are the processor's, and each is the best of several turns. The rival is Panda3D's collision traverser.
"""

import argparse
import itertools
import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from horde import in_browser
from workload import TOWN, Figures, milliseconds

import glowtown

ENTITIES = 15_000
SQUARE_METRES_EACH = 40
"""So that the usual number would cover the town."""
QUERIES = 200
RAY_METRES = 100
NEAR_METRES = 10
TARGETS = 9
TURNS = 5

Work = tuple[Callable[[], object], int]
"""What to time, and how many queries or ticks that makes."""


def best_of_turns(works: dict[str, Work]) -> Figures:
    """In milliseconds for each query or tick."""
    best = dict.fromkeys(works, math.inf)
    for _ in range(TURNS):
        for name, (work, count) in works.items():
            best[name] = min(best[name], milliseconds(work, time.process_time) / count)
    return best


def scattered(count: int) -> np.ndarray:
    side = math.sqrt(count * SQUARE_METRES_EACH)
    return np.random.default_rng(0).uniform(0, side, (count, 3)) * (1, 0, 1) + (0, 0.5, 0)


def level_rays(places: np.ndarray) -> list[tuple[list[float], list[float]]]:
    """Each starts beside an entity."""
    angles = np.random.default_rng(1).uniform(0, 2 * math.pi, QUERIES)
    directions = np.column_stack([np.cos(angles), np.zeros(QUERIES), np.sin(angles)])
    return list(zip(np.add(places[:QUERIES], (1, 0.2, 0)).tolist(), directions.tolist(), strict=True))


def our_queries(game: glowtown.Game, count: int) -> dict[str, Work]:
    places = scattered(count)
    boxes = [game.spawn("box", position=place) for place in places.tolist()]
    everything = game.group(boxes)
    rays = level_rays(places)
    game.step()

    def cast() -> None:
        for origin, direction in rays:
            game.raycast(origin, direction, RAY_METRES)

    def near() -> None:
        for origin, _ in rays:
            game.near(origin, NEAR_METRES)

    def after_moves(query: Callable[[], None]) -> None:
        """The index catches up in the first query."""
        everything.move((0.1, 0, 0))
        query()

    def in_turn() -> None:
        for box, (origin, direction) in zip(boxes[-QUERIES:], rays, strict=True):
            box.position += (0.1, 0, 0)
            game.raycast(origin, direction, RAY_METRES)

    works = {"ray": cast, "near": near, "ray in turn": in_turn}
    works |= {"ray moving": partial(after_moves, cast), "near moving": partial(after_moves, near)}
    return {name: (work, QUERIES) for name, work in works.items()}


def pandas_queries() -> dict[str, Work]:
    from panda3d import core

    root = core.NodePath("root")
    places = scattered(ENTITIES)
    for place in places.tolist():
        (node := core.CollisionNode("box")).add_solid(core.CollisionBox((0, 0, 0), 0.5, 0.5, 0.5))
        root.attach_new_node(node).set_pos(*place)
    (probe := core.CollisionNode("probe")).set_into_collide_mask(0)
    traverser = core.CollisionTraverser()
    traverser.add_collider(root.attach_new_node(probe), queue := core.CollisionHandlerQueue())

    def ask(solids: list[object]) -> None:
        for solid in solids:
            probe.clear_solids()
            probe.add_solid(solid)
            traverser.traverse(root)
            queue.sort_entries()

    rays = [(core.Point3(*origin), core.Vec3(*direction)) for origin, direction in level_rays(places)[:5]]
    segments = [core.CollisionSegment(origin, origin + direction * RAY_METRES) for origin, direction in rays]
    spheres = [core.CollisionSphere(origin, NEAR_METRES) for origin, _ in rays]
    return {"ray": (partial(ask, segments), len(rays)), "near": (partial(ask, spheres), len(rays))}


def outdoors(game: glowtown.Game, count: int, within: float) -> list[list[float]]:
    x, _, z = game.player.position
    places = np.random.default_rng(0).uniform(-within, within, (10 * count, 3)) * (1, 0, 1) + (x, 1, z)
    free = (at for at in places.tolist() if game.city.ground_at(at) in ("road", "ground", "park"))
    return list(itertools.islice(free, count))


def ticks(game: glowtown.Game) -> Work:
    """Once routes have settled. The crowd is counted, and routes are found again, once in each turn."""
    game.step(120)
    return partial(game.step, 30), 30


def defence(targets: int) -> Work:
    """1,800 agents, in a horde for each tower."""
    game = glowtown.Game(TOWN)
    for place in outdoors(game, targets, 150):
        game.spawn_horde(1800 // targets).chase(game.spawn("box", position=place, scale=2, body={"kind": "static"}))
    return ticks(game)


def among_obstacles(count: int) -> Work:
    game = glowtown.Game(TOWN)
    for place in outdoors(game, count, 350):
        game.spawn("box", position=place, scale=2, body={"kind": "static"})
    game.spawn_horde(5000).chase(game.player)
    return ticks(game)


def among_interiors(count: int) -> Work:
    """A fifth of the agents are shared among so many upper floors."""
    game = glowtown.Game(TOWN)
    start = game.player.position
    near = sorted(game.city.buildings, key=lambda each: start.distance((3 * each.x, 0, 3 * each.y)))
    floors = itertools.islice((floor for each in near for floor in each.floors[1:]), count)
    game.define_kind("lodger", speed=0.3)
    game.spawn_horde(1000, at=[floor.rooms[0].position for floor in floors], kind="lodger").chase(game.player)
    game.spawn_horde(4000).chase(game.player)
    return ticks(game)


def named(prefix: str, works: dict[str, Work]) -> dict[str, Work]:
    return {f"{prefix} {name}": work for name, work in works.items()}


def shown(ms: float) -> str:
    return f"{ms * 1000:.0f} µs" if ms < 1 else f"{ms:.1f} ms"


def print_row(work: str, ours: float, target: float, rival: float | None = None) -> None:
    versus = f"{shown(rival)}, Panda3D | {rival / ours:.0f} x" if rival else " | "
    print(f"| {work} | {shown(ours)} | {versus} | {shown(target)} | {'met' if ours <= target else '**missed**'} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--no-browser", action="store_true", help="leave out the row that needs Chromium")
    options = parser.parse_args()
    ms = best_of_turns(
        named("usual", our_queries(glowtown.Game(), ENTITIES))
        | named("tenfold", our_queries(glowtown.Game(), 10 * ENTITIES))
        | {"town ray": our_queries(glowtown.Game(TOWN), ENTITIES)["ray"]}
        | named("panda", pandas_queries())
    )
    ms |= best_of_turns(
        {
            "one target": defence(1),
            "many targets": defence(TARGETS),
            "usual obstacles": among_obstacles(500),
            "tenfold obstacles": among_obstacles(5000),
            "usual interiors": among_interiors(20),
            "tenfold interiors": among_interiors(200),
        }
    )

    queries = {
        "ray": f"`raycast`, {RAY_METRES} m",
        "ray moving": f"The same, {QUERIES} times after all have moved",
        "ray in turn": "The same, each time after one has moved",
        "near": f"`near`, {NEAR_METRES} m",
        "near moving": f"The same, {QUERIES} times after all have moved",
    }
    print("| Work | Glowtown | Rival | Ratio | Target | Result |\n|---|---|---|---|---|---|")
    for name, work in queries.items():
        among = f", among {ENTITIES:,} entities" * (name in ("ray", "near"))
        print_row(work + among, ms[f"usual {name}"], 0.05, ms[f"panda {name.split()[0]}"])
    print_row("`raycast` among those entities and the town", ms["town ray"], 0.05)
    print_row("Each further chase target, a tick", (ms["many targets"] - ms["one target"]) / (TARGETS - 1), 0.1)
    if not options.no_browser:
        print_row("A tick of 20,000 agents in Chromium", float(np.mean(in_browser(20_000, ticks=250, at_once=50))), 12)

    growth = queries | {
        "obstacles": "A tick of 5,000 agents, among 500 obstacles",
        "interiors": "A tick of 5,000 agents, with 20 upper floors in use",
    }
    print("\n| Work | Usual | Ten times the entities, obstacles or floors | Growth |\n|---|---|---|---|")
    for name, work in growth.items():
        usual, tenfold = ms[f"usual {name}"], ms[f"tenfold {name}"]
        print(f"| {work} | {shown(usual)} | {shown(tenfold)} | {tenfold / usual:.1f} x |")


if __name__ == "__main__":
    main()
