"""The vocabulary of the public API, whose annotations and docstrings also make its Lua bindings and reference."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from glowtown.core.vec3 import Vec3, to_vec3

__all__ = ["Colour", "Data", "Point", "Rotation", "Vec3", "is_python_only", "python_only", "to_vec3"]

F = TypeVar("F")

Point: TypeAlias = Annotated[Iterable[float], "point"]
"""Three numbers."""
Rotation: TypeAlias = Annotated[Iterable[float], "rotation"]
"""A `Quat`, or its four numbers."""
Colour: TypeAlias = Annotated[str | Iterable[float], "colour"]
"""A name, "#rrggbb", "#rrggbbaa", or three or four numbers from 0 to 1."""
Data: TypeAlias = Annotated[Any, "data"]
"""Whatever JSON can hold."""
Anchor: TypeAlias = Literal[
    "top_left", "top", "top_right", "left", "centre", "right", "bottom_left", "bottom", "bottom_right"
]


def python_only(function: F) -> F:
    """Keeps a method out of Lua's reach."""
    setattr(function, "python_only", True)  # noqa: B010 (to a type checker, functions have no attributes)
    return function


def is_python_only(member: object) -> bool:
    return bool(getattr(member.fget if isinstance(member, property) else member, "python_only", False))
