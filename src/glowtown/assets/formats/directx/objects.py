"""The tree of data objects that both encodings of a `.x` file hold, and a cursor over an object's numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.core.arrays import Floats, Ints
from glowtown.core.errors import GlowtownError

MAX_OBJECTS = 500_000
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(eq=False)
class DataObject:
    kind: str
    """Its template's name as written, or "" for a reference to the object called `name`."""
    name: str = ""
    line: int | None = None
    numbers: list[Floats] = field(default_factory=list)
    """In runs, with no trace of the separators. A word that is no number is NaN."""
    strings: list[str] = field(default_factory=list)
    children: list["DataObject"] = field(default_factory=list)
    bad_word: tuple[str, int] | None = None
    """The first word that is no number, and its line."""

    def is_a(self, kind: str) -> bool:
        return self.kind.lower() == kind.lower()

    def all(self, kind: str) -> list["DataObject"]:
        return [child for child in self.children if child.is_a(kind)]

    def first(self, kind: str) -> "DataObject | None":
        return next(iter(self.all(kind)), None)

    def descendants(self) -> Iterator["DataObject"]:
        """In the file's order."""
        pending = self.children[::-1]
        while pending:
            yield (found := pending.pop())
            pending += found.children[::-1]

    def __str__(self) -> str:
        return f'{self.kind[:40] or "a reference"} "{self.name[:40]}"' if self.name else self.kind[:40] or "a reference"


class TreeBuilder:
    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._open = [DataObject("the file")]
        self._count = 0

    @property
    def current(self) -> DataObject:
        return self._open[-1]

    def open(self, kind: str, name: str, line: int | None = None) -> None:
        self._count += 1
        if self._count > MAX_OBJECTS:
            raise self._context.error(f"it has over {MAX_OBJECTS:,} frames, meshes and other objects. Simplify it.")
        self.current.children.append(opened := DataObject(kind, name, line))
        self._open.append(opened)

    def close(self) -> None:
        if len(self._open) > 1:  # some exporters write a closing brace too many
            self._open.pop()

    def cut_short(self, line: int | None = None) -> GlowtownError:
        inside = f" inside {self.current}" if len(self._open) > 1 else " too soon"
        return self._context.error(f"the file is cut short: it ends{inside}. Copy or export it again.", line)

    def finish(self, last_line: int | None = None) -> DataObject:
        if len(self._open) > 1:
            raise self.cut_short(last_line)
        return self.current


class Cursor:
    """Reads by the counts that the file gives, so that missing and extra separators don't matter."""

    def __init__(self, source: DataObject, context: ReadContext) -> None:
        self._source, self._context = source, context
        self._rest = np.concatenate([np.zeros(0), *source.numbers])

    def __len__(self) -> int:
        return len(self._rest)

    def error(self, problem: str) -> GlowtownError:
        return self._context.error(f"{self._source} {problem}.", self._source.line)

    def floats(self, count: int, what: str, lenient: bool = False) -> Floats:
        """If `lenient`, what is no number is read as zero."""
        if count > len(self._rest):
            raise self._too_few(what)
        values, self._rest = self._rest[:count], self._rest[count:]
        if not (usable := np.abs(values) <= _LARGEST).all():
            if not lenient:
                raise self._no_number(what)
            self._context.warn(f"some {what} are no numbers, and are read as zero.")
            return np.where(usable, values, 0)
        return values

    def integers(self, count: int, what: str) -> Ints:
        values = self.floats(count, what)
        if len(wrong := values[(values < 0) | (values >= 2**31) | (values != np.floor(values))]):
            raise self.error(f"has {wrong[0]:g} in its {what}, where a count or an index belongs")
        return values.astype(np.int32)

    def count(self, what: str) -> int:
        return int(self.integers(1, what)[0])

    def rows(self, width: int, what: str, lenient: bool = False) -> Floats:
        """A count, and then that many rows."""
        return self.floats(self.count(what) * width, what, lenient).reshape(-1, width)

    def faces(self) -> tuple[Ints, Ints]:
        """Every face's corners, end to end, and how many each face has."""
        count = self.count("faces")
        if count > len(self._rest):
            raise self._too_few("faces")
        if count and (self._rest[: count * 4 : 4] == 3).all():
            heads, end = np.arange(count) * 4, count * 4
        else:
            heads, end, rest = np.zeros(count, np.intp), 0, self._rest
            for face in range(count):
                if end >= len(rest):
                    raise self._too_few("faces")
                heads[face], size = end, rest.item(end)
                end += 1 + (int(size) if 0 <= size <= len(rest) else len(rest))
        values = self.integers(end, "faces")
        return np.delete(values, heads), values[heads]

    def _too_few(self, what: str) -> GlowtownError:
        return self.error(f"has too few numbers for its {what}")

    def _no_number(self, what: str) -> GlowtownError:
        word, line = self._source.bad_word or ("", self._source.line)
        found = f'"{word}", which' if word else "a value that"
        return self._context.error(f"{self._source} has {found} is not a finite number, in its {what}.", line)
