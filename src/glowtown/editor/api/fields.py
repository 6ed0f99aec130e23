"""A setting's schema, as the control that a panel should show for it."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from glowtown.core.api import Data
from glowtown.core.colour import colour_text
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.core.quat import Quat

_KINDS = {bool: "flag", int: "whole", float: "number", str: "text", tuple: "numbers"}


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    """flag, whole, number, numbers, text, words, colour or choice."""
    value: Data
    doc: str
    least: float = -LARGEST_NUMBER
    most: float = LARGEST_NUMBER
    choices: list[str] | None = None
    accepts: str | None = None
    """The kind of asset that can be dropped on it."""


def described(schema: "dataclasses.Field[Any]", value: Any) -> Field:
    about = schema.metadata
    kind = {"size": "numbers"}.get(about.get("kind", ""), about.get("kind")) or _KINDS[type(schema.default)]
    least, most = about["limits"] or (-LARGEST_NUMBER, LARGEST_NUMBER)
    if about["choices"]:
        return Field(schema.name, "choice", value, about["doc"], choices=list(about["choices"]))
    value = colour_text(value) if kind == "colour" else value
    value = ", ".join(value) if kind == "words" else list(value) if kind == "numbers" else value
    return Field(schema.name, kind, value, about["doc"], least, most)


def angles_of(rotation: Sequence[float]) -> list[float]:
    """Degrees about x, y and z. Z applies first and y last, so that turning on the spot never locks."""
    x, y, z, w = (part / math.hypot(*rotation) for part in rotation)
    sine = 2 * (w * x - y * z)
    if abs(sine) > 0.9999999:
        turns = math.copysign(math.pi / 2, sine), math.atan2(2 * (w * y - x * z), 1 - 2 * (y * y + z * z)), 0.0
    else:
        about_y = math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
        turns = math.asin(sine), about_y, math.atan2(2 * (x * y + w * z), 1 - 2 * (x * x + z * z))
    return [round(math.degrees(turn), 2) + 0.0 for turn in turns]


def rotation_of(angles: Sequence[float]) -> list[float]:
    x, y, z = (Quat.from_axis_angle(axis, turn) for axis, turn in zip(_AXES, angles, strict=True))
    return [float(part) for part in y * x * z]


_AXES = (1, 0, 0), (0, 1, 0), (0, 0, 1)
