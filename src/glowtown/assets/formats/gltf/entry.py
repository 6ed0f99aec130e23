"""Typed access to a glTF file's JSON, whose errors say where in it the fault lies."""

from collections.abc import Sequence
from typing import Any, TypeVar

from glowtown.assets.formats.context import ReadContext
from glowtown.core.errors import GlowtownError

T = TypeVar("T")

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
_LARGEST_FLOAT = 3e38


class Entry:
    """One JSON object. A null counts as absent, since some exporters write it so."""

    def __init__(self, fields: dict[str, Any], place: str, context: ReadContext) -> None:
        self.place = place
        self.context = context
        self._fields = fields

    def __contains__(self, key: str) -> bool:
        return self._fields.get(key) is not None

    def error(self, problem: str, key: str = "") -> GlowtownError:
        return self.context.error(f"{self._place_of(key)} {problem}. Export it again.")

    def get(self, key: str, default: T) -> T:
        """A value of the same type as `default`."""
        value = self._fields[key] if key in self else default
        if not isinstance(value, type(default)):
            raise self.error(f"should be {_KINDS[type(default)]}", key)
        return value

    @property
    def name(self) -> str:
        name = self._fields.get("name")
        # JSON can spell half a surrogate pair, which could not be printed or saved.
        return name.encode(errors="replace").decode() if isinstance(name, str) else ""

    def child(self, key: str) -> "Entry":
        """An empty one, if it is absent."""
        return Entry(self.get(key, dict[str, Any]()), self._place_of(key), self.context)

    def lenient_child(self, key: str) -> "Entry":
        """For what glTF leaves to each program, and so may be anything."""
        value = self._fields.get(key)
        return Entry(value if isinstance(value, dict) else {}, self._place_of(key), self.context)

    def lenient_list(self, key: str) -> list[Any]:
        return value if isinstance(value := self._fields.get(key), list) else []

    def extension(self, name: str) -> "Entry":
        return self.child("extensions").child(name)

    def children(self, key: str) -> list["Entry"]:
        items = self.get(key, list[Any]())
        if not all(isinstance(item, dict) for item in items):
            raise self.error("should be a list of objects", key)
        return [Entry(item, f"{self._place_of(key)}[{index}]", self.context) for index, item in enumerate(items)]

    def whole(self, key: str, default: int | None = None) -> int:
        """A whole number from 0 up. It is required unless there is a default."""
        return self._whole(self._fields[key] if key in self else default, key)

    def index(self, key: str, into: Sequence[object]) -> int:
        return self._index(self._fields.get(key), key, into)

    def indices(self, key: str, into: Sequence[object]) -> list[int]:
        return [self._index(value, key, into) for value in self.get(key, list[Any]())]

    def number(self, key: str, default: float) -> float:
        return self._number(self._fields[key], key) if key in self else default

    def numbers(self, key: str, default: Sequence[float]) -> list[float]:
        """As many as `default` has."""
        values = self.get(key, list(default))
        if len(values) != len(default):
            raise self.error(f"should have {len(default)} numbers, not {len(values)}", key)
        return [self._number(value, key) for value in values]

    def _place_of(self, key: str) -> str:
        return ".".join(filter(None, (self.place, key)))

    def _number(self, value: object, key: str) -> float:
        if not isinstance(value, int | float) or not abs(value) < _LARGEST_FLOAT:
            raise self.error(f"holds {value!r:.30}, which is not a finite number", key)
        return float(value)

    def _whole(self, value: object, key: str) -> int:
        if value is None:
            raise self.error("is missing", key)
        number = self._number(value, key)
        if not 0 <= number < 2**53 or not number.is_integer():
            raise self.error(f"should be a whole number from 0 up, not {number:g}", key)
        return int(number)

    def _index(self, value: object, key: str, into: Sequence[object]) -> int:
        index = self._whole(value, key)
        if index >= len(into):
            raise self.error(f"refers to number {index}, which is out of range: there are {len(into)}", key)
        return index
