"""Pickups, explosives, and the glowing marks that point them out."""

from dataclasses import replace

import numpy as np

from glowtown.city.dressing.shapes.modelling import ring
from glowtown.mesh.model import Image, Material, Model, Node

from .workshop import Workshop, assemble, paint

_IRON, _WHITE, _STICK = paint("30333c"), paint("f4f2ec"), paint("e8402a", 14)
_PICKUP_GLOW = 10


def _ammo() -> Model:
    shop, olive = Workshop(), paint("647a35")
    shop.block((1.0, 0.42, 0.56), (0, 0, 0), olive, paint("333f1e"))
    shop.block((1.03, 0.1, 0.59), (0, 0.17, 0), paint("ffd23e", 60))
    for x in (-0.52, 0.52):
        shop.block((0.08, 0.47, 0.62), (x, 0, 0), _IRON)
    for x in (-0.3, 0, 0.3):
        shop.turned([(0.125, 0.42), (0.125, 0.76), (0.09, 0.82)], paint("ffc63a", 30), x)
        shop.turned([(0.09, 0.82), (0.075, 0.93), (0.015, 1.05)], paint("ff9a4a", 55), x)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _medkit() -> Model:
    shop, cross = Workshop(), paint("18e060", 50)
    shop.block((1.0, 0.5, 0.76), (0, 0, 0), _WHITE)
    shop.block((1.04, 0.06, 0.8), (0, 0.02, 0), _IRON)
    shop.block((1.0, 0.06, 0.76), (0, 0.5, 0), _WHITE, taper=0.92)
    for width, depth in ((0.58, 0.19), (0.19, 0.58)):
        shop.block((width, 0.03, depth), (0, 0.56, 0), cross)
    for width, height in ((0.34, 0.11), (0.11, 0.34)):
        shop.block((width, height, 0.79), (0, 0.29 - height / 2, 0), cross)
    for x in (-0.52, 0.52):
        shop.block((0.06, 0.08, 0.36), (x, 0.32, 0), _IRON)
    return assemble([shop], least_glow=_PICKUP_GLOW + 4)


def _planks() -> Model:
    shop, woods = Workshop(), [paint(colour) for colour in ("e0a55c", "b97c3e", "f0c27c")]
    for layer, count in enumerate((3, 3, 2)):
        for place in range(count):
            foot = (0.07 * ((layer + 2 * place) % 3 - 1), 0.15 * layer, 0.25 * (place - (count - 1) / 2))
            shop.block((1.3, 0.125, 0.21), foot, woods[(layer + place) % 3])
    for x in (-0.33, 0.33):
        shop.block((0.09, 0.3, 0.76), (x, 0, 0), strap := paint("5fd4ff", 55))
        shop.block((0.09, 0.15, 0.52), (x, 0.3, 0), strap)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _bundle(shop: Workshop, size: float, y: float = 0) -> None:
    """Three sticks and a timer, `size` metres long."""
    for height, z in ((0.13, -0.13), (0.13, 0.13), (0.35, 0)):
        ends = [(x * size, y + height * size, z * size) for x in (-0.5, 0.5)]
        shop.bar(*ends, 0.14 * size, _STICK, 6)
    for x in (-0.3, 0.3):
        shop.block((0.08 * size, 0.5 * size, 0.64 * size), (x * size, y, 0), _IRON, taper=0.55)
    shop.block((0.34 * size, 0.14 * size, 0.26 * size), (0, y + 0.44 * size, 0), _IRON)
    shop.block((0.24 * size, 0.05 * size, 0.17 * size), (0, y + 0.58 * size, 0), paint("ffb060", 100))


def _charge() -> Model:
    _bundle(shop := Workshop(), 0.55)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _charges() -> Model:
    shop = Workshop()
    shop.block((1.06, 0.3, 0.72), (0, 0, 0), paint("4a4f5c"))
    shop.block((1.1, 0.09, 0.76), (0, 0.14, 0), paint("ff7a2a", 60))
    _bundle(shop, 0.95, 0.3)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _drum() -> Model:
    shop, red, rim, yellow = Workshop(), paint("e02a1e", 12), paint("9c1a16", 10), paint("ffd21f", 40)
    shop.turned([(0.42, 0), (0.42, 1.17)], red, sides=12)
    for height in (0, 0.36, 0.78):
        shop.turned([(0.455, height), (0.455, height + 0.06)], rim, sides=12)
    lip = [ring(12, radius, y, twist=0.5) for radius, y in ((0.455, 1.13), (0.455, 1.2), (0.39, 1.2), (0.39, 1.17))]
    shop.loft(lip, rim)
    low, high = ring(12, 0.45, 0.42, twist=0.5), ring(12, 0.45, 0.78, twist=1.5)
    for side in range(12):
        shop.face([low[side], high[side], high[side - 1], low[side - 1]], yellow if side % 2 else _IRON)
    # The lid is most of what shows from above.
    shop.face(ring(3, 0.3, 1.18, twist=0.75), yellow)
    shop.face(ring(3, 0.12, 1.19, twist=0.75), _IRON)
    return assemble([shop])


def _light(shop: Workshop, opacities: list[float], along: np.ndarray) -> Model:
    """White light, whose opacity runs through `opacities` as `along`, one for each vertex, goes from 0 to 1."""
    strip = np.full((1, 64, 4), 255, np.uint8)
    strip[0, :, 3] = 255 * np.interp(np.linspace(0, 1, 64), np.linspace(0, 1, len(opacities)), opacities)
    part = replace(assemble([shop]).parts[0], uvs=np.column_stack([along, along]).astype(np.float32))
    material = Material("light", (0, 0, 0, 1), image=0, clamp=True, alpha="blend", emissive=(1.3, 1.3, 1.3))
    return Model((part,), (material,), (Node("light", parts=(0,)),), (Image("fade", strip),))


def _beacon() -> Model:
    shop = Workshop()
    shop.loft([ring(8, 0.2, 0), ring(8, 0.12, 16)], _WHITE)
    return _light(shop, [0.75, 0.55, 0.35, 0.15, 0], shop.shape().vertices["position"][:, 1] / 16)


def _ring() -> Model:
    shop = Workshop()
    shop.loft([ring(48, 1, 0.06), ring(48, 0.76, 0.06)], _WHITE)
    radii = np.linalg.norm(shop.shape().vertices["position"][:, ::2], axis=1)
    return _light(shop, [0.95, 0.95, 0.3, 0.16, 0.07, 0], (1 - radii) / 0.24)


MODELS = {make.__name__[1:]: make for make in (_ammo, _medkit, _planks, _charge, _charges, _drum, _beacon, _ring)}
