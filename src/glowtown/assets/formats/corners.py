"""Turns corners that index each attribute separately into vertices, grouped by material."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Floats, Ints, differs_from_previous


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
    vertex_counts, triangle_counts = np.bincount(materials[corners // 3]), np.bincount(materials)
    vertex = triangle = 0
    for material in np.flatnonzero(triangle_counts).tolist():
        vertex_end, triangle_end = vertex + int(vertex_counts[material]), triangle + int(triangle_counts[material])
        yield material, corners[vertex:vertex_end], triangles[triangle:triangle_end] - np.uint32(vertex)
        vertex, triangle = vertex_end, triangle_end


def colour_bytes(colours: Floats) -> Bytes:
    """From channels that run from 0 to 1."""
    rounded: Bytes = np.rint(np.clip(np.nan_to_num(colours), 0, 1) * 255).astype(np.uint8)
    return rounded
