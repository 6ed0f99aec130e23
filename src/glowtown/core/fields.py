"""Settings described once: a dataclass's fields give the type, default, range and meaning of each."""

import dataclasses
import functools
import math
from collections.abc import Iterator, Mapping, Set
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from glowtown.core.colour import parse_colour
from glowtown.core.errors import suggest
from glowtown.core.limits import LARGEST_NUMBER

T = TypeVar("T")

_LONGEST_NAME = 200
_LARGEST_SIZE = 1e6
_TYPE_NAMES = {str: "text, in quotes", bool: "true or false", int: "a whole number", float: "a number"}


def setting(default: T, doc: str, limits: tuple[float, float] | None = None, choices: tuple[str, ...] = ()) -> T:
    """A field whose type is that of its default. A tuple stands for that many numbers. Text is limited in length."""
    return dataclasses.field(default=default, metadata={"doc": doc, "limits": limits, "choices": choices})


def colour_setting(default: str, doc: str) -> str | tuple[float, ...]:
    """Kept as it was given: as text, or as numbers. If the default is empty text, it may be so too."""
    return dataclasses.field(default=default, metadata={"doc": doc, "limits": None, "choices": (), "kind": "colour"})


def sky_setting(doc: str) -> str | tuple[float, ...]:
    """A colour, a picture's file, or empty text."""
    return dataclasses.field(default="", metadata={"doc": doc, "limits": None, "choices": (), "kind": "sky"})


class NamedNumbers(dict[str, float | tuple[float, ...]]):
    """Each is one number, or up to four. It is never changed, and so can be part of frozen settings."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def named_numbers_setting(doc: str, most: int, vectors: bool) -> NamedNumbers:
    metadata = {"doc": doc, "limits": (0, most), "choices": (), "kind": "named_numbers", "vectors": vectors}
    return dataclasses.field(default=NamedNumbers(), metadata=metadata)


def words_setting(doc: str) -> tuple[str, ...]:
    return dataclasses.field(default=(), metadata={"doc": doc, "limits": None, "choices": (), "kind": "words"})


def size_setting(doc: str) -> tuple[float, ...]:
    """Three numbers, or one for all three."""
    metadata = {"doc": doc, "limits": (-_LARGEST_SIZE, _LARGEST_SIZE), "choices": (), "kind": "size"}
    return dataclasses.field(default=(1.0, 1.0, 1.0), metadata=metadata)


def settings_of(schema: Any) -> Mapping[str, "dataclasses.Field[Any]"]:
    """Of a class, or of an instance."""
    return _settings_of(schema if isinstance(schema, type) else type(schema))


@functools.cache
def _settings_of(schema: type) -> Mapping[str, "dataclasses.Field[Any]"]:
    return {field.name: field for field in dataclasses.fields(schema) if "doc" in field.metadata}


def with_fields(settings: T, changes: Mapping[str, Any]) -> T:
    """As `dataclasses.replace`, but many times quicker for a frozen dataclass that has many fields."""
    copy = object.__new__(type(settings))
    object.__setattr__(copy, "__dict__", {**vars(settings), **changes})
    return copy


def checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    """`value` as the field's type. The ValueError says what is allowed."""
    value = _plain(value)
    special = field.metadata.get("kind")
    limits = field.metadata["limits"]
    if special in ("colour", "sky"):
        if isinstance(value, str) and (value == field.default or (special == "sky" and is_file_name(value))):
            return value
        value = tuple(value) if isinstance(value, Iterator) else value
        parts = parse_colour(value)
        return value if isinstance(value, str) else parts[: len(value)]
    if special == "named_numbers":
        return _named_numbers(value, field.name, limits[1], field.metadata["vectors"])
    if special == "words":
        words = [value] if isinstance(value, str) else value
        if not isinstance(words, list | tuple | Set) or not all(isinstance(word, str) for word in words):
            raise ValueError(f'{field.name} is {value!r}, but must be a list of words, such as ["coin", "shiny"].')
        return tuple(words)
    if special == "size":
        return size(value, field.name)
    if isinstance(field.default, tuple):
        if not _are_numbers(value) or len(value) != len(field.default):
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
    if fits and kind is str and limits:
        if len(value) > limits[1]:
            raise ValueError(f"{field.name} has {len(value):,} letters, but may have only {limits[1]:,}.")
    elif not fits or (limits and not limits[0] <= value <= limits[1]):
        span = f" from {limits[0]:g} to {limits[1]:g}" if limits and kind is not str else ""
        raise ValueError(f"{field.name} is {value!r}, but must be {_TYPE_NAMES[kind]}{span}.")
    return kind(value)


def is_file_name(colour_or_file: str | tuple[float, ...]) -> bool:
    return isinstance(colour_or_file, str) and "." in colour_or_file


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, (np.ndarray, np.generic)) else value


def _are_numbers(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(
        isinstance(item, int | float | np.number) and type(item) is not bool and -LARGEST_NUMBER < item < LARGEST_NUMBER
        for item in value
    )


def _named_numbers(table: Any, name: str, most: int, vectors: bool) -> NamedNumbers:
    """A colour becomes its four numbers, and true or false a 1 or a 0."""
    table = {} if table == [] else table  # Lua has one empty table
    if not isinstance(table, Mapping) or len(table) > most:
        raise ValueError(f"{name} must be a table of up to {most} values by name, not {table!r}.")
    found = NamedNumbers()
    value: Any
    for key, value in table.items():
        if not (isinstance(key, str) and key.isprintable() and len(key) <= _LONGEST_NAME):
            raise ValueError(f"{name} has the key {key!r}, but a name is a line of up to {_LONGEST_NAME} letters.")
        value = _plain(value)
        if isinstance(value, Mapping) and value.keys() == set("xyz"):  # a vec3, as data
            value = [value[axis] for axis in "xyz"]
        value = parse_colour(value) if isinstance(value, str) else float(value) if type(value) is bool else value
        if _are_numbers([value]):
            found[key] = float(value)
        elif vectors and _are_numbers(value) and 2 <= len(value) <= 4:
            found[key] = tuple(map(float, value))
        else:
            wanted = "a number, two to four numbers, or a colour" if vectors else "a number"
            raise ValueError(f"{name}: {key} is {value!r}, but must be {wanted}.")
    return found


def size(value: Any, name: str) -> tuple[float, float, float]:
    try:
        x, y, z = [float(value)] * 3 if isinstance(value, Real) else map(float, () if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        x = y = z = math.nan
    if not (abs(x) <= _LARGEST_SIZE and abs(y) <= _LARGEST_SIZE and abs(z) <= _LARGEST_SIZE):
        raise ValueError(f"{name} is {value!r}, but must be one number or three, each within a million of 0.")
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
