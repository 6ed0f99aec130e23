"""A whole tick with a chasing horde, beside PandAI's pursuit in the same run.

    python benchmarks/horde.py [--browser]

Times are the processor's. PandAI needs `pip install panda3d==1.10.16`, and the browser needs the tests' Playwright.
"""

import argparse
import inspect
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image
from workload import METRO, ROOT, TOWN, Figures, hand_in

import glowtown

TESTS = ROOT / "tests"


def chase(game: "glowtown.Game", count: int, clock: Callable[[], float], ticks: int = 900) -> Iterator[float]:
    """Milliseconds for each tick. Half start at the spawn marks and half round the target, who runs to and fro."""
    x, _, z = game.player.position
    horde = game.spawn_horde(count // 2)
    horde.spawn(count - count // 2, at=(x, 0, z), spread=count**0.5, kind="runner")
    horde.chase(game.player)
    for tick in range(ticks):
        game.player.position = x + abs(tick % 300 - 150) * 0.18, 0, z
        start = clock()
        game.step()
        yield (clock() - start) * 1000


def siege(count: int, ticks: int) -> Iterator[float]:
    """As `chase`, among 500 towers. A tenth of the agents start on the upper floors of the nearest buildings."""
    game = glowtown.Game(TOWN)
    x, _, z = start = game.player.position
    places = np.random.default_rng(0).uniform(-120, 120, (5000, 3)) * (1, 0, 1) + (x, 1, z)
    outdoors = (at for at in places.tolist() if game.city.ground_at(at) in ("road", "ground", "park"))
    for place in itertools.islice((at for at in outdoors if abs(at[2] - z) > 3), 500):
        game.spawn("box", position=place, scale=2, body={"kind": "static"})
    near = sorted(game.city.buildings, key=lambda each: start.distance((3 * each.x, 0, 3 * each.y)))
    floors = itertools.islice((floor for each in near for floor in each.floors[3:]), 40)
    rooms = [room.position for floor in floors for room in floor.rooms]
    game.define_kind("lodger", speed=0.8)  # so that they are still upstairs at the end
    (upstairs := game.spawn_horde(count // 10, at=rooms, kind="lodger")).chase(game.player)
    yield from chase(game, count - count // 10, time.process_time, ticks)
    if (upstairs.positions[:, 1] > 0).mean() < 0.9:
        sys.exit("error: the agents didn't stay upstairs, so this measured something else.")


def one_door(count: int) -> list[float]:
    """Everyone presses on the door of a house whose walls they can't harm."""
    pixels = np.full((128, 128, 3), 255, np.uint8)
    pixels[4:9, 62:67], pixels[10] = (255, 0, 0), 0
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(pixels).save(path := Path(folder) / "house.png")
        game = glowtown.Game(path)
    game.define_kind("runner", wall_damage=0)
    game.player.position = 193, 0, 19
    game.spawn_horde(count, at=(193, 0, 30), kind="runner").chase(game.player)
    game.step(600)
    times = []
    for _ in range(200):
        start = time.process_time()
        game.step()
        times.append((time.process_time() - start) * 1000)
    return times


def pandai(count: int, ticks: int) -> Iterator[float]:
    """Pursuit alone: no separation, walls, routes or attacks."""
    from panda3d.ai import AICharacter, AIWorld
    from panda3d.core import NodePath

    root = NodePath("root")
    world, target, characters = AIWorld(root), root.attach_new_node("target"), []
    for index, (x, y) in enumerate(np.random.default_rng(0).uniform(0, 768, (count, 2)).tolist()):
        (node := root.attach_new_node(str(index))).set_pos(x, y, 0)
        characters.append(character := AICharacter(str(index), node, 100, 0.05, 5))
        world.add_ai_char(character)
        character.get_ai_behaviors().pursue(target)
    for tick in range(ticks):
        target.set_pos(384 + tick * 0.18, 384, 0)
        start = time.process_time()
        world.update()
        yield (time.process_time() - start) * 1000
    for index in range(count):
        world.remove_ai_char(str(index))


def in_browser(count: int, ticks: int = 300, at_once: int = 1) -> list[float]:
    """With drawing stopped. A page has only a wall clock, so its thread's time is read from outside.

    That is done after every `at_once` ticks, and each reading adds about a millisecond to them.
    """
    sys.path.insert(0, str(TESTS))
    from web.browser import Game, chromium, plain_server

    with tempfile.TemporaryDirectory() as site:
        subprocess.run([sys.executable, "-m", "glowtown", "publish", TOWN, "-o", site], check=True, capture_output=True)
        with plain_server(site) as address, chromium(optimises=True) as browser:
            page = browser.new_page(viewport={"width": 160, "height": 120})
            page.goto(address)
            game = Game(page).settle(1)
            page.evaluate("() => { window.requestAnimationFrame = () => {}; }")
            code = f"from collections.abc import *\n{inspect.getsource(chase)}\nrun = chase(game, {count}, float)"
            game.python(f"exec({code!r}, globals())")
            (session := page.context.new_cdp_session(page)).send("Performance.enable")
            totals = []
            for _ in range(ticks // at_once + 1):
                game.python(f"[next(run) for _ in range({at_once})]")
                metrics = session.send("Performance.getMetrics")["metrics"]
                totals += [metric["value"] * 1000 for metric in metrics if metric["name"] == "ThreadTime"]
    return (np.diff(totals) / at_once).tolist()


def show(name: str, times: list[float]) -> float:
    mean, worst = np.mean(times), np.percentile(times, 99)
    print(f"{name:<34} mean {mean:6.2f} ms   99th percentile {worst:6.2f} ms ({worst / mean:.1f} x)", flush=True)
    return float(mean)


def headline(turns: int) -> Figures:
    """Means, since routes are found in some ticks and not in others."""
    runs = {
        "pandai 5,000 ms": (pandai(5000, 8 * turns), 8),
        "horde 20,000 ms": (chase(glowtown.Game(TOWN), 20_000, time.process_time, 100 * turns), 100),
        "siege 20,000 ms": (siege(20_000, 100 * turns), 100),
        "horde 200,000 ms": (chase(glowtown.Game(TOWN), 200_000, time.process_time, 15 * turns), 15),
    }
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(turns + 1):
        for name, (run, ticks) in runs.items():
            times[name] += itertools.islice(run, ticks)
    return {name: float(np.mean(each)) for name, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--browser", action="store_true", help="also run 5,000 agents in Chromium")
    parser.add_argument("--figures", type=int, metavar="TURNS", help="print only the headline's figures, as JSON")
    options = parser.parse_args()
    if options.figures:
        hand_in(headline(options.figures))
        return

    # They take turns, so that whatever else the machine is doing slows them alike. Turns are long,
    # since the first tick of each finds the caches cold.
    runs = {
        "PandAI, 5,000": (pandai(5000, 200), 20),
        "town, 20,000": (chase(glowtown.Game(TOWN), 20_000, time.process_time), 90),
        "metro, 20,000": (chase(glowtown.Game(METRO), 20_000, time.process_time), 90),
        "town, 5,000": (chase(glowtown.Game(TOWN), 5000, time.process_time), 90),
        "town, 100,000": (chase(glowtown.Game(TOWN), 100_000, time.process_time, 300), 30),
    }
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(11):
        for name, (run, ticks) in runs.items():
            times[name] += itertools.islice(run, ticks)
    theirs, ours, *_ = [show(name, each) for name, each in times.items()]
    print(f"PandAI takes {theirs / ours:.1f} times as long for 5,000 as the town does for 20,000.")
    for count in (5000, 20_000):
        show(f"one door, {count:,}", one_door(count))
    if options.browser:
        show("Chromium, town, 5,000", in_browser(5000))


if __name__ == "__main__":
    main()
