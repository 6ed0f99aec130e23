"""Keeps models on the GPU while they are in use.

A job lays each out in pieces small enough to send in one frame. They are sent a few at a time, so no frame is frozen.
"""

import itertools
import weakref
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from glowtown.core.arrays import Bytes, Float3, Floats
from glowtown.core.colour import to_srgb
from glowtown.core.jobs import Job, JobRunner, Pending, drain
from glowtown.gpu.device import BufferId, Device, Filter, Layout, Texture, TextureId, upload, upload_texture
from glowtown.mesh.model import Material, Model, Part
from glowtown.mesh.pose import rest_pose, transformed, world_matrices
from glowtown.render.models.animation import Animator

# Position, UV, normal and alpha cut-off, colour; then the low and high bytes of four joints, and their weights.
STILL_VERTEX: Layout = (("float", 3), ("float", 2), ("byte", 4), ("ubyte", 4))
SKINNED_VERTEX: Layout = (*STILL_VERTEX, ("ubyte", 4), ("ubyte", 4), ("ubyte", 4))
_VERTEX_COLUMNS = "positions", "normals", "uvs", "colours", "joints", "weights"
_TRIANGLES_PER_PIECE = 30_000
_LARGEST_IMAGE = 4096
_BRIGHTEST_GLOW = 4  # the shader scales a glow map back up

ImageKey = int | tuple[int | None, Float3]
"""One of the model's images; or for a glow, any image and the colour that multiplies it."""

BYTES_PER_FRAME = 2 << 20


@dataclass(frozen=True, eq=False)
class Piece:
    material: Material
    vertices: Bytes
    indices: NDArray[np.uint32]
    nodes: tuple[tuple[int, int], ...]
    """Whose its indices are, in order: a node, and how many."""


@dataclass(frozen=True, eq=False)
class ModelData:
    pieces: list[Piece]
    images: dict[ImageKey, Bytes]
    radius: float
    """Of a sphere about the origin that holds the rest pose."""
    animator: Animator | None


def lay_out(model: Model) -> Job[ModelData]:
    world = world_matrices(model, rest_pose(model))
    animated = bool(model.animations)
    joints = _Joints(model)
    waiting: dict[Material, list[tuple[Bytes, NDArray[np.uint32], int]]] = defaultdict(list)
    sizes: dict[Material, int] = defaultdict(int)
    pieces = []
    radius = 0.0

    def flush(material: Material) -> None:
        vertices, indices, nodes = zip(*waiting.pop(material), strict=True)
        offsets = np.cumsum([0, *map(len, vertices[:-1])]).astype(np.uint32)
        joined = np.concatenate([each + offset for each, offset in zip(indices, offsets, strict=True)])
        owners = tuple((node, each.size) for node, each in zip(nodes, indices, strict=True))
        pieces.append(Piece(material, np.concatenate(vertices), joined, owners))
        sizes[material] = 0

    for index, node in enumerate(model.nodes):
        for part in (each for whole in node.parts for each in _slices(model.parts[whole])):
            part, state = joints.bind(part, index), _drawing_state(model.materials[part.material])
            posed = transformed(part, joints.blend(part, world))
            radius = max(radius, float(np.sqrt((posed.positions.astype(np.float64) ** 2).sum(axis=1).max())))
            # The rest pose says whether a part is mirrored, and so how it must be wound.
            shown = replace(part, triangles=posed.triangles) if animated else posed
            vertices = _vertices(shown, model.materials[part.material], animated)
            waiting[state].append((vertices, shown.triangles, index))
            sizes[state] += len(part.triangles)
            if sizes[state] >= _TRIANGLES_PER_PIECE:
                flush(state)
            yield index / len(model.nodes)
    for material in list(waiting):
        flush(material)

    images: dict[ImageKey, Bytes] = {}
    for key in {key for piece in pieces for key in images_of(piece.material) if key is not None}:
        images[key] = yield from _shrunk(model.images[key].rgba) if isinstance(key, int) else _glow(model, *key)
    animator = Animator(model, np.array(joints.nodes), np.array(joints.inverse_bind)) if animated else None
    return ModelData(pieces, images, radius, animator)


