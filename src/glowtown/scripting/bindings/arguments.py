"""Checks what Lua passed against the annotations, and converts it.

From Lua, a list is a list, any other table a dict (so is an empty one), and a vec3 a tuple, unless a table
is among the arguments.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from glowtown.core.errors import suggest
from glowtown.core.quat import Quat
from glowtown.scripting.bindings.kinds import Kind
from glowtown.scripting.bindings.members import REQUIRED, Method, Parameter

Convert: TypeAlias = Callable[[Any], Any]

_NUMBERS = (int, float)
_WORDS = {
    "bool": "true or false", "int": "a whole number", "float": "a number", "str": "text", "none": "nil",
    "point": "a vec3 or three numbers", "vec3": "a vec3 or three numbers", "rotation": "a quat or four numbers",
    "quat": "a quat or four numbers", "colour": "a colour", "function": "a function", "dict": "a table with named keys",
    "data": "plain data (numbers, text, booleans and tables of them)", "record": "a table", "any": "anything",
}  # fmt: skip


class _MismatchError(Exception):
    """Its argument is the part of the value that is wrong."""


def checker(kind: Kind, name: str) -> Convert:
    """Converts a value, or raises an error that calls it `name`."""
    convert = _converter(kind)

    def check(value: Any) -> Any:
        try:
            return convert(value)
        except _MismatchError as error:
            found = error.args[0]
            if kind.name == "literal" and isinstance(value, str):
                raise ValueError(f'{name} can\'t be "{value}". {suggest(value, map(str, kind.values))}') from None
            holding = "" if found is value else "a table that holds "
            raise TypeError(f"{name} must be {_wanted(kind)}, not {holding}{_shown(found)}.") from None

    return check


def caller(method: Method) -> Callable[[object, Sequence[Any]], Any]:
    """Calls the method of an object, with Lua's arguments."""
    name = method.name
    parameters = method.parameters
    most = len(method.parameters)
    checks = [_positional(parameter, name) for parameter in parameters]
    rest = method.rest and checker(method.rest.kind, f"{name}: {method.rest.name}")
    options = {option.name: checker(option.kind, f"{name}: {option.name}") for option in method.options}
    needed = [option.name for option in method.options if option.default is REQUIRED]
    least = sum(parameter.default is REQUIRED for parameter in parameters)

    def is_options(values: Sequence[Any]) -> bool:
        if type(values[-1]) is not dict:
            return False
        if len(values) > most:
            return True
        try:
            checks[len(values) - 1](values[-1])
        except (TypeError, ValueError):
            return len(values) > least
        return False

    def call(target: object, values: Sequence[Any]) -> Any:
        if least <= len(values) <= most and not needed and not (values and type(values[-1]) is dict):
            return getattr(target, name)(*map(operator.call, checks, values))
        named = {}
        while len(values) > most and values[-1] is None:
            values = values[:-1]
        if options and values and is_options(values):
            for key, value in values[-1].items():
                if key not in options:
                    raise TypeError(f'{name} has no option "{key}". {suggest(key, options)}')
                named[key] = options[key](value)
            values = values[:-1]
        for key in needed:
            if key not in named:
                raise TypeError(f"{name} needs the option {key}, as in {{{key} = ...}}.")
        if len(values) < least:
            values = [*values, *[None] * (least - len(values))]
        given = [check(value) for check, value in zip(checks, values, strict=False)]
        if len(values) > most:
            if not rest:
                takes = [parameter.name for parameter in parameters] + ["a table of options"] * bool(options)
                raise TypeError(f"{name} was given too much. It takes: {', '.join(takes) or 'nothing'}.")
            given += map(rest, values[most:])
        return getattr(target, name)(*given, **named)

    return call


def _positional(parameter: Parameter, method_name: str) -> Convert:
    check = checker(parameter.kind, f"{method_name}: {parameter.name}")
    if parameter.default is REQUIRED or parameter.kind.is_optional:
        return check
    return lambda value: parameter.default if value is None else check(value)


