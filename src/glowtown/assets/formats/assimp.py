"""FBX, DAE, 3DS, STL and PLY, through Assimp. A damaged file can hang or crash it: call this from a worker process."""

import base64
import binascii
import codecs
import math
import posixpath
import re
import struct
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.faces import colour_bytes
from glowtown.assets.formats.hierarchy import add_node
from glowtown.assets.formats.shading import bump_as_normal_map, roughness_of, unit, with_maps
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job
from glowtown.core.text import EIGHT_BIT, decode_text
from glowtown.mesh.model import CLAMP, REPEAT, Image, Material, Model, Node, Part


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not _is_binary_stl(data):
        data = decode_text(data).encode()
    file_format = _format_of(data, context)
    yield 0.05
    prepare = {"fbx": _fbx, "dae": _dae, "3ds": _3ds, "stl": _stl, "ply": _ply}[file_format]
    scene = _import(prepare(data, context), file_format, context)
    yield 0.7
    used = sorted({mesh.material_index for mesh in scene.meshes})
    parts = tuple(_part(mesh, used.index(mesh.material_index), context) for mesh in scene.meshes)
    metres_per_unit, up = _units_of(data, file_format)
    nodes = _nodes(scene.root_node, up, context)
    triangles = sum(len(parts[part].triangles) for node in nodes for part in node.parts)
    if not triangles:
        raise context.error("it has no faces. Export it as a mesh.")
    context.check_triangles(triangles)
    yield 0.8
    reader = MaterialReader(embedded_fbx_images(data) if file_format == "fbx" else {}, context)
    materials = tuple(reader.read(scene.materials[index]) for index in used)
    if file_format in _ANIMATION_MARKS and _ANIMATION_MARKS[file_format] in data:
        context.warn(f"animations are not read from {file_format.upper()} files. Export it as glTF to keep them.")
    return Parsed(Model(parts, materials, nodes, tuple(context.images)), metres_per_unit, up[-1])


def _import(data: bytes, file_format: str, context: ReadContext) -> Any:
    try:
        import assimp_py  # type: ignore[import-untyped]
    except ImportError:
        raise context.error(f"reading {file_format.upper()} files needs the assimp-py package.") from None

    steps = assimp_py.Process_Triangulate | assimp_py.Process_SortByPType
    if file_format == "ply":  # its importer checks no indices; on other formats this refuses harmless faults
        steps |= assimp_py.Process_ValidateDataStructure
    # The suffix alone chooses Assimp's importer, and none of these five opens another file.
    with tempfile.TemporaryDirectory(prefix="glowtown-") as folder:
        path = Path(folder, f"model.{file_format}")
        try:
            path.write_bytes(data)
            return assimp_py.import_file(str(path), steps)
        except Exception as error:  # assimp-py raises many unrelated types on damaged files
            if "assumes triangulated" in str(error):
                raise context.error("it has loose lines or points. Export its faces alone, or use glTF.") from None
            cause = " ".join(str(error).replace(str(path), context.name).split())[:300].rstrip(".")
            raise context.error(f"it can't be read as {file_format.upper()} ({cause}). Export it again.") from None


def _part(mesh: Any, material: int, context: ReadContext) -> Part:
    count = mesh.num_vertices
    if not count or mesh.indices is None or len(mesh.indices) != 3 * mesh.num_faces:
        return Part(np.zeros((0, 3), np.float32), np.zeros((0, 3), np.uint32), material)

    def rows(view: memoryview) -> Floats:
        return np.nan_to_num(np.asarray(view, np.float32).reshape(count, -1), posinf=0, neginf=0)

    triangles = np.array(mesh.indices, np.uint32).reshape(-1, 3)
    if triangles.max(initial=0) >= count:
        raise context.error(f"a face uses vertex {triangles.max()}, but its mesh has only {count:,} vertices.")
    if not np.isfinite(mesh.vertices).all():
        raise context.error("a vertex has a coordinate that is not a finite number.")
    uvs = rows(mesh.texcoords[0])[:, :2] if mesh.texcoords else None
    return Part(
        rows(mesh.vertices),
        triangles,
        material,
        rows(mesh.normals) if mesh.normals else None,
        np.stack([uvs[:, 0], 1 - uvs[:, 1]], axis=1) if uvs is not None and uvs.shape[1] == 2 else None,
        colour_bytes(rows(mesh.colors[0])) if mesh.colors else None,
    )


