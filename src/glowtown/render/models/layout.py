"""Lays a model out as the GPU wants it, in pieces that are small enough to send in one frame."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Floats
from glowtown.core.colour import to_srgb
from glowtown.core.jobs import Job
from glowtown.gpu.device import Layout
from glowtown.mesh.model import Material, Model, Part, Wraps
from glowtown.mesh.pose import box_of, morphed, rest_pose, transformed, world_matrices
from glowtown.render.models.animation import Animator

# Position, UV, normal and alpha cut-off, colour; then the low and high bytes of four joints, and their weights.
STILL_VERTEX: Layout = (("float", 3), ("float", 2), ("byte", 4), ("ubyte", 4))
SKINNED_VERTEX: Layout = (*STILL_VERTEX, ("ubyte", 4), ("ubyte", 4), ("ubyte", 4))
_TRIANGLES_PER_PIECE = 30_000
_LARGEST_IMAGE = 4096
_BRIGHTEST_GLOW = 4  # the shader scales a glow map back up
_DULLEST_SHINE = 0.85
"""A rougher material reflects too little to be worth drawing."""
_MOST_SORTED_PARTS = 16


class ImageKey(NamedTuple):
    image: int | None
    """One of the model's, or else plain white."""
    factors: tuple[float, ...] | None = None
    """They multiply its channels."""


class Morphs(NamedTuple):
    first: int
    """Its first weight's place among all the model's."""
    number: int


@dataclass(frozen=True, eq=False)
class Piece:
    material: Material
    vertices: Bytes
    indices: NDArray[np.uint32]
    nodes: tuple[tuple[int, int], ...]
    """Whose its indices are, in order: a node, and how many."""
    centre: Floats
    table: Floats | None
    """(vertices, texels, 4): any UVs of its other maps, and then each morph target's position and normal."""
    has_map_uvs: bool
    morphs: Morphs | None


@dataclass(frozen=True, eq=False)
class ModelData:
    pieces: list[Piece]
    images: dict[ImageKey, Bytes]
    radius: float
    """Of a sphere about the origin that holds the rest pose."""
    animator: Animator | None


class _Slice(NamedTuple):
    node: int
    part: Part
    vertices: Bytes
    box: Floats


def lay_out(model: Model) -> Job[ModelData]:
    """Parts are merged by material, except those that morph, and see-through ones, which are to be sorted."""
    world = world_matrices(model, rest_pose(model))
    joints = _Joints(model)
    shown = [(index, model.parts[part]) for index, node in enumerate(model.nodes) for part in node.parts]
    sorts_parts = sum(model.materials[part.material].alpha == "blend" for _, part in shown) <= _MOST_SORTED_PARTS
    first_weights = np.cumsum([0, *(len(node.morph_names) for node in model.nodes)]).tolist()
    waiting: dict[tuple[Material, bool, int], list[_Slice]] = defaultdict(list)
    sizes: dict[object, int] = defaultdict(int)
    pieces = []
    radius = 0.0
    for number, (index, whole) in enumerate(shown):
        material = model.materials[whole.material]
        is_apart = whole.morph_positions is not None or (sorts_parts and material.alpha == "blend")
        key = _drawing_state(material), whole.map_uvs is not None, number if is_apart else -1
        for part in _slices(whole):
            part = joints.bind(part, index)
            posed = transformed(morphed(part, model.nodes[index].morph_weights), joints.blend(part, world))
            radius = max(radius, float(np.sqrt((posed.positions.astype(np.float64) ** 2).sum(axis=1).max())))
            # The rest pose says whether a part is mirrored, and so how it must be wound.
            part = replace(part, triangles=posed.triangles) if model.deforms else posed
            box = box_of(posed.positions) if material.alpha == "blend" else np.zeros((2, 3))
            waiting[key].append(_Slice(index, part, _vertices(part, material, model.deforms), box))
            sizes[key] += len(part.triangles)
            if sizes[key] >= _TRIANGLES_PER_PIECE:
                pieces.append(_joined(key[0], waiting.pop(key), first_weights))
                sizes[key] = 0
            yield number / len(shown)
    pieces += [_joined(key[0], slices, first_weights) for key, slices in waiting.items()]

    images: dict[ImageKey, Bytes] = {}
    for image in {image for piece in pieces for image, _ in images_of(piece.material) if image}:
        images[image] = yield from _pixels(model, image)
    return ModelData(pieces, images, radius, joints.animator() if model.deforms and shown else None)


