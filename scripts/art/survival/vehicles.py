"""The three ways out of the city."""

import itertools

import numpy as np

from glowtown import Quat
from glowtown.city.dressing.modelling import Ring, oblong, ring
from glowtown.mesh.model import Animation, Channel, Model, Node
from scripts.art.workshop import Workshop, assemble, paint

_IRON, _STEEL, _WHITE = paint("262932"), paint("9aa3b0"), paint("eeeee6")
_ORANGE, _NAVY = paint("ff6a1f", 9), paint("244a9c")
_WINDOW, _LAMP = paint("ffbc66", 42), paint("fff4d6", 100)
_RED, _GREEN, _BLUE, _AMBER = (paint(colour, 100) for colour in ("ff3020", "30ff70", "58a8ff", "ff7a18"))
# From the bow to the stern: how far forward, half the beam, and how much the deck rises.
_STATIONS = ((5.6, 0.1, 0.55), (4.5, 1.0, 0.36), (3.0, 1.65, 0.18), (1.0, 1.9, 0.04), (-3.0, 1.9, 0), (-5.4, 1.6, 0))


def _hull(y: float, beam: float, length: float, sheer: float = 1) -> Ring:
    side = [(half * beam, y + rise * sheer, z * length) for z, half, rise in _STATIONS]
    return side + [(-x, height, z) for x, height, z in side[::-1]]


def _boat() -> Model:
    shop = Workshop()
    shop.loft([_hull(-0.7, 0.5, 0.8, 0), _hull(0.15, 0.86, 0.92, 0)], paint("b02a22"))
    shop.loft([_hull(0.15, 0.86, 0.92, 0), _hull(0.32, 0.89, 0.935, 0.2)], _WHITE)
    shop.loft([_hull(0.32, 0.89, 0.935, 0.2), _hull(0.95, 0.98, 0.99)], _NAVY)
    shop.loft([_hull(0.95, 0.98, 0.99), _hull(1.05, 1.04, 1.01), _hull(1.3, 1, 1), _hull(1.3, 0.87, 0.96)], _ORANGE)
    shop.loft([_hull(1.3, 0.87, 0.96), deck := _hull(0.9, 0.85, 0.95)], _WHITE)
    for station in range(len(_STATIONS) - 1):
        shop.face([deck[station], deck[station + 1], deck[-station - 2], deck[-station - 1]], paint("b98b55"))

    sill, eaves = oblong(1.2, -1.1, 2.2, 2.1), oblong(1.1, -1.0, 1.75, 2.9)
    shop.loft([oblong(1.25, -1.1, 2.3, 0.9), sill], _WHITE)
    shop.loft([sill, eaves], _WINDOW)
    for low, high in zip(sill, eaves, strict=True):
        shop.bar(low, high, 0.13, _NAVY)
    shop.bar((0, 2.1, 2.2), (0, 2.9, 1.75), 0.09, _NAVY)
    shop.block((0.7, 1.95, 0.14), (0, 0.9, -1.1), _NAVY)
    shop.block((2.5, 0.2, 3.1), (0, 2.9, 0.35), _ORANGE, taper=0.94)
    shop.block((1.5, 0.5, 1.5), (0, 1.05, 3.0), _WHITE, _ORANGE, taper=0.8)
    shop.turned([(0.16, 1.2), (0.12, 1.7), (0.22, 1.75)], _IRON, z=4.5, sides=6)

    shop.bar((0, 3.1, -0.3), (0, 4.7, -0.55), 0.1, _WHITE)
    shop.bar((-0.8, 4.1, -0.45), (0.8, 4.1, -0.45), 0.07, _WHITE)
    shop.turned([(0.2, 4.7), (0.2, 4.95), (0.1, 5.05)], _BLUE, z=-0.55, sides=6)
    shop.turned([(0.36, 3.1), (0.4, 3.3), (0.2, 3.45)], _WHITE, z=0.4)
    shop.bar((0, 3.35, 1.15), (0, 3.35, 1.55), 0.27, _IRON, 8)
    shop.bar((0, 3.35, 1.55), (0, 3.35, 1.62), 0.23, _LAMP, 8)
    for way, lamp in ((1, _RED), (-1, _GREEN)):
        shop.block((0.2, 0.2, 0.35), (way * 1.0, 3.1, 1.3), lamp)
        for z in (-0.15, 0.85):
            shop.bar((way * 1.2, 2.1, z), (way * 1.1, 2.9, z), 0.1, _NAVY)
        shop.block((0.45, 0.35, 2.8), (way * 1.2, 0.9, -3.1), _NAVY, _WHITE)
        for z in (-2.8, -1.0, 0.8):
            shop.bar((way * 1.8, 0.7, z), (way * 2.1, 0.7, z), 0.36, _IRON, 8)
        shop.bar((way * 1.45, 1.3, -5.15), (way * 1.45, 2.1, -5.15), 0.06, _WHITE)
        shop.block((0.2, 0.22, 0.2), (way * 1.45, 2.1, -5.15), _LAMP)
    shop.bar((-1.45, 1.85, -5.15), (1.45, 1.85, -5.15), 0.06, _WHITE)
    lifebelt = ring(8, 0.42, 0.98, z=-3.3)
    for number, ends in enumerate(itertools.pairwise([*lifebelt, lifebelt[0]])):
        shop.bar(*ends, 0.13, _ORANGE if number % 2 else _WHITE)
    return assemble([shop])


