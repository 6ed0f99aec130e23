"""3DS, STL and PLY, through Assimp. A damaged file can hang or crash it: call this from a worker process."""

import codecs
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
from glowtown.assets.formats.shading import (
    MapKind,
    Placement,
    Surface,
    Texture,
    roughness_of,
    textured,
    unit,
    warn_of_maps,
)
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job
from glowtown.core.text import decode_text
from glowtown.mesh.model import Material, Model, Node, Part, Wrap

FORMATS = ("3ds", "stl", "ply")


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not _is_binary_stl(data):
        data = decode_text(data).encode()
    file_format = _format_of(data, context)
    yield 0.05
    prepare = {"3ds": _3ds, "stl": _stl, "ply": _ply}[file_format]
    scene = _import(prepare(data, context), file_format, context)
    yield 0.7
    used = sorted({mesh.material_index for mesh in scene.meshes})
    surfaces = [_surface(scene.materials[index], context) for index in used]
    parts = tuple(_part(mesh, used.index(mesh.material_index), surfaces, context) for mesh in scene.meshes)
    nodes = _nodes(scene.root_node, context)
    triangles = sum(len(parts[part].triangles) for node in nodes for part in node.parts)
    if not triangles:
        raise context.error("it has no faces. Export it as a mesh.")
    context.check_triangles(triangles)
    materials = tuple(surface.material for surface in surfaces)
    return Parsed(Model(parts, materials, nodes, tuple(context.images)), up="z" if file_format == "3ds" else "y")


def _import(data: bytes, file_format: str, context: ReadContext) -> Any:
    try:
        import assimp_py  # type: ignore[import-untyped]
    except ImportError:
        raise context.error(f"reading {file_format.upper()} files needs the assimp-py package.") from None

    steps = assimp_py.Process_Triangulate | assimp_py.Process_SortByPType
    if file_format == "ply":  # its importer checks no indices; on other formats this refuses harmless faults
        steps |= assimp_py.Process_ValidateDataStructure
    # The suffix alone chooses Assimp's importer, and none of these three opens another file.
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


def _part(mesh: Any, material: int, surfaces: list[Surface], context: ReadContext) -> Part:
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
    uvs, _ = surfaces[material].uvs({"": uvs} if uvs is not None and uvs.shape[1] == 2 else {})
    return Part(
        rows(mesh.vertices),
        triangles,
        material,
        rows(mesh.normals) if mesh.normals else None,
        uvs,
        colour_bytes(rows(mesh.colors[0])) if mesh.colors else None,
    )


def _nodes(root: Any, context: ReadContext) -> tuple[Node, ...]:
    # The root is Assimp's own, and holds a conversion of units and axes that varies with format and version.
    nodes: list[Node] = []
    pending = [(root, -1, np.eye(4))]
    while pending:
        source, parent, matrix = pending.pop()
        if not np.isfinite(matrix).all():
            raise context.error(f'the transform of "{source.name}" has a value that is not a finite number.')
        index = add_node(nodes, "" if source is root else source.name, parent, matrix)
        nodes[index] = replace(nodes[index], parts=tuple(source.mesh_indices or ()))
        pending += [(child, index, np.array(child.transformation)) for child in (source.children or [])[::-1]]
    return tuple(nodes)


def _is_binary_stl(data: bytes) -> bool:
    return len(data) == 84 + 50 * int.from_bytes(data[80:84], "little")


def _format_of(data: bytes, context: ReadContext) -> str:
    """One of FORMATS: by content, or else by name."""
    start = data[:4096]
    if _is_binary_stl(data):
        return "stl"
    if start.lstrip()[:3].lower() == b"ply":
        return "ply"
    if start.lstrip()[:5].lower() == b"solid":
        return "stl"
    if (suffix := context.suffix[1:]) in FORMATS:
        return suffix
    if start.startswith(b"MM"):
        return "3ds"
    raise context.error("it is not a 3DS, STL or PLY model.")


# Rewrites a file into a form that assimp-py accepts, or refuses one whose counts would exhaust its memory. assimp-py
# fails on a whole file for one name that isn't UTF-8, or for one line among the faces.

