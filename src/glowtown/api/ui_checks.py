"""Checks on the arguments that many widgets share."""

import math
import re
from collections.abc import Mapping
from typing import Any, get_args

from glowtown.core import checks
from glowtown.core.api import Anchor, Point
from glowtown.core.arrays import Float3
from glowtown.core.colour import parse_colour
from glowtown.core.errors import suggest
from glowtown.runtime.hud_context import Mark
from glowtown.ui.backend import UiImage

LONGEST_TEXT = 10_000
_MARK_KEYS = "position", "colour", "size"
_FARTHEST_METRES = 1e7
_ANCHORS = get_args(Anchor)
_FARTHEST = 100_000
_MARGIN = 16.0
_MARGINS = {
    anchor: (_MARGIN * anchor.endswith(("left", "right")), _MARGIN * anchor.startswith(("top", "bottom")))
    for anchor in _ANCHORS
}
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def words(value: str | float, name: str = "label") -> str:
    """Text that any back end can show: valid Unicode of a bounded length, with no control characters."""
    if type(value) is str and len(value) <= LONGEST_TEXT and value.isprintable():
        return value
    if not isinstance(value, str):
        try:
            return f"{checks.number(value, name, -1e300, 1e300):.14g}"
        except TypeError:
            raise TypeError(f"{name} must be text or a number, not {value!r}.") from None
    return _UNSHOWABLE.sub("\ufffd", value[:LONGEST_TEXT].replace("\r\n", "\n"))


def flag(value: bool | None, name: str) -> bool:
    """An unset Lua variable counts as false."""
    if value is not None and not isinstance(value, bool):
        raise TypeError(f"{name} must be true or false, not {value!r}.")
    return bool(value)


def offset(value: float, name: str) -> float:
    """Whatever is very far off the screen is just as invisible a little nearer."""
    number = checks.number(value, name)
    return number if abs(number) <= _FARTHEST else math.copysign(_FARTHEST, number)


def length(value: float, name: str) -> float:
    return min(checks.number(value, name, 0), _FARTHEST)


def share(value: float) -> float:
    return min(max(checks.number(value, "fraction"), 0.0), 1.0)


def text_size(value: float) -> float:
    return checks.number(value, "size", 4, 200)


def placing(anchor: Anchor, x: float | None, y: float | None) -> dict[str, Any]:
    across, down = _MARGINS[checks.choice(anchor, "anchor", _MARGINS)]
    return {"anchor": anchor, "x": across if x is None else offset(x, "x"), "y": down if y is None else offset(y, "y")}


def picture(image: UiImage | None, width: float | None, height: float | None) -> dict[str, Any]:
    """A side that is left out keeps the picture's proportions."""
    across, down = (image.width, image.height) if image else (1, 1)
    width = None if width is None else length(width, "width")
    height = None if height is None else length(height, "height")
    if width is None:
        width = across if height is None else length(height * across / down, "width")
    if height is None:
        height = length(width * down / across, "height")
    return {"image": image, "width": width, "height": height}


def map_mark(mark: Mapping[str, Any]) -> Mark:
    if (type(mark) is not dict and not isinstance(mark, Mapping)) or "position" not in mark:
        raise TypeError(f"Each mark needs a position, as in {{position = ...}}, not {mark!r}.")
    for key in mark.keys() - _MARK_KEYS:
        raise TypeError(f'A mark has no "{key}". {suggest(str(key), _MARK_KEYS)}')
    return (
        world_place(mark["position"], "A mark's position"),
        parse_colour(mark.get("colour", "gold")),
        checks.number(mark.get("size", 10), "A mark's size", 0, 200),
    )


def world_place(position: Point, name: str) -> Float3:
    x, y, z = checks.point(position, name)
    if abs(x) + abs(y) + abs(z) > _FARTHEST_METRES:
        x, y, z = (min(max(metres, -_FARTHEST_METRES), _FARTHEST_METRES) for metres in (x, y, z))
    return x, y, z


def font_name(value: str) -> str:
    return words(checks.text(value, "font"))
