"""Answers what Lua's proxies ask. Each member that a script uses becomes an operation with a number."""

from collections.abc import Callable, Sequence, Sized
from typing import Any, TypeAlias

from glowtown.core.errors import suggest
from glowtown.lua import Scalar
from glowtown.scripting.bindings.arguments import caller, checker
from glowtown.scripting.bindings.costs import STEPS_FOR_EACH, steps_for
from glowtown.scripting.bindings.kinds import Kind
from glowtown.scripting.bindings.members import REQUIRED, Method, Property, kinds_in, member, member_names
from glowtown.scripting.bindings.repeats import is_repeated, repeated_operation
from glowtown.scripting.bindings.wire import CHARGED, PLAIN, VECTOR, Reply, Wire

Operations: TypeAlias = dict[object, Callable[..., Reply | None]]


class Objects:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._objects = wire.objects
        self.operations: Operations = {
            "reader": self._reader,
            "writer": self._writer,
            "item": self._item,
            "length": self._length,
            "place": self._place,
            "describe": self._describe,
            "release": wire.release,
        }

    def _reader(self, number: int, name: str | None) -> Reply:
        """An operation and its cost.

        For a method, it adds how many values must be given for the first to count as the one before a colon,
        and then whether the same calls come again and again.
        """
        described = self._member(number, name)
        objects = self._objects
        decode = self._wire.decode
        key = described.name
        steps = steps_for(self._class_name(number), key)
        if isinstance(described, Property):
            encode = self._encoder(described.kind)
            return PLAIN, self._add(lambda number, _: encode(getattr(objects[number], key))), steps
        if is_repeated(self._class_name(number), key):
            return PLAIN, self._add(repeated_operation(described, self._wire)), steps, 0, True
        call = caller(described)
        encode = self._encoder(described.returns)
        first = described.parameters[0].kind.choices if described.parameters else ()
        takes_own = any(kind.name == "object" and isinstance(objects[number], kind.cls) for kind in first)
        least = sum(parameter.default is REQUIRED for parameter in described.parameters)
        steps_for_each = STEPS_FOR_EACH.get((self._class_name(number), key), 0)

        def usual(number: int, form: Scalar, *values: Scalar) -> Reply:
            return encode(call(objects[number], decode(form, values)))

        def charged(number: int, form: Scalar, *values: Scalar) -> Reply:
            result = call(objects[number], decode(form, values))
            return CHARGED, steps_for_each * len(objects[number] if result is None else result), *encode(result)

        operation = self._add(charged if steps_for_each else usual)
        return PLAIN, operation, steps, least + 1 if takes_own else 0

    def _writer(self, number: int, name: str | None) -> Reply:
        described = self._member(number, name, " Keep values of your own in an ordinary table.")
        if isinstance(described, Method) or not described.accepts:
            raise TypeError(f"{self._class_name(number)}.{name} can't be set.")
        objects = self._objects
        decode = self._wire.decode
        key = described.name
        check = checker(described.accepts, key)
        return PLAIN, self._add(lambda n, form, *values: setattr(objects[n], key, check(decode(form, values)[0])))

    def _add(self, operation: Callable[..., Reply | None]) -> int:
        self.operations[number := len(self.operations)] = operation
        return number

    def _member(self, number: int, name: str | None, advice: str = "") -> Property | Method:
        if not (cls := self._wire.class_of(self._objects[number])):
            raise TypeError(f'This list is read-only, and has no "{name}". Use #list, list[1] or ipairs(list).')
        if name is None or name not in (names := member_names(cls)):
            raise TypeError(f'{cls.__name__} has no "{name}". {suggest(str(name), member_names(cls))}{advice}')
        described = member(cls, names[names.index(name)])
        self._wire.classes.update(kind.cls for kind in _objects_in(described, set()))
        return described

    def _encoder(self, kind: Kind) -> Callable[[Any], Reply]:
        wire = self._wire
        choices = [choice.name for choice in kind.choices if choice.name != "none"]
        if choices == ["vec3"]:
            return lambda v: (PLAIN, None) if v is None else (VECTOR, float(v[0]), float(v[1]), float(v[2]))
        if choices == ["tuple"]:
            return lambda values: wire.encode_each((None,) if values is None else values)
        if choices == ["data"] or any(
            choice.cls is tuple and choice.parts[0].name != "vec3" for choice in kind.choices
        ):
            return wire.encode_data
        return wire.encode if choices else lambda _: ()

    def _item(self, number: int, form: int, *values: Any) -> Reply:
        items = self._list(number)
        index = self._wire.decode(form, values)[0]
        return self._wire.encode(items[int(index) - 1] if 1 <= index <= len(items) and index % 1 == 0 else None)

    def _length(self, number: int, form: int) -> Reply:
        target = self._objects[number]
        return PLAIN, len(target if isinstance(target, Sized) else self._list(number))

    def _list(self, number: int) -> Sequence[object]:
        if not isinstance(items := self._objects[number], Sequence):
            raise TypeError(f"{self._class_name(number)} is not a list.")
        return items

    def _place(self, number: int) -> Reply:
        """Where it comes among a table's keys. Its number won't do, as that depends on when Lua collects garbage."""
        target = self._objects[number]
        place = getattr(target, "_id", getattr(target, "_row", None))
        return PLAIN, place if type(place) is int else number

    def _describe(self, number: int, _: None) -> Reply:
        target = self._objects[number]
        has_words = any("__repr__" in vars(cls) for cls in type(target).__mro__[:-1])
        return self._wire.encode(repr(target) if has_words else f"<{self._class_name(number)}>")

    def _class_name(self, number: int) -> str:
        return (self._wire.class_of(self._objects[number]) or list).__name__


def _objects_in(described: Property | Method, seen: set[type]) -> list[Kind]:
    kinds = []
    for kind in kinds_in(described):
        if kind.name == "object":
            kinds.append(kind)
        elif kind.name == "record" and kind.cls not in seen:
            seen.add(kind.cls)
            kinds += [found for name in member_names(kind.cls) for found in _objects_in(member(kind.cls, name), seen)]
    return kinds