_CUT_SHORT = "so it is damaged or cut short. Copy or export it again."
# 3DS chunks that begin with a name, and those that hold such chunks.
_NAMED = frozenset((0x4000, 0x4130, 0xA000, 0xA300, 0xB010, 0xB011))
_FACES = 0x4120
_TEXTURE_MAPS = (0xA200, 0xA204, 0xA210, 0xA220, 0xA230, 0xA33C, 0xA33D)
_HOLDERS = frozenset((0x4D4D, 0x3D3D, 0x4000, 0x4100, _FACES, 0xAFFF, *range(0xB000, 0xB008), *_TEXTURE_MAPS))
_MAX_DEPTH = 8
_LEFT_OUT = {0x4600: "lights", 0x4700: "cameras"}
_TRACKS = (0xB020, 0xB021, 0xB022)  # of position, rotation and scale


def _as_utf8(text: bytes) -> bytes:
    return text if text.isascii() and b"\r" not in text else decode_text(text).encode()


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
    if any(name == b"edge" and int(count) for name, count in elements):
        context.warn("its points and lines are left out.")
    return data


def _3ds(data: bytes, context: ReadContext) -> bytes:
    if int.from_bytes(data[2:6], "little") > len(data):
        raise context.error(f"it is shorter than its header declares, {_CUT_SHORT}")
    return _chunks_in_utf8(data, 0, context)


def _chunks_in_utf8(data: bytes, depth: int, context: ReadContext) -> bytes:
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
        elif kind in _LEFT_OUT:
            context.warn(f"its {_LEFT_OUT[kind]} are left out.")
        elif kind in _TRACKS and int.from_bytes(rest[10:14], "little") > 1:
            context.warn("animations are not read from 3DS files. Export it as glTF or FBX to keep them.")
        if kind in _HOLDERS and depth < _MAX_DEPTH:
            rest = _chunks_in_utf8(rest, depth + 1, context)
        chunks += [struct.pack("<HI", kind, 6 + len(head) + len(rest)), head, rest]
        offset += size
    return b"".join([*chunks, data[offset:]])


# Turns assimp-py's material dictionaries into materials. Assimp only names textures, and never opens one.

# By aiTextureType and aiTextureMapMode.
_MAPS: dict[int, MapKind] = {1: "colour", 4: "glow", 5: "bump", 6: "normal", 7: "gloss", 8: "opacity"}
_IGNORED_MAPS = {2: "specular", 11: "reflection"}
_WRAPS: dict[object, Wrap] = {1: "clamp", 2: "mirror", 3: "clamp"}


def _surface(source: dict[str, Any], context: ReadContext) -> Surface:
    files = {kind: names[0] for kind, names in source.get("TEXTURES", {}).items() if names and names[0]}
    for kind in files.keys() & _IGNORED_MAPS:
        warn_of_maps(_IGNORED_MAPS[kind], context)
    # assimp-py tells how only one of a material's textures lies. 3DS tiles a texture from its middle.
    u, v, across, down, angle = source.get("UVTRANSFORM_BASE", (0, 0, 1, 1, 0))
    placement = Placement(scale=(across, down), offset=(0.5 + (u - 0.5) * across, 0.5 + (v - 0.5) * down))
    if angle:
        context.warn("the rotation of its textures is left out.")
    wrap = _WRAPS.get(source.get("MAPPINGMODE_U_BASE"), "repeat")
    textures = {_MAPS[kind]: Texture(file, placement, (wrap, wrap)) for kind, file in files.items() if kind in _MAPS}
    # A texture replaces the colour, which exporters leave at whatever it last was.
    colour = (1.0, 1.0, 1.0) if "colour" in textures else _colour(source, "COLOR_DIFFUSE", 1.0)
    # Exporters disagree on which way transparency runs, and none means a wholly invisible material by it.
    opacity = unit(_number(source, "OPACITY", 1.0)) or 1.0
    material = Material(
        str(source.get("NAME", "")),
        (*colour, opacity),
        alpha="blend" if opacity < 1 else "opaque",
        double_sided=bool(source.get("TWOSIDED")),
        roughness=roughness_of(min(_number(source, "SHININESS", 0.0), 100), _colour(source, "COLOR_SPECULAR", 0.0)),
        emissive=_colour(source, "COLOR_EMISSIVE", 0.0),
    )
    return textured(material, textures, context)


def _number(source: dict[str, Any], key: str, default: float) -> float:
    value = source.get(key)
    return float(value) if isinstance(value, int | float) else default


def _colour(source: dict[str, Any], key: str, default: float) -> tuple[float, float, float]:
    value = source.get(key)
    red, green, blue = map(unit, value[:3] if isinstance(value, list) and len(value) >= 3 else [default] * 3)
    return red, green, blue
