"""JSON that diffs well: one value to a line, except that a list of plain values keeps to one."""

import json
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False).encode


class JsonText(str):
    """What `json_text` has already made of a value."""

    __slots__ = ()


def json_text(value: Any) -> JsonText:
    if isinstance(value, JsonText):
        return value
    if isinstance(value, dict) and value:
        return _block("{", [f"{_encode(str(key))}: {json_text(item)}" for key, item in value.items()], "}")
    if isinstance(value, list | tuple) and any(isinstance(item, dict | list | tuple | JsonText) for item in value):
        return _block("[", [*map(json_text, value)], "]")
    return JsonText(_encode(value))


def json_bytes(value: Any) -> bytes:
    return f"{json_text(value)}\n".encode(errors="backslashreplace")


def _block(opening: str, lines: list[str], closing: str) -> JsonText:
    inside = ",\n".join(lines).replace("\n", "\n  ")
    return JsonText(f"{opening}\n  {inside}\n{closing}")
