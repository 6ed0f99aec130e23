"""Makes parts from a mesh as FBX and DAE hold it: points that bones and morph targets move, and polygons over them."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.faces import colour_bytes, number_rows, split_by_material, triangulate
from glowtown.assets.formats.shading import Surface
from glowtown.core.arrays import Floats, Ints, differs_from_previous, expand, runs
from glowtown.mesh.model import MOST_MORPHS, Part

MAX_BONES = 2**16 - 1
_MOST_MORPHED_POINTS = 8_000_000


@dataclass(eq=False)
class Points:
    positions: Floats
    joints: NDArray[np.uint16] | None = None
    weights: Floats | None = None
    morphs: Floats | None = None
    """(points, morphs, 3): what each target adds."""


@dataclass(eq=False)
class Polygons:
    corners: Ints
    """Indices of points, polygon after polygon."""
    sizes: Ints
    slots: Ints
    """Each polygon's place in its mesh's list of materials."""
    normals: Floats | None = None
    """This and the rest have a row for each corner, of numbers that have been through `singles`."""
    colours: Floats | None = None
    uv_sets: dict[str, Floats] = field(default_factory=dict)


def numbers_in(text: str, separator: str) -> Floats:
    """Raises ValueError for a word that is no number. Old Windows programs write NaN as in -1.#IND."""
    with warnings.catch_warnings(action="error"):  # older NumPy only warns
        try:
            return np.fromstring(re.sub(r"1\.#\w+", "nan", text) if "#" in text else text.strip(), sep=separator)
        except DeprecationWarning as warning:
            raise ValueError(warning) from None


def strongest_bones(
    points: Ints, bones: Ints, strengths: Floats, point_count: int, spare: int
) -> tuple[NDArray[np.uint16], Floats]:
    """Each point's four joints and weights, from a row for each influence. A point with none follows `spare`."""
    order = np.lexsort((-strengths, points))
    order = order[(strengths[order] > 0) & np.isfinite(strengths[order])]
    first, last = runs(differs_from_previous(points[order]))
    slots = expand(last - first + 1)[1]
    order, slots = order[slots < 4], slots[slots < 4]
    joints = np.zeros((point_count, 4), np.uint16)
    weights = np.zeros((point_count, 4))
    joints[points[order], slots] = bones[order]
    weights[points[order], slots] = strengths[order]
    loose = weights[:, 0] == 0
    joints[loose, 0] = spare
    weights[loose, 0] = 1
    return joints, (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def morphs_fit(count: int, point_count: int, context: ReadContext) -> bool:
    """Whether a mesh has morph targets, and few enough to keep."""
    if count > MOST_MORPHS or count * point_count > _MOST_MORPHED_POINTS:
        context.warn(f"a mesh's {count:,} morph targets are left out, because they are too many for it. Remove some.")
        return False
    return count > 0


def parts_of(
    points: Points, polygons: Polygons, surfaces: Sequence[tuple[int, Surface]], context: ReadContext
) -> list[Part]:
    """A part for each slot in use. `surfaces` gives each slot's material, by its index in the model and in full."""
    count = len(points.positions)
    if len(strays := polygons.corners[(polygons.corners < 0) | (polygons.corners >= count)]):
        raise context.error(f"a face uses vertex {strays[0]}, but its mesh has only {count:,}. Export it again.")
    with np.errstate(over="ignore"):
        positions = points.positions.astype(np.float32)
    if not np.isfinite(positions).all():
        raise context.error("a vertex has a coordinate that is not a finite number. Export it again.")
    if (polygons.sizes < 3).any():
        context.warn("its points and lines are left out.")
    triangles, faces = triangulate(positions, polygons.corners, polygons.sizes, context)
    order = triangles.ravel()

    wanted = {placement.uv_set for _, surface in surfaces for placement in surface.placements}
    sets = enumerate(polygons.uv_sets.items())
    uv_sets = {name: uvs for number, (name, uvs) in sets if number == 0 or name in wanted}
    normals = polygons.normals
    colours = None if polygons.colours is None else _rgba(polygons.colours)
    # Corners that agree in everything become one vertex. Those that share a point and a normal are shaded as one.
    smooth = number_rows([polygons.corners, *([] if normals is None else normals.view(np.uint32).T)])[0]
    others = [*uv_sets.values(), *([] if colours is None else [colours])]
    vertices = number_rows([smooth, *(column for each in others for column in each.view(np.uint32).T)])[0]
    morphs = None if points.morphs is None else singles(points.morphs)
    turns = None
    if morphs is not None and normals is not None and len(triangles):
        turns = _normal_changes(positions, morphs, polygons.corners[triangles], smooth[triangles], smooth.max() + 1)

    parts = []
    for slot, examples, indices in split_by_material([vertices[order]], polygons.slots[faces]):
        corners = order[examples]
        rows = polygons.corners[corners]
        material, surface = surfaces[slot]
        uvs, map_uvs = surface.uvs({name: each[corners] for name, each in uv_sets.items()})
        part = Part(
            positions[rows],
            indices,
            material,
            None if normals is None else normals[corners],
            uvs,
            None if colours is None else colours[corners],
            None if points.joints is None else points.joints[rows],
            None if points.weights is None else points.weights[rows],
            map_uvs,
            None if morphs is None else morphs[rows],
            None if turns is None else turns[smooth[corners]],
        )
        parts.append(part)
    return parts


def singles(values: Floats) -> Floats:
    """As float32, with zero for what isn't finite. Equal numbers have equal bits, since adding zero mends -0.0."""
    with np.errstate(over="ignore", invalid="ignore"):
        result: Floats = np.add(values, 0, dtype=np.float32, order="C")
    result[~np.isfinite(result)] = 0
    return result


def _rgba(colours: Floats) -> NDArray[np.uint8]:
    rgba = np.full((len(colours), 4), 255, np.uint8)
    rgba[:, : colours.shape[1]] = colour_bytes(colours)
    return rgba


def _normal_changes(positions: Floats, morphs: Floats, triangles: Ints, groups: Ints, count: int) -> Floats:
    """(count, morphs, 3): how each target turns the faces round each group of corners. Few files store this."""

    def directions(moved: Floats) -> Floats:
        a, b, c = (moved[corner].astype(np.float64) for corner in triangles.T)
        sums = np.stack([np.bincount(groups.ravel(), axis.repeat(3), count) for axis in np.cross(b - a, c - a).T], 1)
        return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-300), np.float32)

    rest = directions(positions)
    return np.stack([directions(positions + morph) - rest for morph in morphs.swapaxes(0, 1)], axis=1)
