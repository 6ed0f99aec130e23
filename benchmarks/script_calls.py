"""What scripts do most: moving, turning and spawning entities, beside Panda3D and GDScript.

The contenders take turns, and each figure is the least CPU time for one entity. GDScript has only a wall clock.
"""

import argparse
import gc
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
from panda3d import core as panda

import glowtown

USUAL = 2000
BULK = 20_000
SPAWNS = 500
FILES = {
    "game.toml": 'title = "Script calls"',
    "level.json": '{"map": ""}',
    "spinner.lua": "function on_tick(dt) self:turn(90 * dt) end",
    "mover.lua": """
        local all, step = game.tagged("all"), vec3(0.1, 0, 0.1)
        function on_damage()
          for index = 1, #all do
            local each = all[index]
            each.position = each.position + step
          end
        end""",
    "group.lua": """
        local group, step = game.group("all"), vec3(0.1, 0, 0.1)
        function on_damage() group:move(step) end""",
}
Work = Callable[[], object]


class Contenders:
    """Each method sets up some work on `count` entities, and returns it."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder = folder
        self._stack = stack

    def _game(self, count: int = 0, **options: str) -> glowtown.Game:
        game = self._stack.enter_context(closing(glowtown.Game(self._folder)))
        for index in range(count):
            game.spawn("box", position=(index, 0, index * 0.37), tags="all", **options)
        game.step()
        return game

    def _hook_of(self, script: str, count: int) -> Work:
        """It includes the call into Lua, and handing the changes over."""
        game = self._game(count)
        mover = game.spawn(script=script)
        mover.damage(0)
        game.step()  # which raises any error of the script's
        return lambda: mover.damage(0)

    def panda_move(self, count: int) -> Work:
        root = panda.NodePath("root")
        nodes = [root.attach_new_node(panda.GeomNode("box")) for _ in range(count)]
        for index, node in enumerate(nodes):
            node.set_pos(index, 0, index * 0.37)
        step = panda.Vec3(0.1, 0, 0.1)

        def work() -> None:
            for node in nodes:
                node.set_pos(node.get_pos() + step)

        return work

    def panda_spawn(self, count: int) -> Work:
        root = panda.NodePath("root")
        box = panda.NodePath(panda.CardMaker("box").generate())

        def work() -> None:
            for index in range(count):
                box.copy_to(root).set_pos(index, 0, 1)

        return work

    def lua_move(self, count: int) -> Work:
        return self._hook_of("mover.lua", count)

    def python_move(self, count: int) -> Work:
        entities = self._game(count).tagged("all")
        step = glowtown.Vec3(0.1, 0, 0.1)

        def work() -> None:
            for entity in entities:
                entity.position = entity.position + step

        return work

    def python_bulk(self, count: int) -> Work:
        group = self._game(count).group("all")
        steps = np.random.default_rng(1).random((count, 3))

        def work() -> None:
            group.positions = group.positions + steps

        return work

    def lua_bulk(self, count: int) -> Work:
        return self._hook_of("group.lua", count)

    def lua_tick(self, count: int) -> Work:
        """A whole tick, so it includes what the engine does about the turns."""
        return self._game(count, script="spinner.lua").step

    def spawn(self, count: int) -> Work:
        game = self._game()

        def work() -> None:
            for index in range(count):
                game.spawn("box", position=(index, 0, 1))

        return work

    def spawn_scripted(self, count: int) -> Work:
        game = self._game()

        def work() -> None:
            for index in range(count):
                game.spawn("box", position=(index, 0, 1), script="spinner.lua")

        return work


@contextmanager
def contenders() -> Iterator[Contenders]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        yield Contenders(Path(folder), stack)


def microseconds(counts: dict[str, int], rounds: int) -> dict[str, float]:
    """For one entity, by the name of the work."""
    least = dict.fromkeys(counts, np.inf)
    with contenders() as making:
        works = {name: getattr(making, name)(count) for name, count in counts.items()}
        gc.collect()
        for _ in range(rounds):
            for name, work in works.items():
                if "spawn" not in name:
                    work()  # GDScript's loop, too, is timed with its data in the processor's cache
                # Panda3D frees old poses once a frame. That is left out of its time, which is kind to it.
                panda.TransformState.garbage_collect()
                start = time.process_time()
                work()
                least[name] = min(least[name], (time.process_time() - start) * 1e6 / counts[name])
    return least


def gdscript_microseconds(count: int) -> float:
    if not (godot := shutil.which("godot3-server")):
        sys.exit("error: godot3-server isn't installed. Run ./scripts/benchmark calls, which installs it.")
    with tempfile.TemporaryDirectory() as folder:
        homes = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), folder)
        variables = os.environ | homes | {"BENCHMARK_COUNT": str(count)}
        command = [godot, "--script", str(Path(__file__).resolve().with_suffix(".gd"))]
        done = subprocess.run(command, env=variables, cwd=folder, capture_output=True, text=True, timeout=60)
    if "microseconds " not in done.stdout:
        sys.exit(f"{done.stdout}{done.stderr}error: GDScript gave no figure.")
    return float(done.stdout.partition("microseconds ")[2].split()[0])


def shown(time_us: float) -> str:
    return f"{time_us:.3g} µs" if time_us >= 0.1 else f"{time_us * 1000:.3g} ns"


def print_row(work: str, ours: float, theirs: float, rival: str, target: float | None) -> None:
    result = "" if target is None else "met" if theirs / ours >= target else "**missed**"
    wanted = "" if target is None else f"{target:g} x"
    print(f"| {work} | {shown(ours)} | {shown(theirs)}, {rival} | {theirs / ours:.2f} x | {wanted} | {result} |")


TITLES = {
    "lua_move": "Read, change and write one position, from Lua",
    "python_move": "The same from Python, with `Vec3`",
    "python_bulk": "The same for a group, from Python: each entity",
    "lua_bulk": "`group:move` from Lua: each entity",
    "lua_tick": "An entity's own Lua `on_tick` that turns it",
    "spawn": "Spawning a plain entity",
    "spawn_scripted": "Spawning one with a Lua script",
}
COUNTS = {"python_bulk": BULK, "lua_bulk": BULK, "spawn": SPAWNS, "spawn_scripted": SPAWNS // 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    rounds = parser.parse_args().rounds
    counts = dict.fromkeys(TITLES, USUAL) | COUNTS
    us = microseconds(counts | {"panda_move": USUAL, "panda_spawn": SPAWNS}, rounds)
    gdscript = gdscript_microseconds(BULK)

    print("| Work | Glowtown | Rival | Ratio | Target | Result |\n|---|---|---|---|---|---|")
    for name, theirs, rival, target in (
        ("lua_move", us["panda_move"], "Panda3D", 1),
        ("python_move", us["panda_move"], "Panda3D", 1),
        ("python_bulk", gdscript, "GDScript's loop", 5),
        ("lua_bulk", gdscript, "GDScript's loop", None),
        ("lua_tick", us["panda_move"], "Panda3D's move", 0.5),
        ("spawn", us["panda_spawn"], "`copy_to` and `set_pos`", 1),
    ):
        print_row(TITLES[name], us[name], theirs, rival, target)
    result = "met" if us["spawn_scripted"] <= 50 else "**missed**"
    print(f"| {TITLES['spawn_scripted']} | {shown(us['spawn_scripted'])} |  |  | 50 µs | {result} |", flush=True)

    print("\n| Work | Entities | Each | Ten times as many: each | Growth |\n|---|---|---|---|---|")
    for name, count in counts.items():
        large = microseconds({name: 10 * count}, 4)[name]
        print(f"| {TITLES[name]} | {count:,} | {shown(us[name])} | {shown(large)} | {large / us[name]:.2f} x |")


if __name__ == "__main__":
    main()
