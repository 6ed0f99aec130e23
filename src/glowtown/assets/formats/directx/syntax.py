"""Parses either encoding of a `.x` file into a tree of data objects, and reads their numbers with a cursor."""

import math
import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.core.arrays import Floats, Ints
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job
from glowtown.core.text import EIGHT_BIT, decode_text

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
        self._source = source
        self._context = context
        self._rest = np.concatenate([np.zeros(0), *source.numbers])

    def __len__(self) -> int:
        return len(self._rest)

    def error(self, problem: str) -> GlowtownError:
        return self._context.error(f"{self._source} {problem}.", self._source.line)

    def floats(self, count: int, what: str, lenient: bool = False) -> Floats:
        """If `lenient`, what is no number is read as zero."""
        if count > len(self._rest):
            raise self._too_few(what)
        values = self._rest[:count]
        self._rest = self._rest[count:]
        if not (usable := np.abs(values) <= _LARGEST).all():
            if not lenient:
                word, line = self._source.bad_word or ("", self._source.line)
                found = f'"{word}", which' if word else "a value that"
                raise self._context.error(f"{self._source} has {found} is not a finite number, in its {what}.", line)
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
            heads = np.arange(count) * 4
            end = count * 4
        else:
            heads = np.zeros(count, np.intp)
            end = 0
            rest = self._rest
            for face in range(count):
                if end >= len(rest):
                    raise self._too_few("faces")
                heads[face] = end
                size = rest.item(end)
                end += 1 + (int(size) if 0 <= size <= len(rest) else len(rest))
        values = self.integers(end, "faces")
        return np.delete(values, heads), values[heads]

    def _too_few(self, what: str) -> GlowtownError:
        return self.error(f"has too few numbers for its {what}")


# The text encoding of a `.x` file.

# A "#" begins no comment within a word ("1.#QNAN"), or in a name such as 3ds Max gives ("Material #25 {").
_STRING_OR_NOISE = re.compile(r'"[^"\n]*"|//[^\n]*|#(?<![^\s;,{}]#)(?!\d+\s*[{}])[^\n]*|<[-0-9A-Fa-f ]{32,40}>')
_STRING_OR_BRACE = re.compile(r'"[^"\n]*"|\{|\}')
_KEYWORD = re.compile(r"[A-Za-z_](?<![^\s;,].)(?!(?i:an|nf)\b)")
_SEPARATOR = re.compile(r"[\s;,]")
_CHARACTERS_AT_ONCE = 1 << 20


def parse_text(text: str, context: ReadContext) -> Job[DataObject]:
    """`text` is what follows the header, on line 1."""
    text = _STRING_OR_NOISE.sub(lambda found: found[0] if found[0][0] == '"' else " ", text)
    tree = TreeBuilder(context)
    done = 0
    line = 1
    for count, token in enumerate(_STRING_OR_BRACE.finditer(text)):
        between = text[done : token.start()]
        heading = ""
        if token[0] == "{" and (keyword := _KEYWORD.search(between)):
            between, heading = between[: keyword.start()], between[keyword.start() :]
        if not tree.current.kind:
            tree.current.name = tree.current.name or " ".join(between.strip(" \t\n;,").split())
        elif not tree.current.is_a("template"):
            _add_numbers(tree.current, between, line)
        line += between.count("\n")
        if token[0] == "{":
            kind, *name = heading.split() or [""]
            tree.open(kind, " ".join(name), line)
        elif token[0] == "}":
            tree.close()
        else:
            tree.current.strings.append(token[0][1:-1])
        line += heading.count("\n")
        done = token.end()
        if count % 1000 == 0 or len(between) > _CHARACTERS_AT_ONCE:
            yield done / len(text) / 2
    return tree.finish(line + text[done:].rstrip().count("\n"))


