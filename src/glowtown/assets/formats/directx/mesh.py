"""Turns one Mesh object into right-handed parts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.corners import colour_bytes, split_by_material
from glowtown.assets.formats.directx.objects import Cursor, DataObject
from glowtown.assets.formats.polygons import triangulate
from glowtown.core.arrays import Bytes, Floats, Ints, differs_from_previous, expand, runs
from glowtown.mesh.model import Part

MIRROR = np.array([1.0, 1.0, -1.0, 1.0])
"""From left-handed to right-handed: Z is negated."""

_MAX_BONES = 2**16 - 1
_NORMAL, _UV, _COLOUR = 3, 5, 10  # D3DDECLUSAGE
_PACKED_COLOUR = 4  # D3DDECLTYPE, in which 0 to 3 are one to four floats
_WORDS_OF_TYPE = (1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2, 0)


@dataclass(frozen=True, eq=False)
class Bone:
    frame: str | None
    """None stands for the mesh's own frame, which holds the vertices that have no weights."""
    inverse_bind: Floats


def right_handed(numbers: Floats) -> Floats:
    """(..., 4, 4) for column vectors, from (..., 16) as the file has them."""
    return np.asarray(numbers.reshape(*numbers.shape[:-1], 4, 4).swapaxes(-1, -2) * np.outer(MIRROR, MIRROR))


def read_mesh(
    mesh: DataObject, material_of: Callable[[DataObject | None], int], context: ReadContext
) -> tuple[list[Part], list[Bone]]:
    cursor = Cursor(mesh, context)
    positions = _mirrored(cursor.rows(3, "vertices"))
    corners, sizes = cursor.faces()
    if corners.max(initial=-1) >= len(positions):
        raise cursor.error(f"has a face that uses vertex {corners.max()}, but only {len(positions):,} vertices")
    triangles, faces = triangulate(positions, corners, sizes, context)
    if not len(triangles):
        return [Part(positions, np.zeros((0, 3), np.uint32), material_of(None))], []
    # Mirroring turned the clockwise fronts inward.
    order = triangles[:, ::-1].ravel()

    declared = _declared(mesh, len(positions), context)
    normals, normal_of = _normals(mesh, corners, context)
    if normals is None and _NORMAL in declared:
        normals = _mirrored(declared[_NORMAL])
    uvs = _uvs(mesh, len(positions), context)
    uvs = declared.get(_UV) if uvs is None else uvs
    colours = _colours(mesh, len(positions), context)
    if colours is None and _COLOUR in declared:
        colours = colour_bytes(declared[_COLOUR])
    bones, joints, weights = _skin(mesh, len(positions), context)
    materials, material_of_face = _material_list(mesh, len(sizes), context)

    position_of, normal_of = corners[order], normal_of[order]
    parts = []
    for material, examples, indices in split_by_material([position_of, normal_of], material_of_face[faces]):
        vertices = position_of[examples]
        part = Part(
            positions[vertices],
            indices,
            material_of(materials[material] if material < len(materials) else None),
            None if normals is None else normals[normal_of[examples]],
            None if uvs is None else uvs[vertices],
            None if colours is None else colours[vertices],
            joints[vertices] if bones else None,
            weights[vertices] if bones else None,
        )
        parts.append(part)
    return parts, bones


def _mirrored(vectors: Floats) -> Floats:
    return np.asarray(vectors * MIRROR[:3] + 0.0, np.float32)


def _normals(mesh: DataObject, corners: Ints, context: ReadContext) -> tuple[Floats | None, Ints]:
    """The normals, and each corner's index into them."""
    if (source := mesh.first("MeshNormals")) is None:
        return None, corners
    cursor = Cursor(source, context)
    normals = cursor.rows(3, "normals", lenient=True)
    indices = cursor.faces()[0] if len(cursor) > 1 else corners
    if len(indices) != len(corners) or indices.max() >= len(normals):
        context.warn(f"the normals of {mesh} don't match its faces, and are left out.")
        return None, corners
    return _mirrored(normals), indices


def _uvs(mesh: DataObject, vertex_count: int, context: ReadContext) -> Floats | None:
    if (source := mesh.first("MeshTextureCoords")) is None:
        return None
    uvs = Cursor(source, context).rows(2, "texture coordinates", lenient=True)
    if len(uvs) < vertex_count:
        context.warn(f"{mesh} has fewer texture coordinates than vertices, so they are left out.")
        return None
    return uvs.astype(np.float32)


