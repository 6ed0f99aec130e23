"""Turns reversed triangles to face outward: by signed volume on closed shapes, and by stored normals on open ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glowtown.assets.repair.parts import Outcome, counted, with_parts
from glowtown.assets.repair.shells import Shells, find_shells
from glowtown.assets.repair.weld import first_equal_rows
from glowtown.core.arrays import Bools, Floats, Ints, starts_of
from glowtown.mesh.measure import area_vectors, lengths
from glowtown.mesh.model import Model, Part

_MOST_CONTAINERS = 256


def face_outward(model: Model) -> Outcome:
    parts, waiting = list(model.parts), set(range(len(model.parts)))
    turned = relit = 0
    # A closed shape may have several materials, so a node's parts are judged together.
    for node in model.nodes:
        if not (group := sorted(waiting.intersection(node.parts))):
            continue
        waiting.difference_update(group)
        verdicts = _judge([parts[index] for index in group])
        ends = np.cumsum([len(parts[index].triangles) for index in group])[:-1]
        for index, turn, relight in zip(group, *(np.split(each, ends) for each in verdicts), strict=True):
            parts[index], negated = _mended(parts[index], turn, relight)
            turned, relit = turned + int(turn.sum()), relit + negated
    done = [f"the winding of {counted(turned, 'triangle')}"] * bool(turned) + [counted(relit, "normal")] * bool(relit)
    return with_parts(model, parts), f"Reversed {' and '.join(done)} that faced inward." if done else None


def _judge(parts: Sequence[Part]) -> tuple[Bools, Bools]:
    """For the triangles of all these parts: which to turn, and which may have normals that point inward."""
    positions = np.concatenate([part.positions for part in parts])
    offsets = starts_of(np.array([len(part.positions) for part in parts])).tolist()
    triangles = np.concatenate([part.triangles + offset for part, offset in zip(parts, offsets, strict=True)])
    point_of = first_equal_rows([positions])
    shells = find_shells(triangles if point_of is None else point_of[triangles])
    vectors = np.concatenate([each for _, each in area_vectors(positions, triangles)], axis=1)
    closed, inside_out = _closed_shapes(shells, positions, triangles, vectors)

    # Smooth normals may lean behind a few thin faces, so they are believed only over a whole patch.
    stored = np.concatenate([_stored_directions(part) for part in parts])
    agreement = np.einsum("ki,ik->k", sum(stored.take(corner, axis=0) for corner in triangles.T), vectors) / 3
    patch = 2 * shells.shell + shells.against
    patch_area = np.bincount(patch, lengths(vectors))
    contradicted = (np.bincount(patch, agreement) < -0.5 * patch_area)[patch]
    closed, inside_out = closed[shells.shell], inside_out[shells.shell]
    turn = np.where(closed, shells.against ^ inside_out, contradicted)
    return turn, closed & (turn | contradicted)


def _closed_shapes(shells: Shells, positions: Floats, triangles: Ints, vectors: Floats) -> tuple[Bools, Bools]:
    """For each shell: whether it encloses a solid, and whether its first triangle faces into that."""
    shell, corners = shells.shell, positions.take(triangles[:, 0], axis=0)
    aligned = np.where(shells.against, -vectors, vectors)
    area = np.bincount(shell, lengths(vectors))
    gap = lengths(np.array([np.bincount(shell, axis) for axis in aligned], np.float64))
    low, high = np.full((3, len(area)), np.inf, np.float32), np.full((3, len(area)), -np.inf, np.float32)
    for axis in range(3):
        for corner in triangles.T:
            np.minimum.at(low[axis], shell, positions[corner, axis])
            np.maximum.at(high[axis], shell, positions[corner, axis])
    volume = np.bincount(shell, np.einsum("ik,ik->k", corners.T - low[:, shell].astype(np.float64), aligned)) / 3
    closed = shells.unbroken & (gap <= 1e-6 * area) & (np.abs(volume) > 1e-6 * area**1.5)

    # The wall of a cavity rightly faces inward. A box within a sound shape's box is taken for one.
    inward = volume < 0
    mixed = np.bincount(shell, shells.against) > 0
    containers = np.flatnonzero(closed & ~inward & ~mixed)
    suspects = np.flatnonzero(closed & inward & ~mixed)
    for outer in containers[np.argsort(-volume[containers])[:_MOST_CONTAINERS]]:
        within = (low[:, suspects] > low[:, outer, None]) & (high[:, suspects] < high[:, outer, None])
        inward[suspects[within.all(axis=0)]] = False
    return closed, inward


def _stored_directions(part: Part) -> Floats:
    """Its normals at unit length, and zero where it has none."""
    if part.normals is None:
        return np.zeros_like(part.positions)
    return np.nan_to_num(part.normals / np.maximum(lengths(part.normals.T), 1e-12)[:, None])


def _mended(part: Part, turn: Bools, relight: Bools) -> tuple[Part, int]:
    """The part, and how many of its normals were reversed."""
    if turn.any():
        part = replace(part, triangles=np.where(turn[:, None], part.triangles[:, ::-1], part.triangles))
    if part.normals is None or not relight.any():
        return part, 0
    triangles, agreement = part.triangles[relight], np.zeros(len(part.positions))
    for block, vectors in area_vectors(part.positions, triangles):
        for corner in triangles[block].T:
            np.add.at(agreement, corner, np.einsum("ki,ik->k", part.normals[corner], vectors))
    inward = agreement < 0
    if not inward.any():
        return part, 0
    return replace(part, normals=np.where(inward[:, None], -part.normals, part.normals)), int(inward.sum())
