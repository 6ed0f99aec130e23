"""Where a marker goes: over its place if that can be seen, or else on the way to it, clear of the rest of the HUD."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from glowtown.ui.backend import Box

Pair: TypeAlias = tuple[float, float]

MARKER_SIZE = 24
_IN_VIEW_MARGIN = 20
_ARROW_INSET = 36, 88
"""Arrows keep to an ellipse this far inside the screen, which leaves the corners and the top to the rest of a HUD."""
_LABEL_MARGIN = 4
_NEAREST_TO_MIDDLE = 30
_DOWN = 0.0, 1.0


class Marker(NamedTuple):
    middle: Pair
    way: Pair
    """These two are the arrowhead's."""
    label: Pair
    """Its top left corner."""
    box: Box
    """Round both."""
    is_over_place: bool


def place_marker(at: Pair, label: Pair, screen: Pair, taken: Sequence[Box]) -> Marker:
    """`at` runs from -1 to 1 across the screen, and `label` is a size. A HUD too full to dodge is ignored."""
    half = screen[0] / 2, screen[1] / 2
    x, y = at[0] * half[0], at[1] * half[1]
    across, down = (max(side - inset, 0.7 * side, 1) for side, inset in zip(half, _ARROW_INSET, strict=True))
    is_in_view = abs(x) <= half[0] - _IN_VIEW_MARGIN and -down + MARKER_SIZE < y < half[1] - _IN_VIEW_MARGIN
    way = unit((x, y))
    distance = math.hypot(x, y) / (1 if is_in_view else max(math.hypot(x / across, y / down), 1))

    def pointing(reach: float) -> Marker:
        return _marker((half[0] + way[0] * reach, half[1] + way[1] * reach), way, label, screen, False)

    wanted = marker = (
        _marker((half[0] + x, half[1] + y), _DOWN, label, screen, True) if is_in_view else pointing(distance)
    )
    while blocking := _first_overlap(marker.box, taken):
        distance -= 0 if marker.is_over_place else _retreat(marker.box, blocking, way) + 1
        if distance < _NEAREST_TO_MIDDLE:
            return wanted
        marker = pointing(distance)
    return marker


def unit(way: Pair) -> Pair:
    size = math.hypot(*way)
    return (way[0] / size, way[1] / size) if size else (0.0, -1.0)


def _marker(tip: Pair, way: Pair, label: Pair, screen: Pair, is_over_place: bool) -> Marker:
    radius = MARKER_SIZE / 2
    x, y = tip[0] - way[0] * radius, tip[1] - way[1] * radius
    width, height = label
    left = x - way[0] * (width / 2 + 0.7 * MARKER_SIZE) - width / 2
    left = max(min(left, screen[0] - width - _LABEL_MARGIN), _LABEL_MARGIN)
    top = max(y - way[1] * (height / 2 + 0.6 * MARKER_SIZE) - height / 2, _LABEL_MARGIN)
    box = min(left, x - radius), min(top, y - radius), max(left + width, x + radius), max(top + height, y + radius)
    return Marker((x, y), way, (left, top), box, is_over_place)


def _first_overlap(box: Box, others: Iterable[Box]) -> Box | None:
    left, top, right, bottom = box
    for other in others:
        if other[0] < right and left < other[2] and other[1] < bottom and top < other[3]:
            return other
    return None


def _retreat(box: Box, other: Box, way: Pair) -> float:
    """How far `box` must go against `way` to leave `other`."""
    return min(
        (box[axis + 2] - other[axis] if way[axis] > 0 else box[axis] - other[axis + 2]) / way[axis]
        for axis in range(2)
        if way[axis]
    )