def _converter(kind: Kind) -> Convert:
    if kind.name in _LEAVES:
        return _LEAVES[kind.name]
    parts = [_converter(part) for part in kind.parts]

    def union(value: Any) -> Any:
        found = value
        for part in parts:
            try:
                return part(value)
            except _MismatchError as error:
                found = found if error.args[0] is value else error.args[0]
        raise _MismatchError(found)

    def listed(value: Any) -> Any:
        return [*map(parts[0], _items(value))]

    def fixed(value: Any) -> Any:
        items = _items(value)
        _only(value, len(items) == len(parts))
        return tuple(part(item) for part, item in zip(parts, items, strict=True))

    def named(value: Any) -> Any:
        return {key: parts[1](item) for key, item in _only(value, type(value) is dict).items()}

    converters: dict[str, Convert] = {
        "union": union,
        "list": listed,
        "tuple": fixed,
        "dict": named,
        "literal": lambda value: _only(value, value in kind.values),
    }
    return converters.get(kind.name) or (lambda value: _only(value, isinstance(value, kind.cls)))


def _only(value: Any, is_right: bool) -> Any:
    if not is_right:
        raise _MismatchError(value)
    return value


def _items(value: Any) -> Sequence[Any]:
    if type(value) is dict:
        _only(value, value.keys() in (set(), set("xyz"), set("xyzw")))
        return [value[axis] for axis in "xyzw"[: len(value)]]
    items: Sequence[Any] = _only(value, isinstance(value, Sequence) and type(value) is not str)
    return items


def _numbers(*counts: int) -> Convert:
    def convert(value: Any) -> Any:
        if type(value) is tuple and 3 in counts:
            return value
        items = value if type(value) is list else _items(value)
        _only(value, len(items) in counts)
        return tuple([_only(item, type(item) in _NUMBERS) for item in items])

    return convert


def _whole(value: Any) -> Any:
    # Division in Lua always gives a float.
    return int(value) if type(value) is float and value.is_integer() else _only(value, type(value) is int)


def _data(value: Any) -> Any:
    if type(value) is dict:
        return {key: _data(item) for key, item in value.items()}
    if type(value) is list:
        return [*map(_data, value)]
    if type(value) is tuple:
        return dict(zip("xyz", value, strict=True))
    return _only(value, value is None or type(value) in (bool, int, float, str))


_four = _numbers(4)
_three_or_four = _numbers(3, 4)
_LEAVES: dict[str, Convert] = {
    "bool": lambda value: _only(value, type(value) is bool),
    "int": _whole,
    "float": lambda value: value if type(value) in _NUMBERS else _only(value, False),
    "str": lambda value: value if type(value) is str else _only(value, False),
    "none": lambda value: _only(value, value is None),
    "point": _numbers(3),
    "vec3": _numbers(3),
    "rotation": _four,
    "quat": lambda value: Quat(*_four(value)),
    "colour": lambda value: value if type(value) is str else _three_or_four(value),
    "function": lambda value: _only(value, callable(value)),
    "data": _data,
    "any": lambda value: value,
}


def _wanted(kind: Kind) -> str:
    if kind.name == "union":
        return ", or ".join(dict.fromkeys(map(_wanted, kind.parts)))
    if kind.name == "literal":
        return "one of " + ", ".join(map(_shown, kind.values))
    if kind.name == "list":
        return f"a list (each {_wanted(kind.parts[0])})"
    if kind.name == "tuple":
        return f"a list of {len(kind.parts)} values"
    return _WORDS.get(kind.name) or f"{'an' if kind.cls.__name__[0] in 'AEIO' else 'a'} {kind.cls.__name__}"


def _shown(value: Any) -> str:
    if value is None or type(value) is bool:
        return {None: "nil", True: "true", False: "false"}[value]
    if type(value) is str:
        return f'"{value[:40]}"'
    if type(value) is list:
        return f"a list of {len(value)}"
    words: dict[type, str] = {tuple: "a vec3", dict: "a table with named keys" if value else "an empty table"}
    return "a function" if callable(value) else words.get(type(value)) or repr(value)
