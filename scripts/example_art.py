"""Writes the pictures that the examples use."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "art"
INKS = {
    ".": "#00000000", "k": "#2b2140", "w": "#fff6e8", "o": "#f08a3c", "r": "#c4552d", "p": "#f7b6c2",
    "y": "#ffd84a", "d": "#d9971e",
}  # fmt: skip
FOX = """
................
.........k...k..
........kok.kok.
........kpokopk.
........koooook.
.kk....koooooook
kwwk...kookookok
kwwok..kwwooowwk
.kookkkkkwwwkwk.
.koooooookwwwk..
..kroooooowwk...
...koooooowwk...
...krooooowk....
"""
LEGS = (
    ("...krk.k.kok....", "...krk...kok....", "...kkk...kkk...."),
    ("..krk.....kok...", ".krk.......kok..", ".kk.........kk.."),
    ("....krk.kok.....", ".....krkok......", ".....kkkkk......"),
)


def drawn(rows: list[str]) -> NDArray[np.uint8]:
    return np.array([[ImageColor.getcolor(INKS[letter], "RGBA") for letter in row] for row in rows], np.uint8)


def coin(width: float) -> NDArray[np.uint8]:
    y, x = np.mgrid[-7.5:8, -7.5:8]
    reach = np.hypot(x / width, y / 5.5)
    rim = np.hypot(x / (width + 1), y / 6.5)
    letters = np.select([rim > 1, reach > 1, (abs(x) < 1) & (abs(y) < 3), x + y < -5], [".", "k", "d", "w"], "y")
    return drawn(["".join(row) for row in letters])


def speckled(colour: str, seed: int) -> NDArray[np.float64]:
    shades = np.random.default_rng(seed).choice([0.86, 0.94, 1, 1, 1.07], (16, 16, 1))
    return np.dstack([shades * ImageColor.getrgb(colour), np.full((16, 16), 255)])


def turf() -> NDArray[np.float64]:
    depth = np.random.default_rng(5).integers(3, 6, 16)
    return np.where((np.arange(16)[:, None] < depth)[..., None], speckled("#62b347", 1), speckled("#96663f", 2))


def bricks(colour: str, mortar: float, height: int, length: int) -> NDArray[np.float64]:
    y, x = np.mgrid[:16, :16]
    tile = speckled(colour, height)
    tile[(y % height == height - 1) | ((x + y // height * length // 2) % length == 0), :3] *= mortar
    return tile


def glass() -> NDArray[np.float64]:
    y, x = np.mgrid[:16, :16]
    tile = np.full((16, 16, 4), (190.0, 228, 245, 70))
    tile[np.isin(x + y, (8, 9, 12)) & (x > 2) & (y > 2)] = 255, 255, 255, 170
    tile[(x % 15 == 0) | (y % 15 == 0)] = 226, 240, 246, 255
    return tile


def stone() -> NDArray[np.float64]:
    """Pale blocks in courses, which repeat without a seam and take any tint."""
    random = np.random.default_rng(3)
    y, x = np.mgrid[:128, :128]
    course, down = np.divmod(y, 32)
    block, across = np.divmod((x + course % 2 * 32) % 128, 64)
    shade = random.uniform(0.82, 0.96, (4, 2))[course, block] + random.normal(0, 0.012, x.shape)
    from_joint = np.minimum(down, across)
    return 255 * np.where(from_joint < 2, 0.62, shade + 0.05 * (from_joint < 4))


def dusk() -> NDArray[np.float64]:
    """A panorama. Its hills are sums of whole waves, so they meet at the back."""
    down, across = np.mgrid[0:1:512j, 0:1:1024j]
    stops = {0: "#14163a", 0.28: "#3b3578", 0.42: "#b0618c", 0.5: "#f7b07a"}
    colours = np.array([ImageColor.getrgb(colour) for colour in stops.values()])
    picture = np.dstack([np.interp(down, list(stops), channel) for channel in colours.T])
    random = np.random.default_rng(3)
    for foot, colour in ((0.485, "#7d4f86"), (0.505, "#4a3468"), (0.53, "#241d42")):
        ridge = sum(np.sin(2 * np.pi * (count * across + random.random())) / count for count in (5, 9, 14, 23, 37))
        cover = np.clip((down - foot + 0.05 * ridge) * 400, 0, 1)[..., None]
        picture += (np.array(ImageColor.getrgb(colour)) - picture) * cover
    return picture


def main() -> None:
    foxes = [drawn([*FOX.split(), *legs]) for legs in LEGS]
    blocks = speckled("#62b347", 1), bricks("#b9583f", 1.35, 4, 8), bricks("#c9a062", 0.7, 4, 16), glass()
    pictures = {
        "sprites": np.hstack([*foxes, *map(coin, (4.5, 3, 1, 3)), turf()]),
        "blocks": np.hstack(blocks),
        "dusk": dusk(),
        "stone": stone(),
    }
    FOLDER.mkdir(exist_ok=True)
    for name, pixels in pictures.items():
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
