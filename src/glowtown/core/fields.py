"""Settings described once: a dataclass's fields give the type, default, range and meaning of each."""

import dataclasses
from typing import Any, TypeVar

T = TypeVar("T")

_TYPE_NAMES = {str: "text, in quotes", bool: "true or false", int: "a whole number", float: "a number"}


def setting(default: T, doc: str, limits: tuple[float, float] | None = None) -> T:
    """A field whose type is that of its default."""
    return dataclasses.field(default=default, metadata={"doc": doc, "limits": limits})


def settings_of(schema: Any) -> dict[str, "dataclasses.Field[Any]"]:
    return {field.name: field for field in dataclasses.fields(schema) if "doc" in field.metadata}


def checked(field: "dataclasses.Field[Any]", value: Any) -> Any:
    """`value` as the field's type. The ValueError says what is allowed."""
    kind: type = type(field.default)
    limits = field.metadata["limits"]
    fits = type(value) is kind or (kind in (int, float) and type(value) in (int, float) and value % 1 == 0)
    if not fits or (limits and not limits[0] <= value <= limits[1]):
        span = f" from {limits[0]:g} to {limits[1]:g}" if limits else ""
        raise ValueError(f"{field.name} is {value!r}, but must be {_TYPE_NAMES[kind]}{span}.")
    return kind(value)
