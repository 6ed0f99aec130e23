"""What the steps share: ways to rebuild a part or a model, and to word the result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bools, Ints
from glowtown.mesh.measure import blocks
from glowtown.mesh.model import Model, Part

Outcome: TypeAlias = tuple[Model, str | None]
"""The model after a step, and a sentence if the step mended something."""


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def vertex_columns(part: Part) -> dict[str, NDArray[Any]]:
    names = ("positions", "normals", "uvs", "colours", "joints", "weights")
    return {name: column for name in names if (column := getattr(part, name)) is not None}


def with_vertices(part: Part, rows: Ints, triangles: Ints) -> Part:
    """A part made of those rows of the vertices. `triangles` indexes `rows`."""
    columns: dict[str, Any] = {name: column.take(rows, axis=0) for name, column in vertex_columns(part).items()}
    return replace(part, triangles=triangles.astype(np.uint32, copy=False), **columns)


def with_triangles(part: Part, keep: Bools) -> Part:
    return part if keep.all() else without_unused_vertices(replace(part, triangles=part.triangles[keep]))


def without_unused_vertices(part: Part) -> Part:
    used = np.zeros(len(part.positions), bool)
    for block in blocks(len(part.triangles)):
        used[part.triangles[block].ravel().astype(np.intp)] = True
    if used.all():
        return part
    return with_vertices(part, np.flatnonzero(used), (np.cumsum(used, dtype=np.uint32) - 1)[part.triangles])


def with_parts(model: Model, parts: Sequence[Part]) -> Model:
    """The model with each part replaced, less those that have no triangles. The same object if none changed."""
    kept = [index for index, part in enumerate(parts) if len(part.triangles)]
    if len(kept) == len(parts):
        return model if tuple(parts) == model.parts else replace(model, parts=tuple(parts))
    place = {old: new for new, old in enumerate(kept)}
    nodes = (replace(node, parts=tuple(place[each] for each in node.parts if each in place)) for node in model.nodes)
    return replace(model, parts=tuple(parts[index] for index in kept), nodes=tuple(nodes))