def images_of(material: Material) -> list[tuple[ImageKey | None, Wraps]]:
    """Its colour, glow, normals and surface."""
    colour, normals = (None if image is None else ImageKey(image) for image in (material.image, material.normal_image))
    glow = surface = None
    if any(material.emissive):
        factors = np.sqrt(np.clip([*material.emissive, _BRIGHTEST_GLOW], 0, _BRIGHTEST_GLOW) / _BRIGHTEST_GLOW)
        glow = ImageKey(material.emissive_image, tuple(factors.tolist()))
    if _is_shiny(material):
        surface = ImageKey(material.surface_image, (1, material.roughness, material.metallic, 1))
    return [(key, wraps) for key, (_, wraps) in zip((colour, glow, normals, surface), material.maps, strict=True)]


def _is_shiny(material: Material) -> bool:
    return not material.unlit and (material.surface_image is not None or material.roughness < _DULLEST_SHINE)


class _Joints:
    """One list of joints for a whole model, to which skins and rigid nodes are added as they are met."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.nodes: list[int] = []
        self.inverse_bind: list[Floats] = []
        self._reaches: Floats = np.zeros(0)
        """How far from each joint its vertices lie, in its own space."""
        self._first: dict[tuple[str, int], int] = {}

    def bind(self, part: Part, node: int) -> Part:
        """The part, with its joints as indices into this list. A rigid one gets a single row, for all vertices."""
        skin = self._model.nodes[node].skin
        if skin is None or part.joints is None or part.weights is None:
            first = self._add(("node", node), (node,), np.eye(4)[None])
            part = replace(part, joints=np.full((1, 4), first, np.uint16), weights=np.eye(1, 4, dtype=np.float32))
        else:
            first = self._add(("skin", skin), self._model.skins[skin].joints, self._model.skins[skin].inverse_bind)
            part = replace(part, joints=part.joints + np.uint16(first))
        if self._model.deforms:
            self._note_reaches(part)
        return part

    def animator(self) -> Animator:
        return Animator(self._model, np.array(self.nodes), np.array(self.inverse_bind), self._reaches)

    def blend(self, part: Part, world: Floats) -> Floats:
        """A bound part's matrix, or one for each of its vertices."""
        assert part.joints is not None and part.weights is not None
        if len(part.joints) == 1:
            return np.asarray(world[self.nodes[part.joints[0, 0]]] @ self.inverse_bind[part.joints[0, 0]])
        palette = world[self.nodes] @ np.array(self.inverse_bind)
        return np.asarray(np.einsum("vs,vsij->vij", part.weights, palette[part.joints]))

    def _note_reaches(self, part: Part) -> None:
        assert part.joints is not None and part.weights is not None
        self._reaches = np.pad(self._reaches, (0, len(self.nodes) - len(self._reaches)))
        matrices = np.array(self.inverse_bind)[:, :3]
        stretches = np.linalg.norm(matrices[..., :3], axis=1).max(axis=1)
        morphing = 0 if part.morph_positions is None else np.linalg.norm(part.morph_positions, axis=2).sum(axis=1)
        for joints, weights in zip(part.joints.T, part.weights.T, strict=True):
            if weights.any():
                own = np.broadcast_to(joints, len(part.positions))
                local = np.einsum("vij,vj->vi", matrices[own, :, :3], part.positions) + matrices[own, :, 3]
                reaches = (np.linalg.norm(local, axis=1) + morphing * stretches[own]) * (weights > 0)
                np.maximum.at(self._reaches, own, reaches)

    def _add(self, key: tuple[str, int], nodes: tuple[int, ...], inverse_bind: Floats) -> int:
        if key not in self._first:
            self._first[key] = len(self.nodes)
            self.nodes += nodes
            self.inverse_bind += list(inverse_bind)
        return self._first[key]


def _drawing_state(material: Material) -> Material:
    """Colours go into the vertices, so materials that differ only in those are drawn together."""
    state = replace(material, name="", colour=(1, 1, 1, 1), alpha_cutoff=0)
    if _is_shiny(material):
        return replace(state, metallic=round(material.metallic, 2), roughness=round(material.roughness, 2))
    return replace(state, metallic=0, roughness=1)


