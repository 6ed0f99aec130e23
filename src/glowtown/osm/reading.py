"""Reads an OpenStreetMap file as a stream of blocks, so that only one is in memory at a time."""

import bz2
import codecs
import contextlib
import gzip
import io
import itertools
import json
import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple
from xml.parsers import expat

from glowtown.core.errors import GlowtownError
from glowtown.osm.tags import KEYS, Tags

UNITS_PER_DEGREE = 10_000_000
_STEP_BYTES = 1 << 18
_LARGEST_BLOB_BYTES = 32 << 20  # the format's own limit
_NAME = re.compile(r"\.(osm|pbf)(\.(xml|bz2|gz))*$", re.IGNORECASE)
_AGAIN = "Download or export it again."


class Bounds(NamedTuple):
    """In degrees."""

    south: float
    west: float
    north: float
    east: float


class Relation(NamedTuple):
    ways: list[int]
    tags: Tags


@dataclass
class Block:
    """Some of a file's objects. A way may come before its nodes."""

    bounds: list[Bounds] = field(default_factory=list)
    nodes: "array[int]" = field(default_factory=lambda: array("q"))
    """Each one's id, latitude and longitude, in `UNITS_PER_DEGREE`."""
    ways: "array[int]" = field(default_factory=lambda: array("q"))
    """Each one's id, and how many of `references` it takes."""
    references: "array[int]" = field(default_factory=lambda: array("q"))
    tags: list[Tags] = field(default_factory=list)
    """By way."""
    relations: list[Relation] = field(default_factory=list)
    """Only multipolygons."""

    def add_way(self, number: int, nodes: list[int], tags: Tags) -> None:
        self.ways.extend((number, len(nodes)))
        self.references.extend(nodes)
        self.tags.append(tags)


def has_osm_name(name: str) -> bool:
    return _NAME.search(name) is not None


def has_osm_content(file: BinaryIO) -> bool:
    """Overpass gives its downloads no suffix."""
    try:
        head = _unpacked(file).read(2048)
    except (OSError, EOFError, zlib.error):
        return False
    return _is_pbf(head) or bool(re.search(r'<osm[\s>]|"osm3s"', head.decode(json.detect_encoding(head), "replace")))


def read_blocks(file: BinaryIO, name: str, progress: Callable[[int, int], None]) -> Iterator[Block]:
    """The content decides the format. `progress` is told how many bytes are read, and of how many."""
    size = file.seek(0, io.SEEK_END)
    try:
        head = _unpacked(file).read(2048)
        if not head.strip():
            raise GlowtownError(f"{name}: this file is empty. {_AGAIN}")
        stream = _unpacked(file)
        for block in _pbf_blocks(stream, name) if _is_pbf(head) else _xml_blocks(stream, name, head):
            yield block
            progress(file.tell(), size)
    except EOFError:
        raise GlowtownError(f"{name}: it ends too soon, as a download does that was cut off. {_AGAIN}") from None
    except (OSError, zlib.error) as error:
        raise GlowtownError(f"{name}: it can't be read ({error}). {_AGAIN}") from None


def _unpacked(file: BinaryIO) -> BinaryIO | io.BufferedIOBase:
    file.seek(0)
    magic = file.read(3)
    file.seek(0)
    if magic == b"BZh":
        return bz2.BZ2File(file)
    return gzip.GzipFile(fileobj=file, mode="rb") if magic.startswith(b"\x1f\x8b") else file


def _is_pbf(head: bytes) -> bool:
    return b"OSMHeader" in head[:32]


# PBF. Osmium tells nothing of its progress, so it is given one blob at a time.