def _bus() -> Model:
    shop, yellow = Workshop(), paint("f5a81a", 7)
    shop.solid([oblong(1.3, -5, 3.6, 0.55), sill := oblong(1.3, -5, 3.6, 1.8)], yellow)
    shop.loft([sill, eaves := oblong(1.24, -4.95, 3.4, 2.6)], _WINDOW)
    shop.loft([eaves, oblong(1.3, -5, 3.55, 2.62), shoulder := oblong(1.27, -5, 3.55, 2.88)], yellow)
    shop.loft([shoulder, oblong(0.9, -4.75, 3.25, 3.1)], _WHITE, _WHITE)
    shop.solid([oblong(1.0, 3.6, 4.9, 0.55), oblong(1.0, 3.6, 4.9, 1.45), oblong(0.85, 3.6, 4.7, 1.7)], yellow)
    for height in (1.05, 1.45):
        shop.block((2.65, 0.1, 8.64), (0, height, -0.7), _IRON)
    shop.block((2.7, 0.28, 0.25), (0, 0.45, -5.05), _IRON)
    shop.block((2.7, 0.45, 0.5), (0, 0.3, 5.0), _STEEL, taper=0.8)
    shop.block((1.0, 0.6, 0.08), (0, 0.8, 4.92), _IRON)
    shop.block((1.3, 0.22, 0.1), (0, 2.65, 3.56), _GREEN)
    shop.bar((0, 1.8, 3.6), (0, 2.6, 3.4), 0.08, _IRON)
    shop.block((0.1, 1.25, 1.1), (-1.3, 0.58, 2.9), _IRON)
    for z in (2.65, 3.15):
        shop.block((0.1, 0.95, 0.36), (-1.32, 0.76, z), _WINDOW)
    for way in (1, -1):
        for window in range(8):
            z = -4.95 + window * 1.21
            shop.bar((way * 1.25, 1.8, z), (way * 1.2, 2.6, min(z, 3.38)), 0.16, _IRON)
        for z in (-3.0, 4.0):
            shop.bar((way * 0.95, 0.56, z), (way * 1.38, 0.56, z), 0.58, _IRON, 10)
            shop.bar((way * 1.38, 0.56, z), (way * 1.42, 0.56, z), 0.28, _STEEL, 6)
        shop.block((0.5, 0.2, 1.35), (way * 1.17, 1.12, 4.2), yellow, taper=0.8)
        shop.bar((way * 0.75, 1.15, 4.88), (way * 0.75, 1.15, 5.0), 0.21, _LAMP, 8)
        shop.block((0.3, 0.26, 0.1), (way * 1.0, 1.17, -5.02), _RED)
        shop.block((0.4, 0.2, 0.3), (way * 0.55, 3.1, 2.9), _AMBER, taper=0.8)
        shop.bar((way * 0.85, 3.22, -4.4), (way * 0.85, 3.22, -0.4), 0.07, _IRON)
    luggage = (("c8452f", 0.25, -3.8, 0.9), ("2f7fb8", -0.2, -2.8, 0.8), ("647a35", 0.1, -1.4, 1.4))
    for colour, x, z, length in luggage:
        shop.block((1.1, 0.42, length), (x, 3.1, z), paint(colour), taper=0.9)
    for width, depth in ((1.4, 0.46), (0.46, 1.4)):
        shop.block((width, 0.03, depth), (0, 3.1, 1.2), paint("18e060", 40))
    return assemble([shop])


def _rib(z: float, half: float, low: float, high: float) -> Ring:
    """A cross-section of the helicopter: an oblong with its corners cut. Its sides run from the right, over the top."""
    cut = (high - low) * 0.28
    right = [(half * 0.62, low), (half, low + cut), (half, high - cut), (half * 0.62, high)]
    return [(x, y, z) for x, y in right + [(-x, y) for x, y in right[::-1]]]


