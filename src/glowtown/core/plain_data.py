"""A game's own values, which must be able to go into a saved game."""

import json
import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

_DEEPEST = 64
_MOST_BYTES, _ENTRY_BYTES = 64 << 20, 100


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


class EntityData:
    """The values that entities keep. They lie outside Lua's memory, and so have a limit of their own."""

    def __init__(self) -> None:
        self._texts: dict[int, dict[str, str]] = {}
        self._bytes = 0

    def get(self, entity: int, key: str) -> Any:
        return json.loads(self._texts.get(entity, {}).get(key, "null"))

    def of(self, entity: int) -> dict[str, Any]:
        return {key: self.get(entity, key) for key in self._texts.get(entity, ())}

    def update(self, entity: int, values: Mapping[str, Any]) -> None:
        """None removes a key."""
        kept = self._texts.setdefault(entity, {})
        for key, value in values.items():
            text = "" if value is None else json.dumps(plain_copy(value))
            total = self._bytes + _cost(key, text) - _cost(key, kept.get(key, ""))
            if total > _MOST_BYTES:
                raise ValueError(f"Entities can keep {_MOST_BYTES >> 20} MiB of data between them, and no more.")
            self._bytes, kept[key] = total, text
            if not text:
                del kept[key]

    def forget(self, entity: int) -> None:
        self._bytes -= sum(_cost(*entry) for entry in self._texts.pop(entity, {}).items())

    def clear(self) -> None:
        self._texts, self._bytes = {}, 0


def _cost(key: str, text: str) -> int:
    return len(key) + len(text) + _ENTRY_BYTES if text else 0