def _pbf_blocks(stream: BinaryIO | io.BufferedIOBase, name: str) -> Iterator[Block]:
    import osmium

    threads = osmium.io.ThreadPool(1)
    try:
        blobs = _blobs(stream)
        header = next(blobs)
        with osmium.io.Reader(osmium.io.FileBuffer(header, "pbf"), thread_pool=threads) as reader:
            box = reader.header().box()
            if reader.header().has_multiple_object_versions:
                raise GlowtownError(f"{name}: this file holds the map's history. Download an ordinary extract.")
        if box.valid():
            yield Block([Bounds(box.bottom_left.lat, box.bottom_left.lon, box.top_right.lat, box.top_right.lon)])
        for blob in blobs:
            whole = header + blob
            yield _block_of(osmium.FileProcessor(osmium.io.FileBuffer(whole, "pbf"), thread_pool=threads))
    except (RuntimeError, ValueError, IndexError) as error:
        raise GlowtownError(f"{name}: it is damaged before byte {stream.tell():,} ({error}). {_AGAIN}") from None


def _blobs(stream: BinaryIO | io.BufferedIOBase) -> Iterator[bytes]:
    """Each with the length and the header that go before it."""

    def take(count: int) -> bytes:
        if count > _LARGEST_BLOB_BYTES:
            raise ValueError("a block is too long")
        if len(data := stream.read(count)) < count:
            raise EOFError
        return data

    while first := stream.read(1):
        length = first + take(3)
        header = take(int.from_bytes(length))
        yield length + header + take(_blob_size(header))


def _blob_size(header: bytes) -> int:
    """Field 3 of a protocol buffer, whose other fields are strings."""
    rest = iter(header)
    for key in rest:
        number = 0
        for shift, byte in zip(itertools.count(0, 7), rest):
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        if key >> 3 == 3:
            return number
        bytes(itertools.islice(rest, number))
    raise ValueError("a block has no size")


def _block_of(objects: Iterable[object]) -> Block:
    from osmium import osm

    block = Block()
    for each in objects:
        if isinstance(each, osm.Node):
            location = each.location
            block.nodes.extend((each.id, location.y, location.x))
        elif isinstance(each, osm.Way):
            tags = {key: value for key, value in each.tags if key in KEYS}
            block.add_way(each.id, [node.ref for node in each.nodes], tags)
        elif isinstance(each, osm.Relation) and each.tags.get("type") == "multipolygon":
            tags = {key: value for key, value in each.tags if key in KEYS}
            block.relations.append(Relation([member.ref for member in each.members if member.type == "w"], tags))
    return block


# XML. Osmium would keep what JOSM marks as deleted, and would drop the shapes that Overpass puts inside relations.


