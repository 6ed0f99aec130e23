"""Writes examples/stone.png: pale blocks in courses, which repeat without a seam and take any tint."""

from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 128
BLOCK_WIDTH = 64
BLOCK_HEIGHT = 32
JOINT = 2


def stone() -> Image.Image:
    random = np.random.default_rng(3)
    y, x = np.mgrid[:SIDE, :SIDE]
    course, down = np.divmod(y, BLOCK_HEIGHT)
    block, across = np.divmod((x + course % 2 * BLOCK_WIDTH // 2) % SIDE, BLOCK_WIDTH)
    shade = random.uniform(0.82, 0.96, (SIDE // BLOCK_HEIGHT, SIDE // BLOCK_WIDTH))[course, block]
    shade += random.normal(0, 0.012, (SIDE, SIDE))
    shade += 0.05 * (np.minimum(down, across) < 2 * JOINT)
    shade[np.minimum(down, across) < JOINT] = 0.62
    return Image.fromarray((shade.clip(0, 1) * 255).astype(np.uint8))


if __name__ == "__main__":
    stone().save(Path(__file__).parent.parent / "examples" / "stone.png", optimize=True)
