"""Colours as people write them, packed as integers, and the sRGB curve."""

import functools
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from glowtown.core.arrays import Bytes, Floats, Ints
from glowtown.core.errors import suggest

_NAMED = {
    "white": "ffffff", "grey": "8c9199", "gray": "8c9199", "black": "000000", "red": "e5484d", "orange": "f78a2b",
    "yellow": "f7d046", "gold": "f0b429", "green": "4cb35c", "cyan": "45c7de", "blue": "3d7de8", "purple": "9459d6",
    "pink": "f07fb8", "brown": "9c6b42",
}  # fmt: skip


def to_srgb(linear: ArrayLike) -> Floats:
    """Both run from 0 to 1."""
    value = np.clip(np.asarray(linear, np.float64), 0, 1)
    return np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055)


def to_linear(srgb: ArrayLike) -> Floats:
    value = np.asarray(srgb, np.float64)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def parse_colour(colour: str | Iterable[float]) -> tuple[float, float, float, float]:
    """Red, green, blue and opacity from 0 to 1, from a name, "#rgb", "#rrggbb", "#rrggbbaa" or numbers."""
    if isinstance(colour, str):
        return _parse_written(colour)
    try:
        parts = (*map(float, colour),)
        red, green, blue, opacity = (*parts, 1.0) if len(parts) == 3 else parts
        if 0 <= red <= 1 and 0 <= green <= 1 and 0 <= blue <= 1 and 0 <= opacity <= 1:
            return red, green, blue, opacity
    except (TypeError, ValueError):
        pass
    raise ValueError(f'A colour is a name, "#rrggbb", or three or four numbers from 0 to 1, not {colour!r}.')


def has_alpha(colour: str | Sequence[float]) -> bool:
    """Whether a valid colour gives its opacity."""
    return len(colour.strip().removeprefix("#")) == 8 if isinstance(colour, str) else len(colour) == 4


def colour_text(colour: str | Iterable[float]) -> str:
    """Numbers become "#rrggbb" or "#rrggbbaa", and text stays as it is."""
    return colour if isinstance(colour, str) else "#" + bytes(round(part * 255) for part in colour).hex()


def pack_colours(rgb: Bytes) -> Ints:
    """0xRRGGBB for each colour along the last axis."""
    return rgb[..., 0].astype(np.int32) << 16 | rgb[..., 1].astype(np.int32) << 8 | rgb[..., 2]


def unpack_colour(packed: int) -> tuple[int, int, int]:
    red, green, blue = packed.to_bytes(3)
    return red, green, blue


@functools.lru_cache(maxsize=64)  # a HUD names the same few in every frame
def _parse_written(colour: str) -> tuple[float, float, float, float]:
    written = colour.strip().lower()
    digits = _NAMED.get(written, written).removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8}", digits):
        raise ValueError(f'"{colour}" is not a colour. Write "#rrggbb", or a name. {suggest(written, _NAMED)}')
    channels = bytes.fromhex("".join(digit * 2 for digit in digits) if len(digits) == 3 else digits)
    return parse_colour([byte / 255 for byte in channels])
