"""The icons and the vignette, which are white to be tinted. Shapes are drawn large, then shrunk to smooth them."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from .logo import logo

_DRAWN, _ICON = 1000, 96
Pen = ImageDraw.ImageDraw


def _white(opacity: Image.Image) -> Image.Image:
    picture = Image.new("RGBA", opacity.size, "white")
    picture.putalpha(opacity)
    return picture


def _icon(draw: Callable[[Pen], None], degrees: float = 0) -> Image.Image:
    mask = Image.new("L", (_DRAWN, _DRAWN))
    draw(ImageDraw.Draw(mask))
    return _white(mask.rotate(degrees).resize((_ICON, _ICON), Image.Resampling.BOX))


def _bullet(pen: Pen) -> None:
    across = np.linspace(-1, 1, 41)
    pen.polygon(
        list(zip(500 + 135 * np.sin(across * np.pi / 2), 330 - 330 * (1 - abs(across)) ** 0.8, strict=True)), 255
    )
    pen.polygon([(360, 375), (640, 375), (675, 450), (675, 850), (325, 850), (325, 450)], 255)
    pen.rounded_rectangle((305, 895, 695, 985), 25, 255)


def _charge(pen: Pen) -> None:
    for left in (235, 420, 605):
        pen.rounded_rectangle((left, 290, left + 160, 940), 45, 255)
    pen.rectangle((200, 510, 800, 730), 0)
    pen.rounded_rectangle((205, 550, 795, 690), 25, 255)
    pen.line([(500, 300), (500, 210), (470, 150)], 255, 50, "curve")
    spikes = [(step * math.pi / 6, 135 if step % 2 else 60) for step in range(12)]
    pen.polygon([(440 + reach * math.cos(angle), 135 + reach * math.sin(angle)) for angle, reach in spikes], 255)


def _plank(pen: Pen) -> None:
    for way in (1, -1):
        start, stop = (120, 500 - 250 * way), (880, 500 + 250 * way)
        pen.line([start, stop], 0, 340)
        pen.line([start, stop], 255, 250)
        for side in (-1, 1):
            pen.circle((500 + 290 * side, 500 + 191 * side * way), 40, 0)


def _person(pen: Pen) -> None:
    pen.circle((500, 150), 130, 255)
    pen.rounded_rectangle((255, 315, 745, 670), 110, 255, corners=(True, True, False, False))
    for left, gap in ((360, 330), (520, 640)):
        pen.rounded_rectangle((left, 600, left + 120, 985), 45, 255)
        pen.rectangle((gap, 470, gap + 30, 680), 0)


def _heart(pen: Pen) -> None:
    for x in (295, 705):
        pen.circle((x, 345), 250, 255)
    pen.polygon([(116, 520), (500, 330), (884, 520), (500, 920)], 255)


def _moon(pen: Pen) -> None:
    pen.circle((500, 500), 440, 255)
    pen.circle((710, 360), 370, 0)


def _vignette() -> Image.Image:
    y, x = np.abs(np.mgrid[-1:1:256j, -1:1:256j])
    edge = np.clip(((x**3 + y**3) ** (1 / 3) - 0.5) / 0.72, 0, 1)
    return _white(Image.fromarray(np.rint(255 * edge * edge * (3 - 2 * edge)).astype(np.uint8)))


PICTURES: dict[str, Callable[[], Image.Image]] = {
    "logo": logo,
    "vignette": _vignette,
    "bullet": partial(_icon, _bullet, -35),
    "charge": partial(_icon, _charge, -25),
    "plank": partial(_icon, _plank),
    "person": partial(_icon, _person),
    "heart": partial(_icon, _heart),
    "moon": partial(_icon, _moon),
}