def _xml_blocks(stream: BinaryIO | io.BufferedIOBase, name: str, head: bytes) -> Iterator[Block]:
    decoder = codecs.getincrementaldecoder(json.detect_encoding(head))("replace")
    text = decoder.decode(stream.read(_STEP_BYTES)).lstrip("\ufeff \t\r\n")
    if text.startswith("{"):
        raise GlowtownError(f"{name}: this is JSON. Export it as OSM XML: in an Overpass query, use [out:xml].")
    if not text.startswith("<"):
        raise GlowtownError(f"{name}: this is not OpenStreetMap data. Give a .osm, .osm.pbf, .osm.bz2 or .osm.gz file.")
    reader = _XmlReader()
    parser = expat.ParserCreate("utf-8")
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.characters
    parser.buffer_text = True
    try:
        while text and not reader.is_finished:
            try:
                parser.Parse(text)
            except expat.ExpatError:
                if not reader.is_finished:  # what follows the data does no harm
                    raise
            yield reader.block
            reader.block = Block()
            text = decoder.decode(stream.read(_STEP_BYTES))
        with contextlib.suppress(expat.ExpatError):
            parser.Parse("", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise GlowtownError(f"{name}, line {error.lineno}: this is not valid XML ({cause}). {_AGAIN}") from None
    except KeyError as error:
        raise GlowtownError(f"{name}, line {parser.CurrentLineNumber}: {error} is missing. {_AGAIN}") from None
    except (ValueError, OverflowError) as error:
        raise GlowtownError(f"{name}, line {parser.CurrentLineNumber}: {error}. {_AGAIN}") from None
    if not reader.is_finished:
        raise EOFError
    yield reader.block


class _XmlReader:
    def __init__(self) -> None:
        self.block = Block()
        self.is_finished = False
        self._has_begun = False
        self._remark: str | None = None
        self._object: dict[str, str] = {}
        self._tags: Tags = {}
        self._nodes: list[int] = []
        self._members: list[int] = []

    def start(self, element: str, attributes: dict[str, str]) -> None:
        if not self._has_begun and element != "osm":
            raise ValueError(f"it begins with <{element[:20]}>, and OpenStreetMap data begins with <osm>")
        self._has_begun = True
        if element == "node" and not _is_deleted(attributes):
            self.block.nodes.extend((_number(attributes, "id"), *_position(attributes)))
        elif element == "nd":
            self._add_reference(attributes)
        elif element == "tag" and (key := attributes["k"]) in KEYS:
            self._tags[key] = attributes["v"]
        elif element in ("way", "relation"):
            self._object = attributes
            self._tags = {}
            self._nodes = []
            self._members = []
        elif element == "member":
            self._object = self._object | {"member": attributes["ref"] if attributes["type"] == "way" else ""}
            self._nodes = []
        elif element == "bounds" and not self._object:  # Overpass also gives each way its own
            sides = (_degrees(attributes, key) for key in ("minlat", "minlon", "maxlat", "maxlon"))
            self.block.bounds.append(Bounds(*sides))
        elif element == "remark":
            self._remark = ""
        if element == "node":
            self._tags = {}  # so that its own go nowhere

    def end(self, element: str) -> None:
        if element == "way" and not _is_deleted(self._object):
            self.block.add_way(_number(self._object, "id"), self._nodes, self._tags)
        elif element == "member" and self._object["member"]:
            self._members.append(_number(self._object, "member"))
            if self._nodes:
                self.block.add_way(self._members[-1], self._nodes, {})
        elif element == "relation" and self._tags.get("type") == "multipolygon" and not _is_deleted(self._object):
            self.block.relations.append(Relation(self._members, self._tags))
        elif element == "remark":
            if self._remark and "error" in self._remark:
                raise ValueError(f'the server left the data unfinished: "{self._remark.strip()[:200]}"')
            self._remark = None
        elif element == "osm":
            self.is_finished = True

    def characters(self, text: str) -> None:
        if self._remark is not None:
            self._remark += text[:200]

    def _add_reference(self, attributes: dict[str, str]) -> None:
        if "lat" in attributes:
            latitude, longitude = _position(attributes)
            # Such a node may have no id, so its place serves as one. No real id is so low.
            number = -(1 << 62) + (latitude << 32) + longitude
            self.block.nodes.extend((number, latitude, longitude))
            self._nodes.append(number)
        elif "ref" in attributes:
            self._nodes.append(_number(attributes, "ref"))


def _is_deleted(attributes: dict[str, str]) -> bool:
    return attributes.get("action") == "delete" or attributes.get("visible") == "false"


def _number(attributes: dict[str, str], key: str) -> int:
    try:
        return int(attributes[key])
    except ValueError:
        raise ValueError(f'the id "{attributes[key][:30]}" is not a whole number') from None


def _position(attributes: dict[str, str]) -> tuple[int, int]:
    return round(_degrees(attributes, "lat") * UNITS_PER_DEGREE), round(_degrees(attributes, "lon") * UNITS_PER_DEGREE)


def _degrees(attributes: dict[str, str], key: str) -> float:
    most = 90 if key.endswith("lat") else 180
    try:
        if abs(degrees := float(attributes[key])) <= most:
            return degrees
    except ValueError:
        pass
    raise ValueError(f'{key} is "{attributes[key][:30]}", and must be a number from -{most} to {most}')