def _nodes(root: Any, up: str, context: ReadContext) -> tuple[Node, ...]:
    # The root is Assimp's own, and holds a conversion of units and axes that varies with format and version.
    half_turn = [-1.0, 1.0, -1.0, 1.0] if up == "-z" else [-1.0, -1.0, 1.0, 1.0]
    nodes: list[Node] = []
    pending = [(root, -1, np.diag(half_turn) if up.startswith("-") else np.eye(4))]
    while pending:
        source, parent, matrix = pending.pop()
        if not np.isfinite(matrix).all():
            raise context.error(f'the transform of "{source.name}" has a value that is not a finite number.')
        index = add_node(nodes, "" if source is root else source.name, parent, matrix)
        nodes[index] = replace(nodes[index], parts=tuple(source.mesh_indices or ()))
        pending += [(child, index, np.array(child.transformation)) for child in (source.children or [])[::-1]]
    return tuple(nodes)


# What assimp-py doesn't tell, read from the file itself: its format, its units, and the pictures packed into it.

FORMATS = ("fbx", "dae", "3ds", "stl", "ply")
BINARY_FBX = b"Kaydara FBX Binary"
_ANIMATION_MARKS = {"fbx": b"KeyValueFloat", "dae": b"<channel "}
_FBX_FILE_OR_CONTENT = re.compile(rb"\x10RelativeFilenameS(....)|\x07ContentR(....)", re.DOTALL)
_TEXT_FBX_FILE_OR_CONTENT = re.compile(rb'RelativeFilename:\s*"([^"]*)"|Content:([\s,]*(?:"[^"]*"[\s,]*)+)')


def _is_binary_stl(data: bytes) -> bool:
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def _format_of(data: bytes, context: ReadContext) -> str:
    """One of FORMATS: by content, or else by name."""
    start = data[:4096]
    if _is_binary_stl(data):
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


def _units_of(data: bytes, file_format: str) -> tuple[float, str]:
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


def _file_name_of(reference: str) -> str:
    return posixpath.basename(reference.replace("\\", "/")).lower()


def embedded_fbx_images(data: bytes) -> dict[str, bytes]:
    """By `_file_name_of` their original paths, in the file's order. Each one's content follows its path."""
    images = {}
    name = b""
    binary = data.startswith(BINARY_FBX)
    pattern = _FBX_FILE_OR_CONTENT if binary else _TEXT_FBX_FILE_OR_CONTENT
    offset = 0
    while found := pattern.search(data, offset):
        value = found[1] or found[2] or b""
        offset = found.end()
        if binary:
            value = data[offset : offset + int.from_bytes(value, "little")]
            offset += len(value)
        if found[2] is None:
            name = value
        elif content := value if binary else _from_base64(value):
            images[_file_name_of(decode_text(name, EIGHT_BIT))] = content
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


# Rewrites a file into a form that assimp-py accepts, or refuses one whose counts would exhaust its memory. assimp-py
# fails on a whole file for one name that isn't UTF-8, or for one line among the faces.

