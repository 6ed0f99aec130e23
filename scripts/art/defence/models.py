"""The towers, the wall, the lantern, the Gloom, and the marks on the ground. A tile is 6 m square."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from glowtown.city.dressing.modelling import Surface, ring
from glowtown.mesh.model import Animation, Channel, Model, Node
from scripts.art.workshop import Workshop, assemble, paint

STONE, PALE, PAVING, FOOTING = paint("bfab88"), paint("dccfb2"), paint("94846c"), paint("7d7368")
IRON, GOLD, WHITE = paint("343a4e"), paint("f5b935", 12), paint("ffffff")
RED, BLUE, TEAL = paint("e2492f", 8), paint("2f6fe0", 8), paint("14b8a0", 8)
FLAME, EMBER, LIGHT = paint("ffd23e", 70), paint("ff6a1e", 60), paint("ffc84a", 60)
HEAD_METRES = 4.6
"""Where a tower's head stands. The game's rules.lua has the same number."""
LEVELS = ("level_2", "level_3")
SIDES = {"east": (1, 0), "south": (0, 1), "west": (-1, 0), "north": (0, -1)}
CORNERS = [(x, z) for x in (-1, 1) for z in (-1, 1)]


def _with_parts(body: Workshop, parts: dict[str, Workshop]) -> Model:
    """The game hides those of the named parts that it doesn't want."""
    nodes = [Node(name, parts=(index,)) for index, name in enumerate(["body", *parts])]
    return assemble([body, *parts.values()], nodes)


def wall() -> Model:
    """Each side's battlement is a part, so that walls that meet have one walk along their tops."""
    body = Workshop()
    body.box((6, 0.6, 6), (0, 0, 0), FOOTING)
    body.box((6, 1.7, 6), (0, 0.6, 0), STONE, PAVING)
    for x, z in CORNERS:
        body.box((1.1, 1.1, 1.1), (2.45 * x, 2.3, 2.45 * z), STONE, PALE)
    parts = {name: Workshop() for name in SIDES}
    for name, (x, z) in SIDES.items():
        parts[name].box((0.8 if x else 3.8, 0.45, 0.8 if z else 3.8), (2.6 * x, 2.3, 2.6 * z), STONE, PALE)
        parts[name].box((0.8 if x else 1.5, 0.65, 0.8 if z else 1.5), (2.6 * x, 2.75, 2.6 * z), STONE, PALE)
    return _with_parts(body, parts)


def tower(colour: Surface) -> Model:
    """Its second level adds turrets, and its third gilds them."""
    body, second, third = Workshop(), Workshop(), Workshop()
    body.box((6, 0.6, 6), (0, 0, 0), FOOTING)
    body.block((6, 1.2, 6), (0, 0.6, 0), STONE, PAVING, taper=0.94)
    body.turned([(2.45, 1.8), (2.2, 3.6)], PALE)
    body.turned([(2.2, 3.5), (2.8, 4.1), (2.8, HEAD_METRES)], colour)
    for x, z in CORNERS:
        second.turned([(0.7, 1.8), (0.7, 4.4)], PALE, 2.3 * x, 2.3 * z, sides=6)
        second.turned([(0.95, 4.4), (0.01, 6)], colour, 2.3 * x, 2.3 * z, sides=6)
        third.turned([(0.05, 5.5), (0.5, 6.1), (0.01, 7)], GOLD, 2.3 * x, 2.3 * z, sides=4)
    third.box((6.1, 0.7, 6.1), (0, 1.2, 0), GOLD, colour)
    return _with_parts(body, dict(zip(LEVELS, (second, third), strict=True)))


def brazier_head() -> Model:
    shop = Workshop()
    shop.turned([(0.9, 0), (0.7, 0.3), (2.05, 1.2), (2.05, 1.45)], IRON)
    shop.turned([(1.7, 1.45), (1.3, 1.7)], EMBER)
    shop.turned([(0.8, 1.6), (1.1, 2.4), (0.01, 4.6)], FLAME, sides=5)
    for step, (x, _, z) in enumerate(ring(5, 1.05, 0)):
        shop.turned([(0.45, 1.6), (0.6, 2.1), (0.01, 3.1 + 0.4 * (step % 2))], EMBER, x, z, sides=4)
    return assemble([shop])


def mortar_head() -> Model:
    """It fires toward +Z."""
    shop = Workshop()
    shop.turned([(1.8, 0), (1.7, 0.35)], PALE)
    for x in (-1.25, 1.25):
        shop.block((0.5, 1.3, 1.9), (x, 0.35, -0.2), GOLD, taper=0.6)
    shop.bar((0, 0.7, -0.8), (0, 2.5, 1.0), 1.05, IRON, 8)
    shop.bar((0, 2.3, 0.8), (0, 2.75, 1.25), 1.3, GOLD, 8)
    shop.bar((0, 2.7, 1.2), (0, 2.8, 1.3), 0.85, paint("12131c"), 8)
    return assemble([shop])


def prism_head() -> Model:
    shop = Workshop()
    shop.turned([(1.5, 0), (0.8, 0.6)], PALE, sides=6)
    for x, _, z in ring(3, 1, 0):
        shop.bar((0.9 * x, 0.3, 0.9 * z), (1.8 * x, 2, 1.8 * z), 0.25, GOLD)
    low, middle, high = ring(6, 0.01, 0.7), ring(6, 1.3, 2.4), ring(6, 0.01, 5)
    for side in range(6):
        facet = paint(("5ff5e6", "c4fff6")[side % 2], 45)
        shop.face([middle[side], high[side], middle[side - 1]], facet)
        shop.face([low[side], middle[side], middle[side - 1]], paint("1fc8d8", 40))
    return assemble([shop])


