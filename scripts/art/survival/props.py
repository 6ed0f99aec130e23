"""Pickups, explosives, and the glowing marks that point them out."""

from dataclasses import replace

import numpy as np

from glowtown.city.dressing.modelling import ring
from glowtown.core.arrays import Floats
from glowtown.mesh.model import CLAMP, Image, Material, Model, Node
from scripts.art.workshop import Workshop, assemble, paint

_IRON, _WHITE, _STICK = paint("30333c"), paint("f4f2ec"), paint("d8301e", 16)
_SPARK = paint("ffb060", 100)
_PICKUP_GLOW = 10


def _ammo() -> Model:
    shop, olive = Workshop(), paint("86a03e")
    shop.block((1.0, 0.42, 0.56), (0, 0, 0), olive, paint("4d5f28"))
    shop.block((1.03, 0.1, 0.59), (0, 0.17, 0), paint("ffd23e", 60))
    for x in (-0.52, 0.52):
        shop.block((0.08, 0.47, 0.62), (x, 0, 0), _IRON)
    for x in (-0.3, 0, 0.3):
        shop.turned([(0.125, 0.42), (0.125, 0.76), (0.09, 0.82)], paint("e8a428", 24), x)
        shop.turned([(0.09, 0.82), (0.075, 0.93), (0.015, 1.05)], paint("ff8a3a", 45), x)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _medkit() -> Model:
    shop, cross = Workshop(), paint("08b848", 40)
    shop.block((1.0, 0.5, 0.76), (0, 0, 0), _WHITE)
    shop.block((1.04, 0.06, 0.8), (0, 0.02, 0), _IRON)
    shop.block((1.0, 0.06, 0.76), (0, 0.5, 0), _WHITE, taper=0.92)
    for width, depth in ((0.58, 0.19), (0.19, 0.58)):
        shop.block((width, 0.03, depth), (0, 0.56, 0), cross)
    for width, height in ((0.34, 0.11), (0.11, 0.34)):
        shop.block((width, height, 0.79), (0, 0.29 - height / 2, 0), cross)
    for x in (-0.52, 0.52):
        shop.block((0.06, 0.08, 0.36), (x, 0.32, 0), _IRON)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _planks() -> Model:
    shop, woods = Workshop(), [paint(colour) for colour in ("a8703a", "7c4e28", "bf8a4c")]
    for layer, count in enumerate((3, 3, 2)):
        for place in range(count):
            foot = (0.07 * ((layer + 2 * place) % 3 - 1), 0.15 * layer, 0.25 * (place - (count - 1) / 2))
            shop.block((1.3, 0.125, 0.21), foot, woods[(layer + place) % 3])
    for x in (-0.33, 0.33):
        shop.block((0.09, 0.3, 0.76), (x, 0, 0), strap := paint("2fa8ff", 45))
        shop.block((0.09, 0.15, 0.52), (x, 0.3, 0), strap)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _charge() -> Model:
    shop = Workshop()
    for y, z in ((0.07, -0.08), (0.07, 0.08), (0.2, 0)):
        shop.bar((-0.28, y, z), (0.28, y, z), 0.08, _STICK, 6)
    shop.block((0.22, 0.29, 0.36), (0, 0, 0), _IRON, taper=0.6)
    shop.block((0.12, 0.06, 0.14), (0, 0.29, 0), _SPARK)
    return assemble([shop], least_glow=_PICKUP_GLOW)


def _charges() -> Model:
    shop, fuse = Workshop(), paint("b8a078")
    for number, (x, _, z) in enumerate(ring(5, 0.25, 0, twist=0.25)):
        top = 0.72 + 0.04 * (number % 3)
        shop.solid([ring(6, 0.145, y, x, z) for y in (0, top)], _STICK, paint("a82418", 14))
        shop.bar((x, top, z), (0, 0.98, 0), 0.025, fuse)
    shop.solid([ring(5, 0.47, y, twist=0.25) for y in (0.24, 0.42)], _IRON)
    shop.block((0.4, 0.24, 0.1), (0, 0.21, 0.4), paint("ff8a2a", 70))
    shop.turned([(0.02, 0.93), (0.12, 1.04), (0.02, 1.17)], _SPARK, sides=4)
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


def _light(shop: Workshop, opacities: list[float], along: Floats) -> Model:
    """White light, whose opacity runs through `opacities` as `along`, one for each vertex, goes from 0 to 1."""
    strip = np.full((1, 64, 4), 255, np.uint8)
    strip[0, :, 3] = 255 * np.interp(np.linspace(0, 1, 64), np.linspace(0, 1, len(opacities)), opacities)
    part = replace(assemble([shop]).parts[0], uvs=np.column_stack([along, along]).astype(np.float32))
    material = Material("light", (0, 0, 0, 1), image=0, wrap=CLAMP, alpha="blend", emissive=(1.2, 1.2, 1.2))
    return Model((part,), (material,), (Node("light", parts=(0,)),), (Image("fade", strip),))


def _beacon() -> Model:
    shop = Workshop()
    shop.loft([ring(8, 0.2, 0), ring(8, 0.12, 16)], _WHITE)
    return _light(shop, [0.75, 0.55, 0.35, 0.15, 0], shop.shape().vertices["position"][:, 1] / 16)


def _ring() -> Model:
    shop = Workshop()
    shop.loft([ring(48, 1, 0.06), ring(48, 0.7, 0.06)], _WHITE)
    radii = np.linalg.norm(shop.shape().vertices["position"][:, ::2], axis=1)
    return _light(shop, [0.95, 0.95, 0.9, 0.3, 0.15, 0.06, 0], (1 - radii) / 0.3)


def _arrow() -> Model:
    """It lies on the floor, and points along +Z. A dark rim keeps it clear of pale boards."""
    shop = Workshop()
    head, shaft = ((0, 0.85), (0.8, -0.05), (-0.8, -0.05)), ((0.3, 0), (0.3, -0.7), (-0.3, -0.7), (-0.3, 0))
    for size, height, surface in ((1.3, 0.05, _IRON), (1, 0.08, paint("ffffff", 45))):
        for outline in (head, shaft):
            middle = np.mean(outline, axis=0)
            shop.face([(x, height, z) for x, z in (middle + (outline - middle) * size).tolist()], surface)
    return assemble([shop])


def _helipad() -> Model:
    shop, marking = Workshop(), paint("f4f2ec", 30)
    shop.loft([ring(16, 3.8, 0), ring(16, 3.7, 0.03)], _IRON, paint("2f5d62"))
    for size, x in (((0.45, 0.02, 2.8), -0.9), ((0.45, 0.02, 2.8), 0.9), ((1.35, 0.02, 0.45), 0)):
        shop.block(size, (x, 0.03, 0), marking)
    return assemble([shop])


_MAKERS = _ammo, _medkit, _planks, _charge, _charges, _drum, _beacon, _ring, _arrow, _helipad
MODELS = {make.__name__[1:]: make for make in _MAKERS}