def images_of(material: Material) -> tuple[ImageKey | None, ImageKey | None, ImageKey | None]:
    """Its colour, normals and glow."""
    glow = (material.emissive_image, material.emissive) if any(material.emissive) else None
    return material.image, material.normal_image, glow


class _Joints:
    """One list of joints for a whole model, to which skins and rigid nodes are added as they are met."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.nodes: list[int] = []
        self.inverse_bind: list[Floats] = []
        self._first: dict[tuple[str, int], int] = {}

    def bind(self, part: Part, node: int) -> Part:
        """The part, with its joints as indices into this list. A rigid one gets a single row, for all vertices."""
        skin = self._model.nodes[node].skin
        if skin is None or part.joints is None or part.weights is None:
            first = self._add(("node", node), (node,), np.eye(4)[None])
            return replace(part, joints=np.full((1, 4), first, np.uint16), weights=np.eye(1, 4, dtype=np.float32))
        first = self._add(("skin", skin), self._model.skins[skin].joints, self._model.skins[skin].inverse_bind)
        return replace(part, joints=part.joints + np.uint16(first))

    def blend(self, part: Part, world: Floats) -> Floats:
        """A bound part's matrix, or one for each of its vertices."""
        assert part.joints is not None and part.weights is not None
        if len(part.joints) == 1:
            return np.asarray(world[self.nodes[part.joints[0, 0]]] @ self.inverse_bind[part.joints[0, 0]])
        palette = world[self.nodes] @ np.array(self.inverse_bind)
        return np.asarray(np.einsum("vs,vsij->vij", part.weights, palette[part.joints]))

    def _add(self, key: tuple[str, int], nodes: tuple[int, ...], inverse_bind: Floats) -> int:
        if key not in self._first:
            self._first[key] = len(self.nodes)
            self.nodes += nodes
            self.inverse_bind += list(inverse_bind)
        return self._first[key]


def _drawing_state(material: Material) -> Material:
    """Colours go into the vertices, so materials that differ only in those are drawn together."""
    return replace(material, name="", colour=(1, 1, 1, 1), alpha_cutoff=0, metallic=0, roughness=0)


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
        kept = {name: column[used] for name in _VERTEX_COLUMNS if (column := getattr(part, name)) is not None}
        yield replace(part, triangles=renumbered[triangles], **kept)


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


def _glow(model: Model, image: int | None, colour: Float3) -> Job[Bytes]:
    pixels = np.full((1, 1, 4), 255, np.uint8) if image is None else (yield from _shrunk(model.images[image].rgba))
    factor = np.sqrt(np.clip([*colour, _BRIGHTEST_GLOW], 0, _BRIGHTEST_GLOW) / _BRIGHTEST_GLOW).astype(np.float32)
    glow = np.empty_like(pixels)
    for top in range(0, len(pixels), 64):
        glow[top : top + 64] = pixels[top : top + 64] * factor
        yield 1.0
    return glow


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


@dataclass(frozen=True)
class GpuPiece:
    material: Material
    vertices: BufferId
    indices: BufferId
    index_count: int
    texture: TextureId
    maps: tuple[TextureId | None, TextureId | None]
    """Its normals, and its glow."""
    nodes: tuple[tuple[int, int], ...]

    def ranges_without(self, hidden_nodes: frozenset[int]) -> list[tuple[int, int]]:
        """The first index and the count of each run that is left."""
        if not hidden_nodes:
            return [(0, self.index_count)]
        ranges = []
        first = 0
        for is_hidden, run in itertools.groupby(self.nodes, lambda each: each[0] in hidden_nodes):
            count = sum(count for _, count in run)
            ranges += [] if is_hidden else [(first, count)]
            first += count
        return ranges


@dataclass(eq=False)
class GpuModel:
    pieces: list[GpuPiece] = field(default_factory=list)
    radius: float = 0.0
    animator: Animator | None = None
    resources: list[BufferId | TextureId] = field(default_factory=list)


