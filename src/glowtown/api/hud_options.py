"""Checks the arguments of the HUD's calls, and turns them into a widget's options.

Most are the same from frame to frame, so the latest results are remembered. Nothing may change them.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from glowtown.api.ui_checks import font_name, length, offset, picture, placing, text_size
from glowtown.core.api import Anchor, Colour
from glowtown.core.colour import parse_colour
from glowtown.ui.backend import UiImage

Options: TypeAlias = dict[str, Any]
_Maybe: TypeAlias = float | None
_Check = TypeVar("_Check", bound=Callable[..., Options])


def _remembered(check: _Check) -> _Check:
    cached = functools.lru_cache(maxsize=256, typed=True)(check)

    def call(*arguments: Any) -> Options:
        try:
            return cached(*arguments)
        except TypeError:  # a list can't be remembered, and a mistake is raised again below
            pass
        return check(*arguments)

    return cast(_Check, call)


@_remembered
def text_options(
    anchor: Anchor, x: _Maybe, y: _Maybe, size: float, colour: Colour, width: _Maybe, backing: Colour | None, font: str
) -> Options:
    return placing(anchor, x, y) | {
        "size": text_size(size),
        "colour": parse_colour(colour),
        "width": None if width is None else length(width, "width"),
        "backing": None if backing is None else parse_colour(backing),
        "font": font_name(font),
    }


@_remembered
def bar_options(
    anchor: Anchor, x: _Maybe, y: _Maybe, width: float, height: float, colour: Colour, font: str
) -> Options:
    return _shape(anchor, x, y, colour, width=width, height=height) | {"font": font_name(font)}


def image_options(
    image: UiImage | None, anchor: Anchor, x: _Maybe, y: _Maybe, width: _Maybe, height: _Maybe, colour: Colour
) -> Options:
    """The picture itself isn't remembered, or it would outlast its game."""
    return picture(image, width, height) | _tint(anchor, x, y, colour)


@_remembered
def rectangle_options(
    width: float, height: float, anchor: Anchor, x: _Maybe, y: _Maybe, colour: Colour, rounding: float, outline: float
) -> Options:
    return _shape(anchor, x, y, colour, width=width, height=height, rounding=rounding, outline=outline)


@_remembered
def circle_options(radius: float, anchor: Anchor, x: _Maybe, y: _Maybe, colour: Colour, outline: float) -> Options:
    return _shape(anchor, x, y, colour, radius=radius, outline=outline)


@_remembered
def line_options(
    x1: float, y1: float, x2: float, y2: float, anchor: Anchor, colour: Colour, thickness: float
) -> Options:
    line = _shape(anchor, offset(x1, "x1"), offset(y1, "y1"), colour, thickness=thickness)
    return line | {"x2": offset(x2, "x2"), "y2": offset(y2, "y2")}


@_remembered
def touch_options(action: str, anchor: Anchor, x: _Maybe, y: _Maybe, size: float) -> Options:
    return placing(anchor, x, y) | {"size": length(size, "size"), "action": action}


@_remembered
def _tint(anchor: Anchor, x: _Maybe, y: _Maybe, colour: Colour) -> Options:
    return _shape(anchor, x, y, colour)


def _shape(anchor: Anchor, x: _Maybe, y: _Maybe, colour: Colour, **lengths: float) -> Options:
    checked = {name: length(value, name) for name, value in lengths.items()}
    return {**placing(anchor, x, y), **checked, "colour": parse_colour(colour)}
