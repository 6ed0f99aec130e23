"""Annotations, reduced to the few kinds of value that cross between the languages."""

import dataclasses
import inspect
import os
import types
from collections import abc
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from glowtown.core.api import Vec3
from glowtown.core.quat import Quat

_SIMPLE = {
    bool: "bool", int: "int", float: "float", str: "str", None: "none", type(None): "none", Quat: "quat",
    Vec3: "vec3", Any: "any", object: "any",
}  # fmt: skip
_LISTS = (list, set, frozenset, abc.Sequence, abc.Iterable, abc.Collection, abc.Set)


@dataclass(frozen=True)
class Kind:
    name: str
    """A value of `_SIMPLE`, an alias's name, or one of literal, union, list, tuple, dict, function, record
    (a frozen dataclass) and object."""
    parts: tuple["Kind", ...] = ()
    """A union's choices, a container's contents, or a function's parameters."""
    values: tuple[Any, ...] = ()
    """A literal's."""
    cls: type = object

    @property
    def choices(self) -> tuple["Kind", ...]:
        return self.parts if self.name == "union" else (self,)

    @property
    def is_optional(self) -> bool:
        return any(choice.name in ("none", "data", "any") for choice in self.choices)


def is_record(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) and bool(cls.__dataclass_params__.frozen)  # type: ignore[attr-defined]


def kind_of(annotation: Any) -> Kind:
    origin = get_origin(annotation) or annotation
    arguments = get_args(annotation)
    if origin is Annotated:
        return Kind(arguments[1]) if arguments[1] in ("point", "rotation", "colour", "data") else kind_of(arguments[0])
    if origin in (Union, types.UnionType):
        choices = [kind_of(part) for part in arguments if (get_origin(part) or part) is not os.PathLike]
        return choices[0] if len(choices) == 1 else Kind("union", tuple(choices))
    if origin is Literal:
        return Kind("literal", values=arguments)
    if origin in _SIMPLE:
        return Kind(_SIMPLE[origin])
    if origin is np.ndarray or getattr(origin, "__name__", "") == "NDArray":
        return Kind("list", (Kind("vec3"),), cls=np.ndarray)
    if origin in _LISTS or (origin is tuple and arguments[1:] == (...,)):
        return Kind("list", (kind_of(arguments[0] if arguments else Any),), cls=origin)
    if origin is tuple:
        return Kind("tuple", tuple(map(kind_of, arguments)))
    if origin in (dict, abc.Mapping):
        return Kind("dict", tuple(map(kind_of, arguments or (str, Any))))
    if origin is abc.Callable:
        given = arguments[0] if arguments and isinstance(arguments[0], list) else ()
        return Kind("function", tuple(map(kind_of, given)))
    if inspect.isabstract(origin):  # it stands in for a class that its own module can't import
        [origin] = origin.__subclasses__()
    if isinstance(origin, type) and origin.__module__.partition(".")[0] not in ("builtins", "pathlib", "numpy", "os"):
        return Kind("record" if is_record(origin) else "object", cls=origin)
    raise TypeError(f"Lua has nothing like {annotation!r}. Change the annotation, or mark it @python_only.")
