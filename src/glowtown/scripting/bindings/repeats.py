"""A HUD makes nearly the same calls in every frame, so each is decoded and checked once. See lua/repeats.lua."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from glowtown.lua import Scalar
from glowtown.scripting.bindings.arguments import caller
from glowtown.scripting.bindings.members import Method
from glowtown.scripting.bindings.wire import Reply, Wire

_Arguments: TypeAlias = tuple[tuple[Any, ...], dict[str, Any]]
_MOST_KEPT = 256
_LONGEST_KEPT = 4000


def is_repeated(class_name: str, method_name: str) -> bool:
    """These only draw: they return nothing, and keep none of what they are given."""
    return class_name == "Ui" and (method_name.startswith("hud_") or method_name == "touch_button")


def repeated_operation(method: Method, wire: Wire) -> Callable[..., Reply]:
    call = caller(method)

    def checked(form: Scalar, *values: Scalar) -> _Arguments:
        arguments: _Arguments = call(_Echo(), wire.decode(form, values))
        return arguments

    kept = functools.lru_cache(_MOST_KEPT, typed=True)(checked)

    def operation(number: int, form: Scalar, *values: Any) -> Reply:
        is_long = values and type(values[0]) is str and len(values[0]) > _LONGEST_KEPT
        given, named = (checked if is_long else kept)(form, *values)
        getattr(wire.objects[number], method.name)(*given, **named)
        return ()

    return operation


class _Echo:
    """Each of its methods returns its arguments."""

    def __getattr__(self, name: str) -> Callable[..., _Arguments]:
        return lambda *given, **named: (given, named)
