"""A game's own values, which must be able to go into a saved game."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

_DEEPEST = 64


def plain_copy(value: Any, depth: int = 0) -> Any:
    """As it would come back from JSON. Whatever wouldn't come back the same is refused."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if type(value) in (int, float) or isinstance(value, Real):
        if not math.isfinite(value):
            raise ValueError(f"{value} can't be kept: numbers must be finite.")
        return value if type(value) in (int, float) else int(value) if isinstance(value, Integral) else float(value)
    if depth > _DEEPEST:
        raise ValueError(f"This value contains itself, or is nested more than {_DEEPEST} deep, so it can't be kept.")
    if isinstance(value, list | tuple):
        return [plain_copy(item, depth + 1) for item in value]
    if not isinstance(value, Mapping):
        raise TypeError(f"{value!r} can't be kept. Use numbers, text, true and false, lists and tables.")
    if strays := [key for key in value if not isinstance(key, str)]:
        raise TypeError(f"The key {strays[0]!r} can't be kept. Use text for keys, or a list with no gaps.")
    return {key: plain_copy(item, depth + 1) for key, item in value.items()}
