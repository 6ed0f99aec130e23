"""One building with a street round it, and a player who walks through it with ordinary input."""

import math

from support import LETTERS, make_project

import glowtown
from glowtown.hosts.game import internals
from glowtown.world.actions import Actions

STREET = 1.5, 0, 1.5


def lot(letter, width=6, height=5):
    """It begins at cell (4, 4), and its door faces the road to the south."""
    side = "." * (width + 8)
    rows = [
        "@" + side[1:],
        *[side] * 3,
        *["...." + letter * width + "...."] * height,
        side,
        "#" * len(side),
        side,
        side,
    ]
    return " ".join(rows)


def tower_files(letter, floors, extra=""):
    legend = f"[buildings.{LETTERS[letter]}]\nfloors = {floors}\nside = [3, 20]\n{extra}"
    return {"legend.toml": legend, "level.json": {"legend": "legend.toml"}}


def tower(folder, letter="O", floors=3, width=6, height=5, extra="", **level):
    files = tower_files(letter, floors, extra)
    files["level.json"] |= level
    return glowtown.Game(make_project(folder, files, lot(letter, width, height)))


def floors_of(game):
    return list(game.city.buildings[0].floors)


def roof_of(game):
    """A place on a flat one that is clear of its fittings."""
    top = floors_of(game)[-1]
    cell, height = game.city.cell_metres, top.base + 3
    places = [
        ((top.x + x + 0.5) * cell, height, (top.y + y + 0.5) * cell)
        for x in range(top.width)
        for y in range(top.height)
    ]
    return next(
        at
        for at in places
        if (hit := game.raycast((at[0], height + 9, at[2]), (0, -1, 0))).position.y < height
        and hit.position.y > height - 0.5
        and game.find_path(STREET, at)
    )


def act(game, ticks=1, **actions):
    for _ in range(ticks):
        internals(game).tick_unseen([Actions(**actions)])
    return game.player.position


def walk_to(game, goal):
    """Along `find_path`. Returns whether the player got there."""
    stride = 2 * game.player.speed / 30
    path = game.find_path(game.player, goal)
    for x, _, z in path or ():
        at = game.player.position
        for _ in range(int(math.hypot(x - at.x, z - at.z) / stride) + 8):
            if (left := math.hypot(x - at.x, z - at.z)) < 0.02:
                break
            at = act(game, move=((x - at.x) / max(left, stride), (z - at.z) / max(left, stride)), run=True)
    return bool(path) and math.dist(game.player.position, goal) < 0.35