def _add_numbers(target: DataObject, text: str, line: int) -> None:
    start = 0
    while start < len(text):
        separator = _SEPARATOR.search(text, start + _CHARACTERS_AT_ONCE)
        stop = separator.end() if separator else len(text)
        if words := text[start:stop].replace(";", " ").replace(",", " ").split():
            try:
                values = np.array(words, np.float64)
            except ValueError:
                values = np.array([_float_or_nan(word) for word in words])
            if target.bad_word is None and not np.isfinite(values).all():
                word = words[np.isfinite(values).argmin()]
                target.bad_word = word[:40], line + text.count("\n", 0, text.index(word, start))
            target.numbers.append(values)
        start = stop


def _float_or_nan(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        return math.nan


# The binary encoding of a `.x` file, and the MSZIP compression that may wrap either encoding.

_NAME, _STRING, _INTEGER = range(1, 4)
_GUID, _INTEGERS, _FLOATS = range(5, 8)
_OPEN, _CLOSE = range(10, 12)
_TEMPLATE = 31
# Padding, punctuation, and the type names that only templates use.
_IGNORED = frozenset((0, *range(12, 21), *range(40, 53)))
_WINDOW_BYTES = 1 << 15
_MAX_INFLATED_BYTES = 1 << 28
_MAX_RATIO = 100


def inflate(data: bytes, context: ReadContext) -> bytes:
    """`data` is what follows the header. Each block may refer back to the 32 KiB before it."""
    limit = min(_MAX_INFLATED_BYTES, (1 << 20) + _MAX_RATIO * len(data))
    inflated = bytearray()
    offset = 4
    while data[offset + 4 : offset + 6] == b"CK":
        size, packed_size = struct.unpack_from("<HH", data, offset)
        packed = data[offset + 6 : offset + 4 + packed_size]
        offset += 4 + packed_size
        try:
            block = zlib.decompressobj(-15, bytes(inflated[-_WINDOW_BYTES:])).decompress(packed, size + 1)
        except zlib.error:
            break
        if len(block) != size:
            break
        inflated += block
        if len(inflated) > limit:
            raise context.error(f"it unpacks to over {limit:,} bytes, which no sound file of its size does.")
    # The declared size counts the header, though not every exporter agrees.
    if not inflated or len(inflated) + 16 < int.from_bytes(data[:4], "little"):
        raise context.error("its compressed data is damaged or cut short. Copy or export it again.")
    return bytes(inflated)


def parse_binary(data: bytes, float_bytes: int, context: ReadContext) -> Job[DataObject]:
    tree = TreeBuilder(context)
    offset = 0
    names: list[str] = []

    def take(size: int) -> bytes:
        nonlocal offset
        offset += size
        if offset > len(data):
            raise tree.cut_short()
        return data[offset - size : offset]

    def take_list(item_bytes: int) -> bytes:
        return take(item_bytes * int.from_bytes(take(4), "little"))

    while offset + 1 < len(data):
        token = int.from_bytes(take(2), "little")
        if token == _NAME:
            names.append(decode_text(take_list(1).rstrip(b"\0"), EIGHT_BIT))
        elif token == _TEMPLATE:
            names.append("template")
        elif token == _STRING:
            tree.current.strings.append(decode_text(take_list(1).rstrip(b"\0"), EIGHT_BIT))
        elif token in (_INTEGER, _INTEGERS):
            integers = take(4) if token == _INTEGER else take_list(4)
            tree.current.numbers.append(np.frombuffer(integers, "<u4").astype(np.float64))
        elif token == _FLOATS:
            with np.errstate(invalid="ignore"):
                tree.current.numbers.append(np.frombuffer(take_list(float_bytes), f"<f{float_bytes}").astype("f8"))
        elif token == _GUID:
            take(16)
        elif token == _OPEN:
            tree.open(names[0] if names else "", " ".join(names[1:]))
            names.clear()
        elif token == _CLOSE:
            if not tree.current.kind:
                tree.current.name = " ".join(names)
            tree.close()
            names.clear()
            yield offset / len(data) / 2
        elif token not in _IGNORED:
            raise context.error(f"it is damaged: {tree.current} holds the unknown token {token}. Export it again.")
    return tree.finish()
