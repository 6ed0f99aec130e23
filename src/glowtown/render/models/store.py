"""Keeps models on the GPU while they are in use. Their pieces are sent a few at a time, so no frame is frozen."""

import itertools
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from glowtown.core.arrays import Bytes, Floats
from glowtown.core.jobs import JobRunner, Pending, drain
from glowtown.gpu.device import BufferId, Device, Filter, Texture, TextureId, upload, upload_texture
from glowtown.mesh.model import Material, Model
from glowtown.render.models.animation import Animator
from glowtown.render.models.layout import ModelData, Morphs, Piece, images_of, lay_out

BYTES_PER_FRAME = 2 << 20
_TABLE_SIDE = 2048  # as in model.glsl
_UV_BYTES = slice(12, 20)
_ALPHA_BYTE = 27


@dataclass(frozen=True)
class GpuPiece:
    material: Material
    vertices: BufferId
    indices: BufferId
    index_count: int
    texture: TextureId
    normals: TextureId | None
    glow: TextureId | None
    surface: TextureId | None
    table: TextureId | None
    nodes: tuple[tuple[int, int], ...]
    centre: Floats
    has_map_uvs: bool
    morphs: Morphs | None
    may_be_opaque: bool
    """False if it is see-through all over, whatever its texture."""
    uvs_repeat: bool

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
        textures: dict[tuple[object, ...], TextureId] = {}
        for piece in data.pieces:
            filter = "sharp" if piece.material.nearest else self._filter
            maps: list[TextureId | None] = []
            for image, (across, down) in images_of(piece.material):
                clamp = across != "repeat", down != "repeat"  # the shader does any mirroring
                if image and (image, clamp, filter) not in textures:
                    pixels = data.images[image]
                    texture = self._device.create_texture(Texture((pixels.shape[1], len(pixels), 1), filter, clamp))
                    textures[image, clamp, filter] = texture
                    gpu.resources.append(texture)
                    yield from self._fill(texture, pixels)
                maps.append(textures.get((image, clamp, filter)))
            gpu.pieces.append(sent := self._send_piece(piece, maps))
            gpu.resources += [each for each in (sent.vertices, sent.indices, sent.table) if each]
            yield piece.vertices.nbytes + piece.indices.nbytes + (0 if piece.table is None else piece.table.nbytes)

    def _send_piece(self, piece: Piece, maps: list[TextureId | None]) -> GpuPiece:
        colour, glow, normals, surface = maps
        return GpuPiece(
            piece.material,
            upload(self._device, "vertices", piece.vertices),
            upload(self._device, "indices", piece.indices),
            piece.indices.size,
            colour or self._white,
            normals,
            glow,
            surface,
            None if piece.table is None else self._send_table(piece.table.reshape(-1, 4)),
            piece.nodes,
            piece.centre,
            piece.has_map_uvs,
            piece.morphs,
            piece.material.alpha != "blend" or bool(piece.vertices[:, _ALPHA_BYTE].max() > 252),
            bool(np.abs(piece.vertices[:, _UV_BYTES].view(np.float32) - 0.5).max() > 0.501),
        )

    def _send_table(self, texels: Floats) -> TextureId:
        layers = -(-len(texels) // _TABLE_SIDE**2)
        rows = min(-(-len(texels) // _TABLE_SIDE), _TABLE_SIDE)
        padded = np.pad(texels, ((0, layers * rows * _TABLE_SIDE - len(texels)), (0, 0)))
        texture = self._device.create_texture(Texture((_TABLE_SIDE, rows, layers), "nearest", clamp=True, floats=True))
        self._device.write_texture(texture, padded.reshape(layers, rows, _TABLE_SIDE, 4))
        return texture

    def _fill(self, texture: TextureId, pixels: Bytes) -> Iterator[int]:
        rows = max(BYTES_PER_FRAME // 2 // (4 * pixels.shape[1]), 1)
        for top in range(0, len(pixels), rows):
            self._device.write_texture(texture, band := np.ascontiguousarray(pixels[None, top : top + rows]), top)
            yield band.nbytes
        self._device.build_mipmaps(texture)
        yield pixels.nbytes // 3
