"""Joins vertices that are alike in every way, so seams, hard edges, colours and skin weights survive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.repair.parts import Outcome, vertex_columns, with_parts, with_vertices
from glowtown.core.arrays import Ints, differs_from_previous
from glowtown.mesh.measure import blocks
from glowtown.mesh.model import Model, Part

# Normals that were worked out face by face differ in their last digits on one flat surface.
_NORMAL_STEPS = 2048
# Sound files hold a few copies too, such as those that differed only in a tangent. Fewer than this share are no fault.
_FAULTY_COPIES = 0.25
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power, 2**64) for power in range(1, 33)], np.uint64)


def weld(model: Model) -> Outcome:
    parts = [_welded(part) for part in model.parts]
    before, after = (sum(len(part.positions) for part in each) for each in (model.parts, parts))
    sentence = f"Welded {before:,} vertices into {after:,}, keeping UV seams and hard edges."
    return with_parts(model, parts), sentence if after < before else None


def first_equal_rows(columns: Sequence[NDArray[Any]]) -> Ints | None:
    """For each row, the first that equals it in all these (n, k) arrays. None if no two rows are equal."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for block in blocks(len(hashes)):
        # Adding zero turns -0.0 into 0.0, whose bits differ.
        rows = np.concatenate([column[block] for column in columns], axis=1, dtype=np.float32) + np.float32(0)
        hashes[block] = rows.view(np.uint32) @ _MULTIPLIERS[: rows.shape[1]]
    begins = differs_from_previous(np.sort(hashes))
    if begins.all():
        return None
    order = np.argsort(hashes)
    first = np.empty_like(order)
    first[order] = np.minimum.reduceat(order, np.flatnonzero(begins))[np.cumsum(begins) - 1]
    copies = np.flatnonzero(first != np.arange(len(first)))
    for block in blocks(len(copies)):
        for column in columns:
            unequal = column.take(copies[block], axis=0) != column.take(first[copies[block]], axis=0)
            if unequal.any():  # their hashes collided
                apart = copies[block][unequal.any(axis=1)]
                first[apart] = apart
    return first


def _welded(part: Part) -> Part:
    columns = vertex_columns(part)
    if part.normals is not None:
        columns["normals"] = np.rint(part.normals * _NORMAL_STEPS).astype(np.int16)
    first = first_equal_rows(list(columns.values()))
    if first is None:
        return part
    kept = first == np.arange(len(first))
    if len(first) < part.triangles.size and 1 - kept.mean() < _FAULTY_COPIES:
        return part
    return with_vertices(part, np.flatnonzero(kept), (np.cumsum(kept, dtype=np.uint32) - 1)[first][part.triangles])