@dataclass(eq=False)
class _Entry:
    source: "weakref.ref[Model]"
    gpu: GpuModel
    laying_out: Pending[ModelData] | None
    sending: Iterator[int] | None = None


class ModelStore:
    def __init__(self, device: Device, jobs: JobRunner, filter: Filter) -> None:
        self._device = device
        self._jobs = jobs
        self._filter = filter
        self._entries: dict[int, _Entry] = {}
        self._white = upload_texture(device, np.full((1, 1, 1, 4), 255, np.uint8), "nearest")
        self.bytes_sent = 0

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, model: Model, wait: bool = False) -> GpuModel | None:
        """None until all of it is there, unless it may `wait`. The first call starts it on its way."""
        entry = self._entries.get(id(model))
        if entry is None or entry.source() is not model:
            self._free_unused()
            entry = self._entries[id(model)] = _Entry(weakref.ref(model), GpuModel(), self._jobs.submit(lay_out(model)))
        if wait:
            self.update(wait)
        return None if entry.laying_out or entry.sending else entry.gpu

    def get_at_once(self, model: Model) -> GpuModel | None:
        """The first call sends all of it, and waits for no other."""
        entry = self._entries.get(id(model))
        if entry is None or entry.source() is not model:
            self._free_unused()
            entry = self._entries[id(model)] = _Entry(weakref.ref(model), GpuModel(), None)
            self.bytes_sent += sum(self._send(drain(lay_out(model)), entry.gpu))
        return self.get(model)

    def update(self, wait: bool = False) -> None:
        self._free_unused()
        limit = self.bytes_sent + BYTES_PER_FRAME
        for entry in self._entries.values():
            if entry.laying_out and (wait or entry.laying_out.done()):
                entry.sending = self._send(entry.laying_out.result(), entry.gpu)
                entry.laying_out = None
            while entry.sending and (wait or self.bytes_sent < limit):
                if (sent := next(entry.sending, None)) is None:
                    entry.sending = None
                self.bytes_sent += sent or 0

    def _free_unused(self) -> None:
        for key in [key for key, entry in self._entries.items() if entry.source() is None]:
            for resource in self._entries.pop(key).gpu.resources:
                self._device.destroy(resource)

    def _send(self, data: ModelData, gpu: GpuModel) -> Iterator[int]:
        """Yields the bytes of each step."""
        gpu.radius = data.radius
        gpu.animator = data.animator
        textures: dict[tuple[ImageKey | None, bool, bool], TextureId] = {}
        for piece in data.pieces:
            material = piece.material
            keys = [(image, material.wrap == ("clamp", "clamp"), material.nearest) for image in images_of(material)]
            for image, clamp, nearest in keys:
                if image is not None and (image, clamp, nearest) not in textures:
                    pixels = data.images[image]
                    filter = "sharp" if nearest else self._filter
                    texture = self._device.create_texture(Texture((pixels.shape[1], len(pixels), 1), filter, clamp))
                    textures[image, clamp, nearest] = texture
                    gpu.resources.append(texture)
                    yield from self._fill(texture, pixels)
            buffers = upload(self._device, "vertices", piece.vertices), upload(self._device, "indices", piece.indices)
            gpu.resources += buffers
            colour, normals, glows = map(textures.get, keys)
            maps = normals, glows
            gpu.pieces.append(
                GpuPiece(material, *buffers, piece.indices.size, colour or self._white, maps, piece.nodes)
            )
            yield piece.vertices.nbytes + piece.indices.nbytes

    def _fill(self, texture: TextureId, pixels: Bytes) -> Iterator[int]:
        rows = max(BYTES_PER_FRAME // 2 // (4 * pixels.shape[1]), 1)
        for top in range(0, len(pixels), rows):
            self._device.write_texture(texture, band := np.ascontiguousarray(pixels[None, top : top + rows]), top)
            yield band.nbytes
        self._device.build_mipmaps(texture)
        yield pixels.nbytes // 3
