"""For playing the scope example with a real mouse, in a window or a page."""

from support import pixels_of

from glowtown.world.camera import angles_of

RADIANS_PER_PIXEL = 0.003


def pixels_between(ahead, goal):
    """How far the mouse must move, rightward and downward, to turn from one direction to the other."""
    return [
        round((now - then) / RADIANS_PER_PIXEL) for now, then in zip(angles_of(ahead), angles_of(goal), strict=True)
    ]


def shows_a_lantern_in_the_scope(picture):
    pixels = pixels_of(picture)
    height, width, _ = pixels.shape
    red, _, blue = pixels[height * 3 // 5, width * 11 // 20]
    return blue > red + 100 and pixels[height // 2, 10].max() < 10
