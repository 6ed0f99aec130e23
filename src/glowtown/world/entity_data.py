"""The game's own values on its entities, kept as JSON text so that each reader gets a copy."""

import json
from collections.abc import Mapping
from typing import Any

from glowtown.core.plain_data import plain_copy

_MOST_DATA_BYTES = 64 << 20
_ENTRY_BYTES = 100


class EntityData:
    """The values that entities keep, by row. They lie outside Lua's memory, and so have a limit of their own."""

    def __init__(self) -> None:
        self._texts: dict[int, dict[str, str]] = {}
        self._bytes = 0

    def get(self, row: int, key: str) -> Any:
        return json.loads(self._texts.get(row, {}).get(key, "null"))

    def of(self, row: int) -> dict[str, Any]:
        return {key: self.get(row, key) for key in self._texts.get(row, ())}

    def update(self, row: int, values: Mapping[str, Any]) -> None:
        """None removes a key."""
        kept = self._texts.setdefault(row, {})
        for key, value in values.items():
            text = "" if value is None else json.dumps(plain_copy(value))
            total = self._bytes + _cost(key, text) - _cost(key, kept.get(key, ""))
            if total > _MOST_DATA_BYTES:
                raise ValueError(f"Entities can keep {_MOST_DATA_BYTES >> 20} MiB of data between them, and no more.")
            self._bytes = total
            kept[key] = text
            if not text:
                del kept[key]

    def forget(self, row: int) -> None:
        self._bytes -= sum(_cost(*entry) for entry in self._texts.pop(row, {}).items())


def _cost(key: str, text: str) -> int:
    return len(key) + len(text) + _ENTRY_BYTES if text else 0