def _slices(part: Part) -> Iterator[Part]:
    if len(part.triangles) <= _TRIANGLES_PER_PIECE:
        yield part
        return
    renumbered = np.empty(len(part.positions), np.uint32)
    for start in range(0, len(part.triangles), _TRIANGLES_PER_PIECE):
        triangles = part.triangles[start : start + _TRIANGLES_PER_PIECE]
        is_used = np.zeros(len(part.positions), bool)
        is_used[triangles] = True
        used = np.flatnonzero(is_used)
        renumbered[used] = np.arange(len(used))
        yield part.with_vertices(used, renumbered[triangles])


def _vertices(part: Part, material: Material, skinned: bool) -> Bytes:
    assert part.normals is not None and part.joints is not None and part.weights is not None
    rows = np.zeros((len(part.positions), 40 if skinned else 28), np.uint8)
    rows[:, :12].view(np.float32)[:] = part.positions
    rows[:, 12:20].view(np.float32)[:] = 0 if part.uvs is None else part.uvs
    rows[:, 20:23].view(np.int8)[:] = np.rint(part.normals * 127)
    rows[:, 23] = round(min(max(material.alpha_cutoff, 0), 1) * 127)
    colour = np.array([*to_srgb(material.colour[:3]), min(max(material.colour[3], 0), 1)], np.float32)
    rows[:, 24:28] = np.rint(colour * (255 if part.colours is None else part.colours))
    if skinned:
        rows[:, 28:32], rows[:, 32:36] = part.joints & 255, part.joints >> 8
        rows[:, 36:] = np.rint(part.weights.clip(0, 1) * 255)
    return rows


def _joined(material: Material, slices: list[_Slice], first_weights: list[int]) -> Piece:
    offsets = np.cumsum([0, *(len(each.vertices) for each in slices[:-1])]).astype(np.uint32)
    indices = np.concatenate([each.part.triangles + offset for each, offset in zip(slices, offsets, strict=True)])
    node, part, *_ = slices[0]
    morphs = None if part.morph_positions is None else Morphs(first_weights[node], part.morph_positions.shape[1])
    has_map_uvs = part.map_uvs is not None
    return Piece(
        material,
        np.concatenate([each.vertices for each in slices]),
        indices,
        tuple((each.node, each.part.triangles.size) for each in slices),
        box_of(np.concatenate([each.box for each in slices])).mean(axis=0),
        np.concatenate([_table(each.part) for each in slices]) if morphs or has_map_uvs else None,
        has_map_uvs,
        morphs,
    )


def _table(part: Part) -> Floats:
    count = len(part.positions)
    blocks = [] if part.map_uvs is None else [np.pad(part.map_uvs, ((0, 0), (0, 2))).reshape(count, 2, 4)]
    if part.morph_positions is not None:
        deltas = np.zeros((count, part.morph_positions.shape[1], 2, 4), np.float32)
        deltas[:, :, 0, :3] = part.morph_positions
        deltas[:, :, 1, :3] = 0 if part.morph_normals is None else part.morph_normals
        blocks.append(deltas.reshape(count, -1, 4))
    return np.concatenate(blocks, axis=1, dtype=np.float32)


def _pixels(model: Model, key: ImageKey) -> Job[Bytes]:
    white = np.full((1, 1, 4), 255, np.uint8)
    pixels = white if key.image is None else (yield from _shrunk(model.images[key.image].rgba))
    if key.factors is None:
        return pixels
    factors = np.array(key.factors, np.float32)
    scaled = np.empty_like(pixels)
    for top in range(0, len(pixels), 64):
        scaled[top : top + 64] = pixels[top : top + 64] * factors
        yield 1.0
    return scaled


def _shrunk(rgba: Bytes) -> Job[Bytes]:
    """Halved until every card can take it."""
    while max(rgba.shape) > _LARGEST_IMAGE:
        down, across = (min(side, 2) for side in rgba.shape[:2])
        height, width = rgba.shape[0] // down, rgba.shape[1] // across
        half = np.empty((height, width, 4), np.uint8)
        for top in range(0, height, 64):
            band = rgba[top * down : min(top + 64, height) * down, : width * across].astype(np.uint16)
            band = band[::down] + band[down - 1 :: down]
            half[top : top + 64] = (band[:, ::across] + band[:, across - 1 :: across] + 2) >> 2
            yield 1.0
        rgba = half
    return rgba
