"""Drops what draws nothing."""

import numpy as np

from glowtown.assets.repair.parts import Outcome, counted, with_parts, with_triangles, without_unused_vertices
from glowtown.mesh.measure import area_vectors, box_of, lengths
from glowtown.mesh.model import Model, Part

# As a share of the squared diagonal of the part's box.
_NO_AREA = 1e-12


def drop_empty_parts(model: Model) -> Outcome:
    empty = sum(not len(part.triangles) for part in model.parts)
    sentence = f"Dropped {counted(empty, 'empty sub-mesh', 'empty sub-meshes')}." if empty else None
    return with_parts(model, model.parts), sentence


def drop_zero_area(model: Model) -> Outcome:
    # Unused vertices go first, since a stray one would enlarge the box that area is judged by.
    parts = [_with_area(without_unused_vertices(part)) for part in model.parts]
    dropped = sum(len(old.triangles) - len(new.triangles) for old, new in zip(model.parts, parts, strict=True))
    return with_parts(model, parts), f"Dropped {counted(dropped, 'triangle')} with no area." if dropped else None


def _with_area(part: Part) -> Part:
    low, high = box_of(part.positions)
    least = _NO_AREA * np.square(high - low).sum()
    keep = np.empty(len(part.triangles), bool)
    for block, vectors in area_vectors(part.positions, part.triangles):
        keep[block] = lengths(vectors) > least
    return with_triangles(part, keep)
