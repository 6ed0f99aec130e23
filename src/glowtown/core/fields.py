"""Settings described once: a dataclass's fields give the type, default, range and meaning of each."""

import dataclasses
import functools
from collections.abc import Mapping, Set
from numbers import Real
from typing import Any, TypeVar

from glowtown.core.colour import parse_colour
from glowtown.core.errors import suggest
from glowtown.core.limits import LARGEST_NUMBER

T = TypeVar("T")

_LARGEST_SIZE = 1e6
_TYPE_NAMES = {str: "text, in quotes", bool: "true or false", int: "a whole number", float: "a number"}


def setting(default: T, doc: str, limits: tuple[float, float] | None = None, choices: tuple[str, ...] = ()) -> T:
    """A field whose type is that of its default. A tuple stands for that many numbers."""
    return dataclasses.field(default=default, metadata={"doc": doc, "limits": limits, "choices": choices})


def colour_setting(default: str, doc: str) -> str | tuple[float, ...]:
    """Kept as it was given: as text, or as numbers."""
    return dataclasses.field(default=default, metadata={"doc": doc, "limits": None, "choices": (), "kind": "colour"})


def words_setting(doc: str) -> tuple[str, ...]:
    return dataclasses.field(default=(), metadata={"doc": doc, "limits": None, "choices": (), "kind": "words"})


def size_setting(doc: str) -> tuple[float, ...]:
    """Three numbers, or one for all three."""
    metadata = {"doc": doc, "limits": (0, _LARGEST_SIZE), "choices": (), "kind": "size"}
    return dataclasses.field(default=(1.0, 1.0, 1.0), metadata=metadata)


def settings_of(schema: Any) -> Mapping[str, "dataclasses.Field[Any]"]:
    """Of a class, or of an instance."""
    return _settings_of(schema if isinstance(schema, type) else type(schema))


@functools.cache
def _settings_of(schema: type) -> Mapping[str, "dataclasses.Field[Any]"]:
    return {field.name: field for field in dataclasses.fields(schema) if "doc" in field.metadata}


def checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    """`value` as the field's type. The ValueError says what is allowed."""
    special = field.metadata.get("kind")
    limits = field.metadata["limits"]
    if special == "colour":
        parts = parse_colour(value)
        return value if isinstance(value, str) else parts[:3]
    if special == "words":
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, list | tuple | Set) or not all(isinstance(word, str) for word in words):
            raise ValueError(f'{field.name} is {value!r}, but must be a list of words, such as ["coin", "shiny"].')
        return tuple(words)
    if special == "size":
        return size(value, field.name)
    if isinstance(field.default, tuple):
        numbers = isinstance(value, list | tuple) and all(
            type(item) in (int, float) and abs(item) < LARGEST_NUMBER for item in value
        )
        if not numbers or len(value) != len(field.default):
            raise ValueError(f"{field.name} is {value!r}, but must be a list of numbers, such as {[*field.default]}.")
        return tuple(map(float, value))
    if choices := field.metadata["choices"]:
        if str(value).lower() not in choices:
            raise ValueError(f"{field.name} is {value!r}. {suggest(str(value), filter(None, choices))}")
        return str(value).lower()
    kind: type = type(field.default)
    fits = (
        type(value) is kind
        or (type(value), kind) == (int, float)
        or ((type(value), kind) == (float, int) and value % 1 == 0)
    )
    if not fits or (limits and not limits[0] <= value <= limits[1]):
        span = f" from {limits[0]:g} to {limits[1]:g}" if limits else ""
        raise ValueError(f"{field.name} is {value!r}, but must be {_TYPE_NAMES[kind]}{span}.")
    return kind(value)


def size(value: Any, name: str) -> tuple[float, float, float]:
    try:
        x, y, z = [float(value)] * 3 if isinstance(value, Real) else map(float, () if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        x = y = z = -1.0
    if not (0 <= x <= _LARGEST_SIZE and 0 <= y <= _LARGEST_SIZE and 0 <= z <= _LARGEST_SIZE):
        raise ValueError(f"{name} is {value!r}, but must be one number or three, from 0 to a million.")
    return x, y, z


def from_table(schema: type[T], table: Any, name: str) -> T:
    """A dataclass of settings from a script's table, in which an unknown key is a mistake."""
    if table is True or table == []:  # Lua has one empty table
        table = {}
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a table of settings, not {table!r}.")
    fields = settings_of(schema)
    for key in table:
        if key not in fields:
            raise ValueError(f'{name} has no setting "{key}". {suggest(str(key), fields)}')
    return schema(**{key: checked(fields[key], value) for key, value in table.items()})


def to_table(settings: Any) -> dict[str, Any]:
    """The settings that aren't at their defaults, and any that weren't known."""
    changed = {name: field for name, field in settings_of(settings).items() if getattr(settings, name) != field.default}
    return {name: getattr(settings, name) for name in changed} | dict(getattr(settings, "unknown", {}))
