"""Values to and from Lua, as scalars: first a form, then what that form needs. lua/wire.lua is the other end."""

import functools
import itertools
import json
import math
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from glowtown.core.quat import Quat
from glowtown.core.vec3 import Vec3
from glowtown.lua import Scalar
from glowtown.lua.text import numeral, quote, valid
from glowtown.scripting.bindings.kinds import is_record
from glowtown.scripting.bindings.members import member_names

PLAIN, VECTOR, ROTATION, OBJECT, TEXT, ERROR, INTERRUPTED, TRIPLE, CHARGED = range(9)
Reply = tuple[Scalar, ...]

_DEEPEST = 50
_EXACT = 1 << 53  # the largest integer that a browser passes unharmed
_WRITERS: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "nil",
    bool: lambda value: "true" if value else "false",
    int: numeral,
    float: numeral,
    str: quote,
}
_fields_of: Callable[[type], list[str]] = functools.cache(member_names)


class Wire:
    """It also keeps alive every object that Lua has a proxy for."""

    def __init__(self, function_for: Callable[[int], object]) -> None:
        """`function_for` wraps the Lua function of a given number."""
        self.objects: dict[int, Any] = {}
        self.classes: set[type] = set()
        """Those of the API. Nothing else gets a proxy, except lists."""
        self._numbers: dict[object, int] = {}
        self._counter = itertools.count(1)
        self._function_for = function_for
        self._parse = json.JSONDecoder(object_hook=self._parsed).decode

    def decode(self, form: Scalar, values: tuple[Any, ...]) -> Sequence[Any]:
        if form == PLAIN:
            return values
        if isinstance(form, str):
            return self._spelt_out(form, values)
        if form == TRIPLE:
            return ([*values],)
        decoded: Sequence[Any] = (values,) if form == VECTOR else self._parse(values[0])
        return decoded

    def encode(self, value: Any) -> Reply:
        cls = type(value)
        if cls is float or cls is bool or value is None or (cls is int and abs(value) < _EXACT):
            return PLAIN, value
        if cls is str:
            return PLAIN, valid(value)
        if cls in self.classes:
            return OBJECT, self._number(value), cls.__name__
        if cls is Vec3 or (cls is tuple and _is_vector(value)):
            return VECTOR, *value
        if cls is Quat:
            return ROTATION, *map(float, value)
        return TEXT, f"return {self._source(value, 0)}"

    def encode_each(self, values: Sequence[Any]) -> Reply:
        if len(values) == 1:
            return self.encode(values[0])
        return (TEXT, f"return {','.join([self._source(value, 0) for value in values])}") if values else (PLAIN,)

    def encode_data(self, value: Any) -> Reply:
        """Three numbers stay a list."""
        return (TEXT, f"return {self._source(value, 0, True)}") if isinstance(value, tuple) else self.encode(value)

    def class_of(self, value: object) -> type | None:
        for cls in type(value).__mro__:
            if cls in self.classes:
                return cls
        return None

    def release(self, numbers: str) -> None:
        for number in map(int, numbers.split()):
            if number in self.objects:
                self._numbers.pop(_key(self.objects.pop(number)), None)

    def _number(self, value: object) -> int:
        key = _key(value)
        if not (number := self._numbers.get(key)):
            number = self._numbers[key] = next(self._counter)
            self.objects[number] = value
        return number

    def _spelt_out(self, letters: str, scalars: tuple[Any, ...]) -> list[Any]:
        values = []
        at = 0
        for letter in letters:
            if letter == "v":
                values.append(scalars[at : at + 3])
                at += 3
            else:
                values.append(self.objects[scalars[at]] if letter == "o" else scalars[at])
                at += 1
        return values

    def _parsed(self, table: dict[str, Any]) -> object:
        if (number := table.get("\0")) is None:
            return table
        return self.objects[number] if number > 0 else self._function_for(-number)

    def _source(self, value: Any, depth: int, is_data: bool = False) -> str:
        if write := _WRITERS.get(type(value)):
            return write(value)
        if type(value) is dict and "x" not in value and depth <= _DEEPEST:
            return self._table_source(value, depth, is_data)
        if isinstance(value, tuple) and not is_data and _is_vector(value) and math.isfinite(sum(value)):
            return f"v{tuple(value)!r}"  # lists of places are the bulk of what a HUD reads
        if isinstance(value, np.generic) and type(value := value.item()) is bool:
            return _WRITERS[bool](value)
        if isinstance(value, int | float):
            return numeral(value)
        if isinstance(value, str):
            return quote(value)
        if depth > _DEEPEST:
            raise ValueError(f"This value contains itself, or is nested more than {_DEEPEST} deep.")
        if cls := self.class_of(value):
            return f'o({self._number(value)},"{cls.__name__}")'
        if isinstance(value, Quat):
            return f"q({','.join(map(numeral, value))})"
        if isinstance(value, np.ndarray):
            rows = value.tolist()
            value = [*map(tuple, rows)] if value.ndim == 2 else tuple(rows)
        if isinstance(value, tuple) and not is_data and _is_vector(value):
            return f"v({','.join([numeral(float(part)) for part in value])})"
        if isinstance(value, list | tuple | Set):
            items = sorted(value) if isinstance(value, Set) else value
            return f"{{{','.join([self._source(item, depth + 1, is_data) for item in items])}}}"
        if is_record(type(value)):
            value = {name: getattr(value, name) for name in _fields_of(type(value))}
        if type(value) is dict and value.keys() == set("xyz") and all(type(v) in (int, float) for v in value.values()):
            return f"v({','.join([numeral(value[axis]) for axis in 'xyz'])})"  # a vec3 that was kept as data
        if isinstance(value, Mapping):
            return self._table_source(value, depth, is_data)
        if isinstance(value, Sequence):
            return f'o({self._number(value)},"list")'
        raise TypeError(f"Lua can't be given a {type(value).__name__}.")

    def _table_source(self, table: Mapping[Any, Any], depth: int, is_data: bool) -> str:
        source = self._source
        pairs = [f"[{source(key, depth + 1)}]={source(item, depth + 1, is_data)}" for key, item in table.items()]
        return f"{{{','.join(pairs)}}}"


def _is_vector(value: tuple[Any, ...]) -> bool:
    return len(value) == 3 and type(value[0]) is type(value[1]) is type(value[2]) is float


def _key(value: object) -> object:
    return id(value) if value.__hash__ is None else value
