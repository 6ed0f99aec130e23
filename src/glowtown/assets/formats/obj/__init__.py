"""Wavefront OBJ, with its MTL material libraries. The result is one node, with a part for each material."""

import numpy as np

from glowtown.assets.formats.context import Parsed, ReadContext
from glowtown.assets.formats.faces import number_rows, split_by_material, triangulate
from glowtown.assets.formats.obj.mtl import Library
from glowtown.assets.formats.obj.statements import Statements, read_statements
from glowtown.assets.formats.shading import Surface
from glowtown.core.arrays import Floats, Ints
from glowtown.core.jobs import Job
from glowtown.mesh.model import Material, Model, Node, Part


def read(data: bytes, context: ReadContext) -> Job[Parsed]:
    file = yield from read_statements(data, context, share=0.8)
    triangles, faces = triangulate(file.positions, file.corners[0], file.sizes, context)
    if (file.sizes != 3).any():
        position_of = file.corners[0].take(triangles.ravel())
        file.corners = [
            position_of if each is file.corners[0] else each.take(triangles.ravel()) for each in file.corners
        ]
    del triangles
    yield 0.85
    position_of, uv_of, normal_of = file.corners
    if normal_of.min(initial=0) < 0 and (normal_of.max() >= 0 or file.smoothing.any()):
        _add_missing_normals(file, faces)
    yield 0.9

    library = Library(file.libraries, context)
    columns = [position_of]
    columns += [each for each in (uv_of, normal_of) if each is not position_of and each.max(initial=-1) >= 0]
    parts: list[Part] = []
    materials: list[Material] = []
    for material, corners, indices in split_by_material(columns, file.materials[faces]):
        surface = library.surface(file.material_names[material])
        vertices, normals = position_of[corners], normal_of[corners]
        uvs, map_uvs = _uvs(file.uvs, uv_of[corners], surface)
        part = Part(
            file.positions.take(vertices, axis=0),
            indices,
            len(materials),
            file.normals.take(normals, axis=0) if normals[0] >= 0 else None,
            uvs,
            None if file.colours is None else file.colours.take(vertices, axis=0),
            map_uvs=map_uvs,
        )
        parts.append(part)
        materials.append(surface.material)
        yield 0.95
    node = Node(parts=tuple(range(len(parts))))
    return Parsed(Model(tuple(parts), tuple(materials), (node,), tuple(context.images)))


def _uvs(table: Floats, rows: Ints, surface: Surface) -> tuple[Floats | None, Floats | None]:
    if rows.max() < 0:
        return None, None
    uvs = table.take(rows, axis=0)
    uvs[rows < 0] = 0
    return surface.uvs({"": uvs})


def _add_missing_normals(file: Statements, faces: Ints) -> None:
    """Faces of one smoothing group share a normal where they meet. Those of no group are flat."""
    position_of, _, normal_of = file.corners
    missing = np.flatnonzero(normal_of < 0)
    groups = np.where(file.smoothing[faces] > 0, file.smoothing[faces], -1 - faces)
    numbers, examples = number_rows([position_of[missing], groups[missing // 3]])
    a, b, c = (file.positions.take(position_of[corner::3], axis=0).astype(np.float64) for corner in range(3))
    facing = np.cross(b - a, c - a)
    sums = np.stack([np.bincount(numbers, axis[missing // 3], len(examples)) for axis in facing.T], axis=1)
    normals = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300)
    normal_of[missing] = len(file.normals) + numbers
    file.normals = np.concatenate([file.normals, normals.astype(np.float32)])
