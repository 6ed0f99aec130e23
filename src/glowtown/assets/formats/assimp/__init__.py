"""FBX, DAE, 3DS, STL and PLY, through Assimp. A damaged file can hang or crash it: call this from a worker process."""

import codecs
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from glowtown.assets.formats.assimp import headers
from glowtown.assets.formats.assimp.materials import MaterialReader
from glowtown.assets.formats.assimp.preparing import prepared
from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.corners import colour_bytes
from glowtown.assets.formats.hierarchy import add_node
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Job
from glowtown.core.text import decode_text
from glowtown.mesh.model import Model, Node, Part


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not headers.is_binary_stl(data):
        data = decode_text(data).encode()
    file_format = headers.format_of(data, context)
    yield 0.05
    scene = _import(prepared(data, file_format, context), file_format, context)
    yield 0.7
    used = sorted({mesh.material_index for mesh in scene.meshes})
    parts = tuple(_part(mesh, used.index(mesh.material_index), context) for mesh in scene.meshes)
    metres_per_unit, up = headers.units_of(data, file_format)
    nodes = _nodes(scene.root_node, up, context)
    triangles = sum(len(parts[part].triangles) for node in nodes for part in node.parts)
    if not triangles:
        raise context.error("it has no faces. Export it as a mesh.")
    context.check_triangles(triangles)
    yield 0.8
    reader = MaterialReader(headers.embedded_fbx_images(data) if file_format == "fbx" else {}, context)
    materials = tuple(reader.read(scene.materials[index]) for index in used)
    if headers.is_animated(data, file_format):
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
