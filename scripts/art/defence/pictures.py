"""The icons, which are drawn from the models so that they match, and the logo."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from glowtown.mesh.model import Model
from scripts.art.workshop import Workshop, assemble, paint

from . import models
from .models import HEAD_METRES, LEVELS, MODELS

_FINE = 3
_INK = "#1d1238"
_SUN = np.array([-0.35, 0.8, 0.5])


def _axes(yaw: float, pitch: float) -> np.ndarray:
    """The rows are the picture's right, its up, and the way to the eye."""
    (sin, rise), (cos, level) = np.sin(np.radians([yaw, pitch])), np.cos(np.radians([yaw, pitch]))
    return np.array([(cos, 0, -sin), (-sin * rise, level, -cos * rise), (sin * level, rise, cos * level)])


def _faces(model: Model, lift: float) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3, 3) corners, and (n, 3) colours in the sun."""
    colours, glows = (image.rgba[0, :, :3].astype(float) for image in model.images)
    corners, shades = [], []
    for part in (model.parts[node.parts[0]] for node in model.nodes if node.name not in LEVELS):
        triangles = part.triangles.reshape(-1, 3)
        texels = (part.uvs[triangles[:, 0], 0] * len(colours)).astype(int)
        light = 0.68 + 0.36 * np.maximum(part.normals[triangles[:, 0]] @ _SUN, -0.2)
        corners.append(part.positions[triangles] + (0, lift, 0))
        shades.append(colours[texels] * np.where(glows[texels].max(axis=1) > 150, 1, light)[:, None])
    return np.concatenate(corners), np.concatenate(shades)


def _portrait(pieces: Sequence[tuple[Model, float]], size: int, yaw: float = 35, pitch: float = 26) -> Image.Image:
    """Each piece is a model, and how high it stands."""
    corners, shades = map(np.concatenate, zip(*(_faces(*piece) for piece in pieces), strict=True))
    seen = corners @ _axes(yaw, pitch).T * (1, -1, 1)
    low, high = seen.min(axis=(0, 1)), seen.max(axis=(0, 1))
    side = size * _FINE
    seen = (seen - (low + high) / 2) * (0.88 * side / (high - low)[:2].max()) + side / 2
    pixels, depth = np.zeros((side, side, 4), np.uint8), np.full((side, side), -np.inf)
    y, x = np.mgrid[:side, :side]
    for triangle, shade in zip(seen, shades, strict=True):
        flat = np.column_stack([triangle[:, :2], np.ones(3)])
        if np.linalg.det(flat) < -1:
            mask = Image.new("1", (side, side))
            ImageDraw.Draw(mask).polygon([tuple(corner) for corner in triangle[:, :2].tolist()], 1)
            across, down, level = np.linalg.solve(flat, triangle[:, 2])
            nearness = np.clip(across * x + down * y + level, triangle[:, 2].min(), triangle[:, 2].max())
            shows = np.array(mask) & (nearness > depth)
            depth[shows] = nearness[shows]
            pixels[shows] = (*np.minimum(shade, 255), 255)
    return _outlined(Image.fromarray(pixels), 2.5 * _FINE).resize((size, size), Image.Resampling.BOX)


def _outlined(picture: Image.Image, width: float) -> Image.Image:
    backing = Image.new("RGBA", picture.size, _INK)
    spread = picture.getchannel("A").filter(ImageFilter.GaussianBlur(width / 1.6))
    backing.putalpha(spread.point(lambda level: 255 * (level > 14)))
    return Image.alpha_composite(backing, picture)


def _icon(make: Callable[[], Model], yaw: float = 35, pitch: float = 26) -> Image.Image:
    return _portrait([(make(), 0)], 128, yaw, pitch)


def _tower(name: str) -> Image.Image:
    return _portrait([(MODELS[name](), 0), (MODELS[f"{name}_head"](), HEAD_METRES)], 128, 55)


def _road() -> Model:
    shop = Workshop()
    shop.box((4.4, 0.6, 6), (0, 0, 0), paint("565d70"))
    for x in (-2.6, 2.6):
        shop.box((0.8, 0.9, 6), (x, 0, 0), models.STONE, models.PALE)
    for z in (-1.6, 1.6):
        shop.box((0.5, 0.08, 1.9), (0, 0.6, z), models.WHITE)
    return assemble([shop])


def _coins(stacks: Sequence[tuple[float, float, int]]) -> Model:
    shop = Workshop()
    for x, z, count in stacks:
        for step in range(count):
            rings = [models.ring(12, 1, 0.4 * step + y, x + 0.08 * (step % 2), z) for y in (0, 0.4)]
            shop.solid(rings, paint(("f5b935", "dd9420")[step % 2]), paint("ffe27a"))
    return assemble([shop])


def _star(colour: str) -> Image.Image:
    picture = Image.new("RGBA", (288, 288), f"{colour}00")
    spokes = [(step * np.pi / 5, 62 if step % 2 else 130) for step in range(10)]
    points = [(144 + length * np.sin(angle), 156 - length * np.cos(angle)) for angle, length in spokes]
    ImageDraw.Draw(picture).polygon(points, colour)
    return picture.reduce(3)


# Each letter is strokes on a grid that is 10 high, and then its width.
_ROUND = [(2, 0), (4, 0), (6, 2), (6, 8), (4, 10), (2, 10), (0, 8), (0, 2), (2, 0), (4, 0)]
_LETTERS = {
    "G": ([[(5.6, 0), (2, 0), (0, 2), (0, 8), (2, 10), (6, 10), (6, 5.4), (3.8, 5.4)]], 6),
    "L": ([[(0, 0), (0, 10), (4.6, 10)]], 4.2),
    "O": ([_ROUND], 6),
    "M": ([[(0, 10), (0, 0), (4, 6), (8, 0), (8, 10)]], 8),
    "T": ([[(0, 0), (6, 0)], [(3, 0), (3, 10)]], 6),
    "I": ([[(0, 0), (0, 10)]], 0),
    "D": ([[(0, 0), (3.6, 0), (6, 2.4), (6, 7.6), (3.6, 10), (0, 10), (0, 0)]], 6),
    "E": ([[(5, 0), (0, 0), (0, 10), (5, 10)], [(0, 5), (3.8, 5)]], 5),
}


def _word(size: tuple[int, int], top: float, unit: float) -> Image.Image:
    """A mask of the game's name, centred."""
    mask = Image.new("L", size)
    pen, gap, weight = ImageDraw.Draw(mask), 3.7, 2.7 * unit
    left = (size[0] - unit * (sum(_LETTERS[letter][1] + gap for letter in "GLOOMTIDE") - gap)) / 2
    for strokes, width in map(_LETTERS.get, "GLOOMTIDE"):
        for stroke in strokes:
            points = [(left + x * unit, top + y * unit) for x, y in stroke]
            pen.line(points, 255, round(weight))
            for point in points:
                pen.circle(point, weight / 2 - 1, 255)
        left += (width + gap) * unit
    return mask


