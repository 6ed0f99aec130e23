"""Settings described once: a dataclass's fields give the type, default, range and meaning of each."""

import dataclasses
from typing import Any, TypeVar

from glowtown.core.errors import suggest

T = TypeVar("T")

_TYPE_NAMES = {str: "text, in quotes", bool: "true or false", int: "a whole number", float: "a number"}


def setting(default: T, doc: str, limits: tuple[float, float] | None = None, choices: tuple[str, ...] = ()) -> T:
    """A field whose type is that of its default. A tuple stands for a list of that many numbers."""
    return dataclasses.field(default=default, metadata={"doc": doc, "limits": limits, "choices": choices})


def settings_of(schema: Any) -> dict[str, "dataclasses.Field[Any]"]:
    return {field.name: field for field in dataclasses.fields(schema) if "doc" in field.metadata}


def checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    """`value` as the field's type. The ValueError says what is allowed."""
    if isinstance(field.default, tuple):
        numbers = isinstance(value, list) and all(type(item) in (int, float) and abs(item) < 1e9 for item in value)
        if not numbers or len(value) != len(field.default):
            raise ValueError(f"{field.name} is {value!r}, but must be a list of numbers, such as {[*field.default]}.")
        return tuple(map(float, value))
    if choices := field.metadata["choices"]:
        if str(value).lower() not in choices:
            raise ValueError(f"{field.name} is {value!r}. {suggest(str(value), filter(None, choices))}")
        return str(value).lower()
    kind: type = type(field.default)
    limits = field.metadata["limits"]
    fits = type(value) is kind or (kind in (int, float) and type(value) in (int, float) and value % 1 == 0)
    if not fits or (limits and not limits[0] <= value <= limits[1]):
        span = f" from {limits[0]:g} to {limits[1]:g}" if limits else ""
        raise ValueError(f"{field.name} is {value!r}, but must be {_TYPE_NAMES[kind]}{span}.")
    return kind(value)
