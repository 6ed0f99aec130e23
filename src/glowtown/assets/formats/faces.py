"""Turns a file's faces into what a `Part` holds.

Polygons become triangles that stay inside their outlines and keep their winding. Corners that index each attribute
separately become vertices, grouped by material.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import ReadContext
from glowtown.core.arrays import Bytes, Floats, Ints, differs_from_previous, expand, split, starts_of

# Ear clipping takes cubic time on an outline that crosses itself.
MAX_CONCAVE_CORNERS = 5000
_CORNERS_AT_ONCE = 1 << 16


def triangulate(positions: Floats, corners: Ints, sizes: Ints, context: ReadContext) -> tuple[Ints, Ints]:
    """(m, 3) indices into `corners`, and the polygon of each. Polygons of under three corners give nothing.

    `corners` holds indices into `positions`, polygon after polygon, and `sizes` how many each polygon has.
    """
    counts = np.maximum(sizes - 2, 0)
    context.check_triangles(int(counts.sum(dtype=np.int64)))
    if (sizes == 3).all():
        return np.arange(len(corners), dtype=np.int32).reshape(-1, 3), np.arange(len(sizes), dtype=np.int32)
    first_corner, first_triangle = starts_of(sizes), starts_of(counts)
    polygon, step = expand(counts)
    triangles = np.repeat(first_corner[polygon].astype(np.int32), 3).reshape(-1, 3)
    triangles[:, 1] += step + 1
    triangles[:, 2] += step + 2
    kept = np.ones(len(triangles), bool)
    for size in np.flatnonzero(np.bincount(sizes[sizes > 3])).tolist():
        alike = np.flatnonzero(sizes == size)
        for batch in np.array_split(alike, min(len(alike), 1 + len(alike) * size // _CORNERS_AT_ONCE)):
            points = positions.take(corners.take(first_corner[batch, None] + np.arange(size)), axis=0).astype("f8")
            points -= points[:, :1].copy()
            fans = np.cross(points[:, 1:-1], points[:, 2:])
            normals = np.einsum("ijk->ik", fans)
            facing = np.einsum("ijk,ik->ij", fans, normals)
            if size == 4:
                dented = batch[(facing[:, 0] < 0) | (facing[:, 1] < 0)]
                rows = first_triangle[dented, None] + np.arange(2)
                triangles[rows] = first_corner[dented, None, None] + np.array([[0, 1, 3], [1, 2, 3]])
                continue
            # A fan covers its polygon exactly when every one of its triangles faces the polygon's way.
            for row in np.flatnonzero((facing <= 0).any(axis=1) & normals.any(axis=1)).tolist():
                if size > MAX_CONCAVE_CORNERS:
                    raise context.error(
                        f"a concave face has {size:,} corners, and the limit is {MAX_CONCAVE_CORNERS:,}. "
                        "Export it as triangles."
                    )
                ears = _clip_ears(points[row], normals[row])[: size - 2]
                start = first_triangle[batch[row]]
                triangles[start : start + len(ears)] = ears + first_corner[batch[row]]
                kept[start + len(ears) : start + size - 2] = False
    return (triangles, polygon) if kept.all() else (triangles[kept], polygon[kept])


def _clip_ears(points: Floats, normal: Floats) -> Ints:
    from mapbox_earcut import triangulate_float64

    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(points[:, [(axis + 1) % 3, (axis + 2) % 3]], np.float64)
    ears = triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3).astype(np.intp)
    a, b = flat[ears[:, 1]] - flat[ears[:, 0]], flat[ears[:, 2]] - flat[ears[:, 0]]
    turned = (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]).sum() * normal[axis] < 0
    return ears[:, ::-1] if turned else ears


def number_rows(columns: Sequence[Ints]) -> tuple[Ints, Ints]:
    """A number from 0 for each distinct row, and a row that has each number. The first column holds indices.

    Most rows that agree in the first column agree in all, so only the exceptions are sorted.
    """
    numbers = columns[0].astype(np.intp)
    count = int(numbers.max(initial=-1)) + 1
    for column in columns[1:]:
        usual = np.zeros(count, column.dtype)
        usual[numbers] = column
        odd = np.flatnonzero(usual[numbers] != column)
        keys = numbers[odd].astype(np.int64) * 2**32 + column[odd]
        order = np.argsort(keys, kind="stable")  # the faster sort here, since files list faces nearly in order
        is_new = differs_from_previous(keys[order])
        numbers[odd[order]] = count - 1 + np.cumsum(is_new)
        count += int(is_new.sum())
    example = np.full(count, -1, np.int32)
    example[numbers] = np.arange(len(numbers), dtype=np.int32)
    used = example >= 0
    return (numbers if used.all() else (np.cumsum(used) - 1)[numbers]), example[used]


def split_by_material(columns: Sequence[Ints], materials: Ints) -> Iterator[tuple[int, Ints, NDArray[np.uint32]]]:
    """For each material in use: itself, a corner for each of its vertices, and its triangles.

    `materials` has a row for each triangle, and each column has three.
    """
    if not len(materials):
        return
    if materials.min() == materials.max():
        numbers, corners = number_rows(columns)
        yield int(materials[0]), corners, numbers.astype(np.uint32).reshape(-1, 3)
        return
    numbers, corners = number_rows([*columns, np.repeat(materials, 3)])
    vertex_order = np.argsort(materials[corners // 3], kind="stable")
    rank = np.empty(len(corners), np.uint32)
    rank[vertex_order] = np.arange(len(corners))
    triangles = rank[numbers].reshape(-1, 3)[np.argsort(materials, kind="stable")]
    corners = corners[vertex_order]
    vertex_starts = np.append(0, np.bincount(materials[corners // 3]).cumsum())
    for material, own in enumerate(split(triangles, np.bincount(materials).tolist())):
        if len(own):
            first, stop = vertex_starts[material : material + 2]
            yield material, corners[first:stop], own - np.uint32(first)


def colour_bytes(colours: Floats) -> Bytes:
    """From channels that run from 0 to 1."""
    rounded: Bytes = np.rint(np.clip(np.nan_to_num(colours), 0, 1) * 255).astype(np.uint8)
    return rounded