def _logo() -> Image.Image:
    """The lantern between two towers, over golden letters in which the Gloom is rising."""
    size = width, height = 1600, 800
    y, x = np.mgrid[:height, :width]
    picture = Image.new("RGBA", size, "#ffd76a")
    halo = np.clip(1 - np.hypot((x - 800) / 1.7, y - 230) / 230, 0, 1) ** 1.6
    picture.putalpha(Image.fromarray((235 * halo).astype(np.uint8)))
    for name, left, side in (("imp", 110, 170), ("dart", 260, 190), ("ogre", 1160, 210), ("imp", 1340, 160)):
        picture.alpha_composite(
            _portrait([(MODELS[name](), 0)], side, 12 if left > 800 else -12, 8), (left, 545 - side)
        )
    for name, left, yaw in (("brazier", 420, 30), ("mortar", 880, 65)):
        pieces = [(MODELS[name](), 0), (MODELS[f"{name}_head"](), HEAD_METRES)]
        picture.alpha_composite(_portrait(pieces, 310, yaw, 10), (left, 245))
    picture.alpha_composite(_portrait([(models.lantern(), 0)], 560, 0, 8), (520, 0))

    share = np.clip((y - 520) / 220, 0, 1)[..., None]
    gold = (255, 240, 170) + share * np.array([0, -95, -140])
    is_under = (y > 672 + 13 * np.sin(x / 38))[..., None]
    word = Image.fromarray(np.where(is_under, (176, 98, 255), gold).astype(np.uint8))
    word.putalpha(_word(size, 545, 18.5))
    word = _outlined(word, 16)
    shadow = Image.new("RGBA", size, _INK)
    shadow.putalpha(ImageChops.offset(word.getchannel("A"), 0, 12))
    return Image.alpha_composite(Image.alpha_composite(picture, shadow), word).resize((800, 400), Image.Resampling.BOX)


PICTURES: dict[str, Callable[[], Image.Image]] = {
    "logo": _logo,
    "star": partial(_star, "#ffc845"),
    "no_star": partial(_star, "#47357f"),
    "wall": partial(_icon, models.wall),
    "road": partial(_icon, _road, 35, 36),
    "lantern": partial(_icon, models.lantern, 0, 10),
    "imp": partial(_icon, MODELS["imp"], 10, 8),
    "gold": partial(_icon, partial(_coins, [(0, 0, 3)]), 0, 40),
    "sell": partial(_icon, partial(_coins, [(-1, -0.6, 6), (1.1, -0.2, 4), (-0.1, 1.4, 2)]), 0),
    **{name: partial(_tower, name) for name in ("brazier", "mortar", "prism")},
}