def _fuselage() -> Workshop:
    shop, glass = Workshop(), paint("7fd4f0", 30)
    tail, back, front = _rib(-2.6, 0.36, 1.55, 2.25), _rib(-1.3, 1.1, 0.5, 2.4), _rib(1.4, 1.1, 0.5, 2.4)
    nose = _rib(2.6, 0.85, 0.58, 1.55)
    shop.solid([_rib(-6.1, 0.12, 1.95, 2.25), _rib(-4.9, 0.2, 1.82, 2.25)], _ORANGE)
    shop.loft([_rib(-4.9, 0.2, 1.82, 2.25), tail], _WHITE)
    shop.loft([tail, back, front], _ORANGE)
    for side in range(8):
        after = (side + 1) % 8
        shop.face([front[side], front[after], nose[after], nose[side]], glass if 2 <= side <= 4 else _WHITE)
    shop.loft([nose, _rib(3.2, 0.4, 0.8, 1.2)], _ORANGE, _NAVY)
    shop.bar((0, 2.4, 1.4), (0, 1.55, 2.6), 0.06, _NAVY)
    shop.block((1.2, 0.45, 2.5), (0, 2.4, -0.35), _WHITE, taper=0.78)
    shop.turned([(0.16, 2.85), (0.12, 3.2)], _IRON, sides=6)
    shop.solid([oblong(0.07, -6.2, -5.3, 2.2), oblong(0.05, -6.7, -6.25, 3.5)], _ORANGE)
    shop.block((2.0, 0.08, 0.55), (0, 2.0, -4.7), _NAVY)
    shop.block((0.18, 0.18, 0.25), (0, 3.5, -6.48), _RED)
    shop.bar((0, 0.62, 2.7), (0, 0.5, 3.05), 0.22, _LAMP, 8)
    for way, lamp in ((1, _RED), (-1, _GREEN)):
        shop.block((0.08, 1.05, 1.3), (way * 1.1, 0.9, 0.45), _WINDOW)
        shop.block((0.1, 1.05, 0.9), (way * 1.11, 0.9, -0.7), _WHITE)
        shop.block((0.12, 0.36, 0.55), (way * 1.12, 1.45, -0.7), _NAVY)
        shop.bar((way * 0.35, 2.6, -1.3), (way * 0.42, 2.62, -1.85), 0.15, _IRON, 6)
        shop.block((0.14, 0.14, 0.3), (way * 1.0, 2.0, -4.7), lamp)
        shop.bar((way * 1.25, 0.06, -1.5), (way * 1.25, 0.06, 1.9), 0.09, _STEEL)
        shop.bar((way * 1.25, 0.06, 1.9), (way * 1.25, 0.3, 2.3), 0.09, _STEEL)
        for z in (-0.9, 1.1):
            shop.bar((way * 1.25, 0.06, z), (way * 0.75, 0.65, z), 0.07, _STEEL)
    return shop


def _spin(node: int, axis: tuple[int, int, int], turns: int) -> Channel:
    shares = np.linspace(0, 1, 4 * turns + 1, dtype=np.float32)
    rotations = np.asarray(Quat.from_axis_angle(axis, shares * 360 * turns), np.float32)
    return Channel(node, "rotation", shares, rotations)


def _helicopter() -> Model:
    rotor, tail_rotor = Workshop(), Workshop()
    rotor.turned([(0.34, -0.06), (0.34, 0.1), (0.1, 0.22)], _STEEL, sides=6)
    for x, z in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        for length, middle, surface in ((3.8, 2.1, _STEEL), (0.6, 4.3, paint("ffd21f", 30))):
            size = (length if x else 0.34, 0.05, length if z else 0.34)
            rotor.block(size, (x * middle, 0, z * middle), surface)
    tail_rotor.block((0.05, 1.7, 0.18), (0, -0.85, 0), _WHITE)
    nodes = (
        Node("fuselage", parts=(0,)),
        Node("rotor", 0, (0, 3.2, 0), parts=(1,)),
        Node("tail_rotor", 0, (0.18, 2.75, -6.1), parts=(2,)),
    )
    flying = Animation("Fly", (_spin(1, (0, 1, 0), 2), _spin(2, (1, 0, 0), 4)))
    return assemble([_fuselage(), rotor, tail_rotor], nodes, [flying], least_glow=10)


MODELS = {"boat": _boat, "bus": _bus, "helicopter": _helicopter}
