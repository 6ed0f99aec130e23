"""Named messages and shared values. They are kept as JSON text even in a game played alone, so both behave alike."""

import json
from typing import Any

from glowtown.core import checks
from glowtown.core.plain_data import plain_copy

LONGEST_NAME = 64
MOST_BYTES = 16 << 10
MOST_VALUES = 1024
_DEEPEST = 16
_compact = json.JSONEncoder(separators=(",", ":")).encode

Message = tuple[str, str]
"""A name, and data as text."""


def message(name: str, data: Any) -> Message:
    if not (0 < len(checks.text(name, "The name")) <= LONGEST_NAME and name.isprintable()):
        raise ValueError(f"A name must be from 1 to {LONGEST_NAME} printable characters, and {name[:80]!r} isn't.")
    _check(data := plain_copy(data), 0)
    if len(text := _as_json(data)) > MOST_BYTES:
        raise ValueError(f'"{name}" is {len(text):,} bytes as JSON, and the limit is {MOST_BYTES:,}. Send less.')
    return name, text


def received(name: Any, text: Any) -> Message:
    """The same checks, for what the other end says that it has made."""
    try:
        return message(name, json.loads(checks.text(text, "data")[: MOST_BYTES + 1]))
    except (TypeError, RecursionError, OverflowError):
        raise ValueError("a message's name or data is of the wrong kind") from None


def share(values: dict[str, str], key: str, value: Any) -> None:
    key, text = message(key, value)
    if value is None:
        values.pop(key, None)
    elif key not in values and len(values) >= MOST_VALUES:
        raise ValueError(f"At most {MOST_VALUES:,} values can be shared at once. Share nothing to remove one.")
    else:
        values[key] = text


def shared(key: str, default: Any, *tables: dict[str, str]) -> Any:
    checks.text(key, "key")
    return next((json.loads(values[key]) for values in tables if key in values), default)


def _as_json(data: Any) -> str:
    """Games share numbers in every tick, and the encoder is slow to start."""
    return repr(data) if type(data) in (int, float) else _compact(data)


def _check(value: Any, depth: int) -> None:
    if isinstance(value, int) and abs(value) > 2**53:
        raise ValueError("A whole number of over 2^53 can't be sent.")
    if isinstance(value, list | dict):
        if depth >= _DEEPEST:
            raise ValueError(f"A value that is nested more than {_DEEPEST} deep can't be sent.")
        for item in value.values() if isinstance(value, dict) else value:
            _check(item, depth + 1)
