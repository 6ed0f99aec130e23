"""What assimp-py doesn't tell, read from the file itself: its format, its units, and the pictures packed into it."""

import base64
import binascii
import math
import posixpath
import re
import struct

from glowtown.assets.formats.context import ReadContext
from glowtown.core.text import EIGHT_BIT, decode_text

FORMATS = ("fbx", "dae", "3ds", "stl", "ply")
BINARY_FBX = b"Kaydara FBX Binary"
_FBX_FILE_OR_CONTENT = re.compile(rb"\x10RelativeFilenameS(....)|\x07ContentR(....)", re.DOTALL)
_TEXT_FBX_FILE_OR_CONTENT = re.compile(rb'RelativeFilename:\s*"([^"]*)"|Content:([\s,]*(?:"[^"]*"[\s,]*)+)')


def is_binary_stl(data: bytes) -> bool:
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def format_of(data: bytes, context: ReadContext) -> str:
    """One of FORMATS: by content, or else by name."""
    start = data[:4096]
    if is_binary_stl(data):
        return "stl"
    if start.startswith(BINARY_FBX) or b"FBXHeaderExtension" in start:
        return "fbx"
    if b"<COLLADA" in start:
        return "dae"
    if start.lstrip()[:3].lower() == b"ply":
        return "ply"
    if start.lstrip()[:5].lower() == b"solid":
        return "stl"
    if (suffix := context.suffix[1:]) in FORMATS:
        return suffix
    if start.startswith(b"MM"):
        return "3ds"
    raise context.error("it is not an FBX, DAE, 3DS, STL or PLY model.")


def units_of(data: bytes, file_format: str) -> tuple[float, str]:
    """Metres per unit, and the axis that points up, which may begin with a minus sign."""
    if file_format == "fbx":
        axis = {0: "x", 2: "z"}.get(int(_fbx_setting(data, b"UpAxis", 1)), "y")
        centimetres = _fbx_setting(data, b"UnitScaleFactor", 1)
        return (centimetres if centimetres > 0 else 1) / 100, "-" * (_fbx_setting(data, b"UpAxisSign", 1) < 0) + axis
    if file_format == "dae":
        asset = data.partition(b"</asset>")[0]
        unit = re.search(rb"""<unit\s[^>]{0,200}?meter\s*=\s*["']([^"']{1,40})""", asset)
        up = re.search(rb"<up_axis>\s*([XYZ])_UP", asset)
        metres = _finite(unit[1].replace(b",", b"."), 1) if unit else 1
        return metres if metres > 0 else 1.0, up[1].decode().lower() if up else "y"
    return 1.0, "z" if file_format == "3ds" else "y"


def is_animated(data: bytes, file_format: str) -> bool:
    marks = {"fbx": (b"KeyValueFloat",), "dae": (b"<channel ",)}
    return any(mark in data for mark in marks.get(file_format, ()))


def file_name_of(reference: str) -> str:
    return posixpath.basename(reference.replace("\\", "/")).lower()


def embedded_fbx_images(data: bytes) -> dict[str, bytes]:
    """By `file_name_of` their original paths, in the file's order. Each one's content follows its path."""
    images, name = {}, b""
    binary = data.startswith(BINARY_FBX)
    pattern, offset = _FBX_FILE_OR_CONTENT if binary else _TEXT_FBX_FILE_OR_CONTENT, 0
    while found := pattern.search(data, offset):
        value, offset = found[1] or found[2] or b"", found.end()
        if binary:
            value = data[offset : offset + int.from_bytes(value, "little")]
            offset += len(value)
        if found[2] is None:
            name = value
        elif content := value if binary else _from_base64(value):
            images[file_name_of(decode_text(name, EIGHT_BIT))] = content
    return images


def _from_base64(quoted: bytes) -> bytes:
    try:
        return b"".join(base64.b64decode(piece) for piece in quoted.split(b'"')[1::2])
    except binascii.Error:
        return b""


def _fbx_setting(data: bytes, name: bytes, default: float) -> float:
    """A property of GlobalSettings. Its value follows its name and a few strings that describe its type."""
    if not data.startswith(BINARY_FBX):
        found = re.search(rb'"%b"(?:\s*,\s*"[^"]*"){2,3}\s*,\s*([-+.\deE]+)' % name, data)
        return _finite(found[1], default) if found else default
    offset = data.find(b"S" + struct.pack("<I", len(name)) + name)
    while offset >= 0 and data[offset : offset + 1] == b"S":
        offset += 5 + int.from_bytes(data[offset + 1 : offset + 5], "little")
    layout = {b"I": "<i", b"D": "<d", b"F": "<f"}.get(data[offset : offset + 1])
    if offset < 0 or layout is None or offset + 9 > len(data):
        return default
    return _finite(struct.unpack_from(layout, data, offset + 1)[0], default)


def _finite(value: bytes | float, default: float) -> float:
    try:
        return number if math.isfinite(number := float(value)) else default
    except ValueError:
        return default