def lantern() -> Model:
    """It stands on 2 x 2 tiles. The light is a part, so that it can go out."""
    body, light = Workshop(), Workshop()
    body.turned([(6.4, 0), (6.4, 0.6)], STONE)
    body.turned([(5.3, 0.6), (5.3, 1.2)], PALE)
    for step, surface in enumerate((FOOTING, STONE, PALE)):
        body.turned([(3.7 - 0.35 * step, 1.2 + 2.2 * step), (3.35 - 0.35 * step, 3.4 + 2.2 * step)], surface)
    body.turned([(2.65, 7.6), (4.1, 8.5), (4.1, 9)], GOLD)
    for x, _, z in ring(8, 3.2, 0, twist=0.5):
        body.bar((x, 9, z), (x, 14, z), 0.2, IRON)
    body.turned([(3.6, 14), (3.6, 14.3), (1.2, 16), (0.4, 17)], BLUE)
    body.turned([(0.1, 16.9), (0.7, 17.5), (0.01, 18.4)], GOLD, sides=6)
    body.turned([(1.2, 9), (0.7, 10.5)], IRON)
    light.turned([(3.1, 9), (3.1, 14)], LIGHT)
    return _with_parts(body, {"light": light})


def gate() -> Model:
    """A pool of Gloom inside a ring of shards."""
    shop = Workshop()
    shop.turned([(5.2, 0), (4.8, 0.35)], paint("2c1650"), sides=12)
    for step, colour in enumerate(("7a2fe0", "b95cff", "f2c4ff")):
        shop.turned([(4.1 - 1.35 * step, 0.35), (4 - 1.35 * step, 0.5 + 0.1 * step)], paint(colour, 45), sides=12)
    for step, (x, _, z) in enumerate(ring(7, 5, 0)):
        height = 3.5 + 1.3 * (step % 3)
        rings = [ring(4, 0.7, 0, x, z), ring(4, 1, height / 3, 1.1 * x, 1.1 * z), ring(4, 0.01, height, x, z)]
        shop.solid(rings, paint("5b2aa8", 16))
    return assemble([shop])


def gloom(colour: str, girth: float, ears: float, eyes: str = "fff2a8") -> Model:
    """Thousands are drawn, so it has only 31 triangles. It faces +Z, and bounds along."""
    shop, skin = Workshop(), paint(colour, 18)
    levels = ((0.3, 0), (0.5, 0.75), (0.26, 1.3))
    shop.loft([ring(5, girth * radius, y, twist=1.25) for radius, y in levels], skin, skin)
    for side in (-1, 1):
        x = side * girth
        shop.loft([ring(3, 0.17, 1.2, 0.2 * x), ring(3, 0, 1.3 + ears, 0.42 * x)], skin)
        eye = [(0.06 * x, 0.8, 0.45 * girth), (0.33 * x, 0.85, 0.43 * girth), (0.25 * x, 1.15, 0.3 * girth)]
        shop.face(eye[::side], paint(eyes, 60))
    turn = np.linspace(0, 1, 9)
    hop = np.outer(np.abs(np.sin(turn * math.tau)), (0, 0.3, 0))
    sway = np.outer(np.sin(turn * math.tau), (0, 0, 0.1, 0)) + np.array([0.08, 0, 0, 0.99])
    sway /= np.linalg.norm(sway, axis=1, keepdims=True)
    moves = {"translation": hop, "rotation": sway}
    channels = tuple(
        Channel(0, path, turn.astype(np.float32), values.astype(np.float32)) for path, values in moves.items()
    )
    return assemble([shop], animations=[Animation("walk", channels)])


def reach() -> Model:
    """A ring 1 m in radius, to be tinted and scaled."""
    shop = Workshop()
    shop.loft([ring(48, 1, 0), ring(48, 0.97, 0)], WHITE)
    return assemble([shop])


def flare() -> Model:
    """A ring of flames, 1 m in radius, that spreads from a brazier."""
    shop = Workshop()
    tips, roots, heels = ring(14, 1, 0.06, twist=0.5), ring(14, 0.86, 0), ring(14, 0.8, 0, twist=0.5)
    for step, tip in enumerate(tips):
        left, right = roots[step], roots[(step + 1) % len(tips)]
        shop.face([left, tip, right], paint("ff7a1e"))
        shop.face([left, right, heels[step]], paint("ffd23e"))
    return assemble([shop])


def cursor() -> Model:
    """The corners of a tile."""
    shop = Workshop()
    for x, z in CORNERS:
        shop.box((2.4, 0.5, 0.9), (2.6 * x, 0, 3.35 * z), WHITE)
        shop.box((0.9, 0.5, 1.5), (3.35 * x, 0, 2.15 * z), WHITE)
    return assemble([shop])


MODELS: dict[str, Callable[[], Model]] = {
    **{make.__name__: make for make in (wall, lantern, gate, reach, flare, cursor)},
    **{make.__name__: make for make in (brazier_head, mortar_head, prism_head)},
    "brazier": partial(tower, RED),
    "mortar": partial(tower, BLUE),
    "prism": partial(tower, TEAL),
    "imp": partial(gloom, "a855ff", 1.15, 0.5),
    "dart": partial(gloom, "ff4fa8", 0.9, 0.8),
    "ogre": partial(gloom, "d9c2ff", 1.35, 0.45, "e01848"),
}