def _colours(mesh: DataObject, vertex_count: int, context: ReadContext) -> Bytes | None:
    if (source := mesh.first("MeshVertexColors")) is None:
        return None
    rows = Cursor(source, context).rows(5, "vertex colours", lenient=True)
    rows = rows[(rows[:, 0] >= 0) & (rows[:, 0] < vertex_count)]
    colours = np.full((vertex_count, 4), 255, np.uint8)
    colours[rows[:, 0].astype(np.intp)] = colour_bytes(rows[:, 1:])
    return colours


def _declared(mesh: DataObject, vertex_count: int, context: ReadContext) -> dict[int, Floats]:
    """The first normals, UVs and colours of a DeclData object, which packs whole vertices into 32-bit words."""
    if (source := mesh.first("DeclData")) is None:
        return {}
    cursor = Cursor(source, context)
    elements = cursor.integers(4 * cursor.count("elements"), "elements").reshape(-1, 4).tolist()
    words = (cursor.rows(1, "data") % 2**32).astype(np.int64).astype(np.uint32)
    widths = [_WORDS_OF_TYPE[min(kind, len(_WORDS_OF_TYPE) - 1)] for kind, *_ in elements]
    if len(words) != sum(widths) * vertex_count:
        context.warn(f"the DeclData of {mesh} doesn't match its vertices, and is left out.")
        return {}
    table, start = words.reshape(vertex_count, sum(widths)), 0
    found: dict[int, Floats] = {}
    for (kind, _, usage, _), width in zip(elements, widths, strict=True):
        columns, start = np.ascontiguousarray(table[:, start : start + width]), start + width
        if (usage, kind) == (_COLOUR, _PACKED_COLOUR):
            found.setdefault(usage, columns.view(np.uint8)[:, [2, 1, 0, 3]] / 255)
        elif (usage, kind) in ((_NORMAL, 2), (_UV, 1), (_COLOUR, 3)):
            found.setdefault(usage, np.nan_to_num(columns.view(np.float32), posinf=0, neginf=0))
    return found


def _material_list(mesh: DataObject, face_count: int, context: ReadContext) -> tuple[list[DataObject], Ints]:
    """The materials or references to them, and each face's index. One past the end means no material."""
    if (source := mesh.first("MeshMaterialList")) is None:
        return [], np.zeros(face_count, np.int32)
    cursor = Cursor(source, context)
    cursor.count("materials")
    listed = cursor.integers(cursor.count("faces"), "faces")
    materials = [child for child in source.children if child.is_a("Material") or not child.kind]
    # A short list means that its last entry holds for the remaining faces.
    indices = listed.take(np.arange(face_count), mode="clip") if len(listed) else np.zeros(face_count, np.int32)
    if materials and indices.max() >= len(materials):
        context.warn(f"some faces of {mesh} are plain, because they use a material that it doesn't list.")
    return materials, np.minimum(indices, len(materials))


def _skin(mesh: DataObject, vertex_count: int, context: ReadContext) -> tuple[list[Bone], NDArray[np.uint16], Floats]:
    """The bones, and each vertex's four strongest with their weights."""
    bones: list[Bone] = []
    influences = []
    for source in mesh.all("SkinWeights"):
        cursor = Cursor(source, context)
        vertices = cursor.integers(cursor.count("weights"), "vertex numbers")
        strengths = cursor.floats(len(vertices), "weights")
        if vertices.max(initial=-1) >= vertex_count:
            raise cursor.error(f"weights vertex {vertices.max()}, but its mesh has only {vertex_count:,} vertices")
        if len(bones) == _MAX_BONES:
            raise cursor.error(f"is one too many: a mesh may have {_MAX_BONES:,} bones")
        influences.append(np.stack([vertices, np.full(len(vertices), len(bones)), strengths], axis=1)[strengths > 0])
        bones.append(Bone("".join(source.strings[:1]), right_handed(cursor.floats(16, "matrix"))))
    joints, weights = np.zeros((vertex_count, 4), np.uint16), np.zeros((vertex_count, 4))
    if not bones:
        return bones, joints, weights
    rows = np.concatenate(influences)
    rows = rows[np.lexsort((-rows[:, 2], rows[:, 0]))]
    first, last = runs(differs_from_previous(rows[:, 0]))
    slots = expand(last - first + 1)[1]
    rows, slots = rows[slots < 4], slots[slots < 4]
    vertices = rows[:, 0].astype(np.intp)
    joints[vertices, slots], weights[vertices, slots] = rows[:, 1], rows[:, 2]
    if (loose := weights[:, 0] == 0).any():
        joints[loose, 0], weights[loose, 0] = len(bones), 1
        bones.append(Bone(None, np.eye(4)))
    return bones, joints, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
