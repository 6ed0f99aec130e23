"""The materials, buffers and textures that a model names. They are found without importing it, which is far slower."""

import contextlib
import json
import posixpath
import re
import struct
from collections.abc import Callable, Iterator
from urllib.parse import quote

from glowtown.assets.formats.context import ReadContext
from glowtown.core.text import EIGHT_BIT, decode_text
from glowtown.publish.kinds import PICTURE_SUFFIXES, suffix_of

_PICTURES = (*PICTURE_SUFFIXES, ".dds", ".ktx2")
_LIBRARY = re.compile(rb"mtllib[ \t]+([^\r\n]+)")
_MAP = re.compile(
    rb"(?im)^[ \t]*(?:map_\w+|bump|norm|disp|decal|refl)"
    rb"(?:[ \t]+-\w+(?:[ \t]+(?:[-+\d.]+|on|off)(?=\s))*)*"  # options, such as -s 1 1 1
    rb"[ \t]+([^\r\n]+)"
)
_URI = re.compile(rb'"uri"\s*:\s*"(?!data:)((?:[^"\\]|\\.)*+)"')
_PICTURE_ENDING = re.compile(rb"\.(?i:%b|psd)\b" % "|".join(suffix[1:] for suffix in _PICTURES).encode())
_START_OF_A_NAME = re.compile(rb'[^\x00-\x1f"<>|*]*\Z')
_LONGEST_NAME = 260
_REWRITABLE = (".obj", ".mtl", ".gltf", ".dae")


def names_in(holder: str, data: bytes) -> list[bytes]:
    """As they are written in a model or an MTL file."""
    return list(dict.fromkeys(filter(None, (name.strip() for name in _names_in(suffix_of(holder), data)))))


def _names_in(suffix: str, data: bytes) -> Iterator[bytes]:
    if suffix == ".obj":
        for line in _LIBRARY.findall(data):
            yield from line.split() if line.lower().count(b".mtl") > 1 else [line]
    elif suffix == ".mtl":
        yield from _MAP.findall(data)
    elif suffix in (".gltf", ".glb"):
        is_binary = data.startswith(b"glTF") and len(data) >= 20
        yield from _URI.findall(data, 0, 20 + struct.unpack_from("<I", data, 12)[0] if is_binary else len(data))
    else:
        for ending in _PICTURE_ENDING.finditer(data):
            if start := _START_OF_A_NAME.search(data, max(ending.start() - _LONGEST_NAME, 0), ending.start()):
                yield start[0] + ending[0]


def find_side_file(holder: str, name: bytes, find: Callable[[str], str | None]) -> str | None:
    """Where the model's reader would come upon it. `find` gives the project's spelling of a path that exists."""
    text = decode_text(name, EIGHT_BIT)
    if suffix_of(holder) in (".gltf", ".glb"):
        with contextlib.suppress(ValueError):
            text = json.loads(f'"{text}"')
    context = ReadContext(holder, holder, lambda path: None if find(path) is None else b"")
    stem, suffix = posixpath.splitext(text)
    others = () if suffix.lower() in (".mtl", ".bin") else _PICTURES
    found = next(filter(None, map(context.side_file, (text, *(stem + other for other in others)))), None)
    return find(found[0]) if found else None


def can_be_rewritten(holder: str) -> bool:
    """A binary file records the lengths of its names."""
    return holder.lower().endswith(_REWRITABLE)


def with_side_files(holder: str, data: bytes, paths: dict[bytes, str]) -> bytes:
    """`paths` has the project's path for each name that is to change."""
    written = {}
    for name, path in paths.items():
        relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{holder}"))
        written[name] = (quote(relative) if suffix_of(holder) in (".gltf", ".dae") else relative).encode()
    names = b"|".join(map(re.escape, sorted(written, key=len, reverse=True)))
    return re.sub(rb'(?<=[\s">])(?:%b)(?=[\s"<]|\Z)' % names, lambda found: written[found[0]], data)
