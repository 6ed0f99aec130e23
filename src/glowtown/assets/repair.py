"""Mends the faults that exporters leave. A step that finds nothing wrong changes nothing and says nothing.

`repair` works on parts in their own space. Size and hidden faces, which depend on the whole model, come after it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.requests import ImportOptions
from glowtown.core.arrays import Bools, Float3, Floats, Ints, differs_from_previous, runs, starts_of
from glowtown.core.jobs import Job
from glowtown.mesh.measure import area_vectors, blocks, lengths
from glowtown.mesh.model import Model, Node, Part
from glowtown.mesh.pose import bounds_of, box_of, flattened, matrices_of, posed_parts

Outcome: TypeAlias = tuple[Model, str | None]
"""The model after a step, and a sentence if the step mended something."""


def _counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def _with_triangles(part: Part, keep: Bools) -> Part:
    return part if keep.all() else _without_unused_vertices(replace(part, triangles=part.triangles[keep]))


def _without_unused_vertices(part: Part) -> Part:
    used = np.zeros(len(part.positions), bool)
    for block in blocks(len(part.triangles)):
        used[part.triangles[block].ravel().astype(np.intp)] = True
    if used.all():
        return part
    return part.with_vertices(np.flatnonzero(used), (np.cumsum(used, dtype=np.uint32) - 1)[part.triangles])


def _with_parts(model: Model, parts: Sequence[Part]) -> Model:
    """The model with each part replaced, less those that have no triangles. The same object if none changed."""
    kept = [index for index, part in enumerate(parts) if len(part.triangles)]
    if len(kept) == len(parts):
        return model if tuple(parts) == model.parts else replace(model, parts=tuple(parts))
    place = {old: new for new, old in enumerate(kept)}
    nodes = (replace(node, parts=tuple(place[each] for each in node.parts if each in place)) for node in model.nodes)
    return replace(model, parts=tuple(parts[index] for index in kept), nodes=tuple(nodes))


def repair(model: Model, *, guess: bool = False, v_flipped: bool = False) -> Job[tuple[Model, tuple[str, ...]]]:
    """The mended model, and a sentence for each step that mended something.

    `guess` adds the steps that could spoil an unusual model. `v_flipped` says that its reader gave 1 - V.
    """
    steps: list[Callable[[Model], Outcome]] = [
        _drop_empty_parts,
        _drop_zero_area,
        *([_face_outward] if guess else []),  # before any normals are made up, since it trusts them
        partial(_shift_negative_v, flipped=v_flipped),
        _give_normals,  # before welding, so that corners on a hard edge are never joined
        _weld,
    ]
    sentences = []
    for done, step in enumerate(steps, 1):
        model, sentence = step(model)
        if sentence:
            sentences.append(sentence)
        yield done / len(steps)
    return model, tuple(sentences)


# Drops what draws nothing.

# As a share of the squared diagonal of the part's box.
_NO_AREA = 1e-12


def _drop_empty_parts(model: Model) -> Outcome:
    empty = sum(not len(part.triangles) for part in model.parts)
    sentence = f"Dropped {_counted(empty, 'empty sub-mesh', 'empty sub-meshes')}." if empty else None
    return _with_parts(model, model.parts), sentence


def _drop_zero_area(model: Model) -> Outcome:
    # Unused vertices go first, since a stray one would enlarge the box that area is judged by.
    parts = [_with_area(_without_unused_vertices(part)) for part in model.parts]
    dropped = sum(len(old.triangles) - len(new.triangles) for old, new in zip(model.parts, parts, strict=True))
    return _with_parts(model, parts), f"Dropped {_counted(dropped, 'triangle')} with no area." if dropped else None


def _with_area(part: Part) -> Part:
    if part.morph_positions is not None:  # a target may open a triangle out
        return part
    low, high = box_of(part.positions)
    least = _NO_AREA * np.square(high - low).sum()
    keep = np.empty(len(part.triangles), bool)
    for block, vectors in area_vectors(part.positions, part.triangles):
        keep[block] = lengths(vectors) > least
    return _with_triangles(part, keep)


# Finds which triangles form one surface, and which of them are wound against their neighbours.


@dataclass(frozen=True, eq=False)
class Shells:
    shell: Ints
    """For each triangle, counting from 0."""
    against: Bools
    """For each triangle: whether it is wound against the first of its shell."""
    unbroken: Bools
    """For each shell: whether it has no free edge, and can be wound one way throughout."""


def _find_shells(points: Ints) -> Shells:
    """`points` is (m, 3): triangles in which corners at the same place have the same number."""
    start, stop = points.ravel().astype(np.int64), points[:, [1, 2, 0]].ravel().astype(np.int64)
    edges = np.minimum(start, stop) << 32 | np.maximum(start, stop)
    rising = start < stop
    del start, stop
    order = np.argsort(edges)
    first, last = runs(differs_from_previous(edges[order]))
    # Where more than two faces meet, nothing says which belong together.
    one, other = order[first[last - first == 1]], order[last[last - first == 1]]
    clash = rising[one] == rising[other]

    # Each triangle is two items, itself and its reverse; an edge links those that agree.
    a, b = (one // 3 * 2).astype(np.int32), (other // 3 * 2 + clash).astype(np.int32)
    least = _least_linked(2 * len(points), np.concatenate([a, a ^ 1]), np.concatenate([b, b ^ 1]))
    _, shell = np.unique(least[::2] // 2, return_inverse=True)
    unbroken = np.ones(shell.max() + 1, bool)
    unbroken[shell[order[first[first == last]] // 3]] = False
    unbroken[shell[least[::2] == least[1::2]]] = False
    return Shells(shell, least[::2] % 2 == 1, unbroken)


def _least_linked(count: int, a: Ints, b: Ints) -> Ints:
    """For each item, the least that a chain of links joins it to."""
    least = np.arange(count, dtype=np.int32)
    while len(a):
        np.minimum.at(least, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(further := least[least], least):
            least = further
        a, b = least[a], least[b]
        a, b = a[a != b], b[a != b]
    return least


# Turns reversed triangles to face outward: by signed volume on closed shapes, and by stored normals on open ones.

_MOST_CONTAINERS = 256


def _face_outward(model: Model) -> Outcome:
    parts = list(model.parts)
    waiting = set(range(len(model.parts)))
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
            turned += int(turn.sum())
            relit += negated
    done = [f"the winding of {_counted(turned, 'triangle')}"] * bool(turned) + [_counted(relit, "normal")] * bool(relit)
    return _with_parts(model, parts), f"Reversed {' and '.join(done)} that faced inward." if done else None


def _judge(parts: Sequence[Part]) -> tuple[Bools, Bools]:
    """For the triangles of all these parts: which to turn, and which may have normals that point inward."""
    positions = np.concatenate([part.positions for part in parts])
    offsets = starts_of(np.array([len(part.positions) for part in parts])).tolist()
    triangles = np.concatenate([part.triangles + offset for part, offset in zip(parts, offsets, strict=True)])
    point_of = _first_equal_rows([positions])
    shells = _find_shells(triangles if point_of is None else point_of[triangles])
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
    shell = shells.shell
    corners = positions.take(triangles[:, 0], axis=0)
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
    triangles = part.triangles[relight]
    agreement = np.zeros(len(part.positions))
    for block, vectors in area_vectors(part.positions, triangles):
        for corner in triangles[block].T:
            np.add.at(agreement, corner, np.einsum("ki,ik->k", part.normals[corner], vectors))
    inward = agreement < 0
    if not inward.any():
        return part, 0
    return replace(part, normals=np.where(inward[:, None], -part.normals, part.normals)), int(inward.sum())


# Moves V that is all negative by whole tiles: a repeating texture looks the same, and a clamped one is mended.

# Exporters round, so the edge of a tile may lie this far to either side.
_SLACK = 1e-4


def _shift_negative_v(model: Model, *, flipped: bool) -> Outcome:
    """A material is judged as a whole: one part of a tiled surface may well lie below zero."""
    parts = list(model.parts)
    limits: defaultdict[int, list[float]] = defaultdict(list)
    for index, part in enumerate(parts):
        if (uvs := part.uvs) is not None:
            if not np.isfinite(uvs).all():
                uvs = np.nan_to_num(uvs, posinf=0, neginf=0)
                parts[index] = replace(part, uvs=uvs)
            limits[part.material] += float(uvs[:, 1].min()), float(uvs[:, 1].max())
    tiles = {material: _tiles_to_shift(values, flipped) for material, values in limits.items()}
    tiles |= {material: 0 for material in tiles if model.materials[material].wrap[1] == "mirror"}
    shifted = 0
    for index, part in enumerate(parts):
        if part.uvs is not None and tiles[part.material]:
            parts[index] = replace(part, uvs=part.uvs + np.array([0, tiles[part.material]], np.float32))
            shifted += 1
    which = _counted(shifted, "sub-mesh", "sub-meshes")
    sentence = f"Shifted the negative V texture coordinates of {which} into range."
    return _with_parts(model, parts), sentence if shifted else None


def _tiles_to_shift(values: list[float], flipped: bool) -> int:
    written = [1 - value for value in values] if flipped else values
    if max(written) > _SLACK or min(written) >= -_SLACK:
        return 0
    tiles = -math.floor(min(written) + _SLACK)
    return -tiles if flipped else tiles


# Gives every vertex a unit normal. Made-up normals are smooth over gentle bends, and split at creases.

_CREASE = math.radians(40)
# After this many smooth fans round one point, the faces that are left are shaded flat.
_MOST_FANS = 8


def _give_normals(model: Model) -> Outcome:
    """Many formats have no normals to store, so this is never reported."""
    return _with_parts(model, [_with_normals(part) for part in model.parts]), None


def _with_normals(part: Part) -> Part:
    if part.normals is None:
        return _with_made_normals(part, np.ones(len(part.positions), bool))
    length = lengths(part.normals.T)
    if (np.abs(length - 1) < 2e-4).all():
        return part
    lacking = ~(np.isfinite(length) & (length > 1e-12))
    part = replace(part, normals=part.normals / np.where(lacking, 1, length)[:, None])
    return _with_made_normals(part, lacking) if lacking.any() else part


def _with_made_normals(part: Part, lacking: Bools) -> Part:
    # Faces meet at points, not at vertices: a UV seam is no reason for a hard edge.
    point_of = _first_equal_rows([part.positions])
    points = part.triangles if point_of is None else point_of.astype(np.uint32)[part.triangles]
    faces = np.empty((3, len(points)), np.float32)
    for block, vectors in area_vectors(part.positions, part.triangles):
        faces[:, block] = vectors / np.maximum(lengths(vectors), 1e-300)
    normals, creased = _smooth_normals(points, faces, len(part.positions))
    if point_of is not None:
        normals = normals.take(point_of, axis=0)
        creased = creased[point_of]
    if part.normals is not None:
        normals[~lacking] = part.normals[~lacking]
    part = replace(part, normals=normals)
    creased = creased & lacking
    if not creased.any():
        return part

    corners = np.flatnonzero(creased[part.triangles])
    fan, fan_normals = _fans(points.ravel()[corners], faces.take(corners // 3, axis=1), len(normals))
    triangles = part.triangles.flatten()
    fans = len(fan_normals)
    pairs, copy = np.unique(triangles[corners].astype(np.int64) * fans + fan, return_inverse=True)
    triangles[corners] = len(normals) + copy
    split = part.with_vertices(np.concatenate([np.arange(len(normals)), pairs // fans]), triangles.reshape(-1, 3))
    return _without_unused_vertices(replace(split, normals=np.concatenate([normals, fan_normals[pairs % fans]])))


def _smooth_normals(points: Ints, faces: Floats, count: int) -> tuple[Floats, Bools]:
    """The mean of the (3, m) face normals at each point, and whether some face there strays too far from it."""
    sums = np.zeros((3, count), np.float32)
    for block in blocks(len(points)):
        for corner in points[block].T.astype(np.intp, order="C"):
            for axis in range(3):
                np.add.at(sums[axis], corner, faces[axis, block])
    sums /= np.maximum(lengths(sums), 1e-20)
    normals = np.ascontiguousarray(sums.T)
    creased = np.zeros(count, bool)
    for block in blocks(len(points)):
        for corner in points[block].T.astype(np.intp, order="C"):
            x, y, z = normals.take(corner, axis=0).T * faces[:, block]
            creased[corner[x + y + z < math.cos(_CREASE / 2)]] = True
    return normals, creased


def _fans(points: Ints, faces: Floats, count: int) -> tuple[Ints, Floats]:
    """Groups the corners at each point by direction. Returns each corner's group, and each group's normal."""
    leader = np.arange(len(points))
    left = np.arange(len(points))
    chosen = np.empty(count, np.intp)
    for _ in range(_MOST_FANS):
        at = points[left]
        chosen[at] = len(points)
        np.minimum.at(chosen, at, left)
        leaders = chosen[at]
        alike = sum(axis[left] * axis[leaders] for axis in faces) > math.cos(_CREASE)
        leader[left[alike]] = leaders[alike]
        left = left[np.logical_not(alike)]
    fan = (np.cumsum(leader == np.arange(len(points))) - 1)[leader]
    sums: Floats = np.array([np.bincount(fan, axis) for axis in faces], np.float64)
    sums[1, ~sums.any(axis=0)] = 1  # only for triangles with no area, which morph targets keep
    return fan, (sums / lengths(sums)).T.astype(np.float32, order="C")


# Joins vertices that are alike in every way, so seams, hard edges, colours and skin weights survive.

# Normals that were worked out face by face differ in their last digits on one flat surface.
_NORMAL_STEPS = 2048
# Sound files hold a few copies too, such as those that differed only in a tangent. Fewer than this share are no fault.
_FAULTY_COPIES = 0.25
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, power, 2**64) for power in range(1, 41)], np.uint64)


def _weld(model: Model) -> Outcome:
    parts = [_welded(part) for part in model.parts]
    before, after = (sum(len(part.positions) for part in each) for each in (model.parts, parts))
    sentence = f"Welded {before:,} vertices into {after:,}, keeping UV seams and hard edges."
    return _with_parts(model, parts), sentence if after < before else None


def _first_equal_rows(columns: Sequence[NDArray[Any]]) -> Ints | None:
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
    if part.morph_positions is not None:
        return part
    columns = part.columns()
    if part.normals is not None:
        columns["normals"] = np.rint(part.normals * _NORMAL_STEPS).astype(np.int16)
    first = _first_equal_rows(list(columns.values()))
    if first is None:
        return part
    kept = first == np.arange(len(first))
    if len(first) < part.triangles.size and 1 - kept.mean() < _FAULTY_COPIES:
        return part
    return part.with_vertices(np.flatnonzero(kept), (np.cumsum(kept, dtype=np.uint32) - 1)[first][part.triangles])


# Sets a model upright and at its size in metres, and notices one that was made at another scale.

_HALF = math.sqrt(0.5)
UPRIGHT = {
    "x": (0.0, 0.0, _HALF, _HALF),
    "y": (0.0, 0.0, 0.0, 1.0),
    "z": (-_HALF, 0.0, 0.0, _HALF),
    "-x": (0.0, 0.0, -_HALF, _HALF),
    "-y": (1.0, 0.0, 0.0, 0.0),
    "-z": (_HALF, 0.0, 0.0, _HALF),
}
"""The rotation that brings each axis to +Y."""

# The longest side of a believable model, in metres. A tower or a landscape may be doubtful and yet be right.
_SMALLEST = 0.01
_DOUBTFUL = 250.0
_LARGEST = 1000.0
_FARTHEST = 1e30


def place(model: Model, metres_per_unit: float, up: str, options: ImportOptions, context: ReadContext) -> Outcome:
    """Units that the file declares are no fault, so only a further scale is reported."""
    if not model.parts:
        return _moved(model, up, metres_per_unit * options.scale), None
    bounds = bounds_of(model) * metres_per_unit
    longest = float(np.ptp(bounds, axis=0).max())
    scale = options.scale
    if not np.abs(bounds).max() * scale < _FARTHEST:
        raise context.error("its transforms or its scale give positions that are not finite numbers. Export it again.")
    if longest == 0:
        raise context.error("it is scaled to nothing. Check its scale and export it again.")
    sentence = None
    if scale != 1:
        sentence = f"Scaled it by {scale:g}, as asked."
    elif options.repair and not _SMALLEST <= longest <= _LARGEST:
        scale = _likely_scale(longest)
        sentence = f"Scaled it by {scale:g}, because it was {longest:.4g} m across; give --scale if that is wrong."
    elif not _SMALLEST <= longest <= _DOUBTFUL:
        likely = _likely_scale(longest)
        context.warn(f"it is {longest:.4g} m across. If it was made in other units, try --scale {likely:g}.")
    return _moved(model, up, metres_per_unit * scale), sentence


def _likely_scale(longest: float) -> float:
    """Large models are in centimetres or millimetres. Tiny ones were converted from centimetres once too often."""
    if longest < _SMALLEST:
        return 100.0 ** math.ceil(math.log(_SMALLEST / longest, 100))
    return 0.01 if longest <= _LARGEST else 0.001 ** math.ceil(math.log(longest / _LARGEST, 1000))


def _moved(model: Model, up: str, scale: float) -> Model:
    if up == "y" and math.isclose(scale, 1):
        return model
    if not model.deforms and len(model.node_names) < 2:  # or else scripts may name its parts
        matrix = np.rint(matrices_of(np.array([0, 0, 0, *UPRIGHT[up], 1, 1, 1])))
        matrix[:3, :3] *= scale
        return flattened(model, matrix)
    root = Node("root", rotation=UPRIGHT[up], scale=(scale, scale, scale))
    animations = (
        replace(animation, channels=tuple(replace(channel, node=channel.node + 1) for channel in animation.channels))
        for animation in model.animations
    )
    return replace(
        model,
        nodes=(root, *(replace(node, parent=node.parent + 1) for node in model.nodes)),
        skins=tuple(replace(skin, joints=tuple(joint + 1 for joint in skin.joints)) for skin in model.skins),
        animations=tuple(animations),
    )


# Strips the faces that a camera which never turns cannot see from any place.

# A face that is edge-on to within rounding is kept.
_MARGIN = 1e-4


def strip_hidden_faces(model: Model, view_rays: Sequence[Float3], warn: Callable[[str], None]) -> Outcome:
    """The rays pass through the corners of the view. A shared part keeps what any of its nodes shows."""
    if not view_rays:
        return model, None
    rays = np.array(view_rays, np.float64)
    rays /= np.maximum(lengths(rays.T), 1e-30)[:, None]
    moves = _moving_nodes(model)
    seen = [np.zeros(len(part.triangles), bool) for part in model.parts]
    uses = ((moving, part) for node, moving in zip(model.nodes, moves, strict=True) for part in node.parts)
    for (moving, index), posed in zip(uses, posed_parts(model), strict=True):
        if moving:
            warn("its animated parts keep all their faces, since they may turn toward the fixed camera.")
        if moving or model.materials[posed.material].double_sided:
            seen[index][:] = True
            continue
        for block, vectors in area_vectors(posed.positions, posed.triangles):
            seen[index][block] |= (rays @ vectors < _MARGIN * lengths(vectors)).any(axis=0)
    stripped = sum(int((~keep).sum()) for keep in seen)
    parts = [_with_triangles(part, keep) for part, keep in zip(model.parts, seen, strict=True)]
    sentence = f"Stripped {_counted(stripped, 'triangle')} that the fixed camera can never see."
    return _with_parts(model, parts), sentence if stripped else None


def _moving_nodes(model: Model) -> list[bool]:
    driven = {channel.node for animation in model.animations for channel in animation.channels}
    driven |= {joint for skin in model.skins for joint in skin.joints}  # it may play another file's clips
    driven |= {index for index, node in enumerate(model.nodes) if node.morph_names}
    moves: list[bool] = []
    for index, node in enumerate(model.nodes):
        moves.append(index in driven or (node.parent >= 0 and moves[node.parent]))
    skin_moves = [any(moves[joint] for joint in skin.joints) for skin in model.skins]
    return [moves[index] or (node.skin is not None and skin_moves[node.skin]) for index, node in enumerate(model.nodes)]
