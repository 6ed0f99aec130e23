"""For playing the scope example with a real mouse, in a window or a page."""

import math

from support import pixels_of

from glowtown.world.camera import angles_of

RADIANS_PER_PIXEL = 0.003


def pixels_between(ahead, goal):
    """How far the mouse must move, rightward and downward, to turn from one direction to the other."""
    turns = (now - then for now, then in zip(angles_of(ahead), angles_of(goal), strict=True))
    return [round(math.remainder(turn, math.tau) / RADIANS_PER_PIXEL) for turn in turns]


def shows_a_lantern_in_the_scope(picture):
    pixels = pixels_of(picture)
    height, width, _ = pixels.shape
    red, _, blue = pixels[height * 3 // 5, width * 11 // 20]
    return red < 80 and blue > 180 and pixels[height // 2, 10].max() < 10
