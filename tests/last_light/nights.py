"""Last Light on small maps, played through the same actions and buttons as people use."""

import json
import shutil
from pathlib import Path

from support import save_map

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions

TEMPLATE = Path(glowtown.__file__).parent / "data" / "templates" / "survival"
EAST = (1.0, 0.0, 0.0)
STREET = """
..............................~~~~~
......HHHHHH..................~~~~~
......HHHHHH......OOOOO.......~~~~~
..@...HHHHHH......OOOOO.......~~~~~
......HHHHHH......OOOOO.......~~~~~
......HHHHHH......OOOOO.......~~~~~
##############################~~~~~
..............................~~~~~
..............................~~~~~
..............................~~~~~
"""
OBJECTS = [("survivor", 9, 3), ("landing", 28, 6), ("drum", 20, 6), ("ammo", 2, 8), ("siege_source", 0, 9)]


def at(column, row):
    return [column * 3 + 1.5, 0, row * 3 + 1.5]


def copy_with(folder, drawing, objects=()):
    """`objects` are a prefab's name, a column and a row each."""
    shutil.copytree(TEMPLATE, folder, dirs_exist_ok=True)
    save_map(folder, drawing)
    placed = [{"prefab": prefab, "position": at(column, row)} for prefab, column, row in objects]
    (folder / "level.json").write_text(json.dumps({"objects": placed}))
    return folder


def street(folder, *more, drawing=STREET):
    return copy_with(folder, drawing, [*OBJECTS, ("pack", 0, 0), *more])


def with_rule(folder, old, new):
    rules = folder / "scripts" / "rules.lua"
    assert old in rules.read_text()
    rules.write_text(rules.read_text().replace(old, new))
    return folder


def click(game, label):
    frames = internals(game).ui
    assert label in frames.buttons
    frames.click = label


class Night:
    def __init__(self, source):
        self.game = glowtown.Game(source)
        self.play(2)

    def play(self, ticks, *held, move=(0, 0), aim=None):
        for _ in range(ticks):
            internals(self.game).tick_unseen([Actions(move, aim, "run" in held, "fire" in held, frozenset(held))])
        return self

    def click(self, label):
        click(self.game, label)
        return self.play(8)

    def send(self, name, data=None, ticks=4):
        """As a menu does."""
        internals(self.game).client_script.outbox.append((name, json.dumps(data)))
        return self.play(ticks)

    def until(self, condition, seconds, *held, **options):
        for _ in range(seconds * 5):
            if condition():
                return
            self.play(6, *held, **options)
        raise AssertionError(f"it never happened: {self.state}")

    @property
    def state(self):
        return self.game.shared("night")

    @property
    def me(self):
        return self.game.player.shared("me")
