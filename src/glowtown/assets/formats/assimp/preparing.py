"""Rewrites a file into a form that assimp-py accepts, or refuses one whose counts would exhaust its memory.

assimp-py fails on a whole file for one name that isn't UTF-8, or for one line among the faces.
"""

import re
import struct

from glowtown.assets.formats.assimp.headers import BINARY_FBX
from glowtown.assets.formats.context import ReadContext
from glowtown.core.text import decode_text

_CUT_SHORT = "so it is damaged or cut short. Copy or export it again."
# 3DS chunks that begin with a name, and those that hold such chunks.
_NAMED = frozenset((0x4000, 0x4130, 0xA000, 0xA300, 0xB010, 0xB011))
_FACES = 0x4120
_TEXTURE_MAPS = (0xA200, 0xA204, 0xA210, 0xA220, 0xA230, 0xA33C, 0xA33D)
_HOLDERS = frozenset((0x4D4D, 0x3D3D, 0x4000, 0x4100, _FACES, 0xAFFF, *range(0xB000, 0xB008), *_TEXTURE_MAPS))
_MAX_DEPTH = 8


def prepared(data: bytes, file_format: str, context: ReadContext) -> bytes:
    return {"fbx": _fbx, "dae": _dae, "3ds": _3ds, "stl": _stl, "ply": _ply}[file_format](data, context)


def _as_utf8(text: bytes) -> bytes:
    return text if text.isascii() and b"\r" not in text else decode_text(text).encode()


def _fbx(data: bytes, context: ReadContext) -> bytes:
    # Assimp skips geometry of a class that it doesn't know.
    if data.startswith(BINARY_FBX):
        return data.replace(b"\0\1GeometryS\4\0\0\0Line", b"\0\1GeometryS\4\0\0\0Skip")
    return re.sub(rb'"Line"(?=\s*\{)', b'"Skip"', _as_utf8(data))


def _dae(data: bytes, context: ReadContext) -> bytes:
    if b"<geometry" not in data:
        raise context.error("it has no meshes.")  # Assimp would make one up from the skeleton
    counts = re.findall(rb"""\s(?:count|offset|stride)\s*=\s*["']\s*(-?\d{1,20})""", data)
    if any(not 0 <= int(count) <= len(data) for count in counts):
        raise context.error(f"it holds less than one of its counts declares, {_CUT_SHORT}")
    # Assimp never gets past such a character, and adds indices until memory runs out.
    if stray := re.search(rb"<p(?:\s[^<>]*)?(?<!/)>[-+\d\s]*+(?!<|&#)", data):
        line = data.count(b"\n", 0, stray.end()) + 1
        raise context.error(f"a list of indices has something other than whole numbers, {_CUT_SHORT}", line)
    data = re.sub(rb"\A\s*<\?xml[^>]*>", b"", _as_utf8(data))  # the encoding that it declared is gone
    return re.sub(rb"<(lines|linestrips)\b[^<>]*(?<!/)>(?:[^<]|<(?!/?line))*+</\1>", b"", data)


def _stl(data: bytes, context: ReadContext) -> bytes:
    size = 84 + 50 * int.from_bytes(data[80:84], "little")
    if size != len(data) and b"\0" not in data[:200]:
        return _as_utf8(data)
    if size > len(data):
        raise context.error(f"it holds fewer triangles than its header declares, {_CUT_SHORT}")
    return data[:size]  # Assimp takes a binary file for text if anything follows its triangles


def _ply(data: bytes, context: ReadContext) -> bytes:
    is_text = re.search(rb"format\s+ascii", data[:4096])
    if is_text:
        data = _as_utf8(data).rstrip() + b"\n"
    header, _, body = data.partition(b"end_header")
    elements = re.findall(rb"[\r\n][ \t]*element\s+(\S+)\s+(\S+)", header)
    rows = sum(int(count) if count.isdigit() and len(count) < 12 else len(data) for _, count in elements)
    if not body or rows > (body.count(b"\n") - 1 if is_text else len(body)):
        raise context.error(f"it holds less than its header declares, {_CUT_SHORT}")
    if not any(name in (b"face", b"tristrips") and int(count) for name, count in elements):
        raise context.error("it has points but no faces. Export it as a mesh.")
    return data


def _3ds(data: bytes, context: ReadContext) -> bytes:
    if int.from_bytes(data[2:6], "little") > len(data):
        raise context.error(f"it is shorter than its header declares, {_CUT_SHORT}")
    return _chunks_in_utf8(data, 0)


def _chunks_in_utf8(data: bytes, depth: int) -> bytes:
    chunks, offset = [], 0
    while offset + 6 <= len(data):
        kind, size = struct.unpack_from("<HI", data, offset)
        if not 6 <= size <= len(data) - offset:
            break
        head, rest = b"", data[offset + 6 : offset + size]
        if kind in _NAMED:
            name, end, rest = rest.partition(b"\0")
            head = _as_utf8(name) + end
        elif kind == _FACES:
            faces_end = 2 + 8 * int.from_bytes(rest[:2], "little")
            head, rest = rest[:faces_end], rest[faces_end:]
        if kind in _HOLDERS and depth < _MAX_DEPTH:
            rest = _chunks_in_utf8(rest, depth + 1)
        chunks += [struct.pack("<HI", kind, 6 + len(head) + len(rest)), head, rest]
        offset += size
    return b"".join([*chunks, data[offset:]])