_CUT_SHORT = "so it is damaged or cut short. Copy or export it again."
# 3DS chunks that begin with a name, and those that hold such chunks.
_NAMED = frozenset((0x4000, 0x4130, 0xA000, 0xA300, 0xB010, 0xB011))
_FACES = 0x4120
_TEXTURE_MAPS = (0xA200, 0xA204, 0xA210, 0xA220, 0xA230, 0xA33C, 0xA33D)
_HOLDERS = frozenset((0x4D4D, 0x3D3D, 0x4000, 0x4100, _FACES, 0xAFFF, *range(0xB000, 0xB008), *_TEXTURE_MAPS))
_MAX_DEPTH = 8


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
    chunks = []
    offset = 0
    while offset + 6 <= len(data):
        kind, size = struct.unpack_from("<HI", data, offset)
        if not 6 <= size <= len(data) - offset:
            break
        head = b""
        rest = data[offset + 6 : offset + size]
        if kind in _NAMED:
            name, end, rest = rest.partition(b"\0")
            head = _as_utf8(name) + end
        elif kind == _FACES:
            faces_end = 2 + 8 * int.from_bytes(rest[:2], "little")
            head = rest[:faces_end]
            rest = rest[faces_end:]
        if kind in _HOLDERS and depth < _MAX_DEPTH:
            rest = _chunks_in_utf8(rest, depth + 1)
        chunks += [struct.pack("<HI", kind, 6 + len(head) + len(rest)), head, rest]
        offset += size
    return b"".join([*chunks, data[offset:]])


# Turns assimp-py's material dictionaries into materials. Assimp only names textures, and never opens one.

_DIFFUSE = 1
_EMISSIVE = 4
_HEIGHT = 5
_NORMALS = 6
_OPACITY = 8
_BASE_COLOUR = 12  # aiTextureType
_CLAMP = 1  # aiTextureMapMode


class MaterialReader:
    def __init__(self, embedded: dict[str, bytes], context: ReadContext) -> None:
        self._embedded = embedded
        self._context = context
        self._unpacked: dict[str, int] = {}

    def read(self, source: dict[str, Any]) -> Material:
        paths = {kind: names[0] for kind, names in source.get("TEXTURES", {}).items() if names and names[0]}
        diffuse = paths.get(_DIFFUSE) or paths.get(_BASE_COLOUR)
        # In these formats a texture replaces the colour, which exporters leave at whatever it last was.
        colour = (1.0, 1.0, 1.0) if diffuse else _colour(source, "COLOR_DIFFUSE", 1.0)
        # Exporters disagree on which way transparency runs, and none means a wholly invisible material by it.
        opacity = unit(_number(source, "OPACITY", 1.0)) or 1.0
        material = Material(
            str(source.get("NAME", "")),
            (*colour, opacity),
            self._image(diffuse) if diffuse else None,
            wrap=CLAMP if source.get("MAPPINGMODE_U_BASE") == _CLAMP else REPEAT,
            alpha="blend" if opacity < 1 else "opaque",
            double_sided=bool(source.get("TWOSIDED")),
            roughness=roughness_of(_number(source, "SHININESS", 0.0)),
            emissive=_colour(source, "COLOR_EMISSIVE", 0.0),
        )
        maps = {kind: self._optional(paths[kind]) for kind in (_OPACITY, _EMISSIVE, _NORMALS, _HEIGHT) if kind in paths}
        normal_map = maps.get(_NORMALS) or bump_as_normal_map(maps.get(_HEIGHT))
        return with_maps(material, maps.get(_OPACITY), maps.get(_EMISSIVE), normal_map, self._context)

    def _image(self, reference: str) -> int:
        name = _file_name_of(reference)
        # Assimp may call an embedded image by its number.
        name = {f"*{number}": each for number, each in enumerate(self._embedded)}.get(name, name)
        if name not in self._embedded:
            return self._context.image_file(reference)
        if name not in self._unpacked:
            self._unpacked[name] = self._context.image_bytes(self._embedded[name], name)
        return self._unpacked[name]

    def _optional(self, reference: str) -> Image | None:
        if _file_name_of(reference) not in self._embedded and not reference.startswith("*"):
            return self._context.optional_image(reference)
        image = self._context.images[self._image(reference)]
        return None if image.stand_in else image


def _number(source: dict[str, Any], key: str, default: float) -> float:
    value = source.get(key)
    return float(value) if isinstance(value, int | float) else default


def _colour(source: dict[str, Any], key: str, default: float) -> tuple[float, float, float]:
    value = source.get(key)
    red, green, blue = map(unit, value[:3] if isinstance(value, list) and len(value) >= 3 else [default] * 3)
    return red, green, blue
