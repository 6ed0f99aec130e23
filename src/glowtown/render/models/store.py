"""Keeps models on the GPU while they are in use. They are sent a little each frame, so that none is ever frozen."""

import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from glowtown.core.arrays import Bytes
from glowtown.core.jobs import JobRunner, Pending
from glowtown.gpu.device import BufferId, Device, Filter, Texture, TextureId, upload, upload_texture
from glowtown.mesh.model import Material, Model
from glowtown.render.models.animation import Animator
from glowtown.render.models.layout import ImageKey, ModelData, images_of, lay_out

BYTES_PER_FRAME = 2 << 20


@dataclass(frozen=True)
class GpuPiece:
    material: Material
    vertices: BufferId
    indices: BufferId
    index_count: int
    texture: TextureId
    maps: tuple[TextureId | None, TextureId | None]
    """Its normals, and its glow."""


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
        self._device, self._jobs, self._filter = device, jobs, filter
        self._entries: dict[int, _Entry] = {}
        self._white = upload_texture(device, np.full((1, 1, 1, 4), 255, np.uint8), "nearest")
        self.bytes_sent = 0

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, model: Model) -> GpuModel | None:
        """None until all of it is there. The first call starts it on its way."""
        entry = self._entries.get(id(model))
        if entry is None or entry.source() is not model:
            self._free_unused()
            entry = self._entries[id(model)] = _Entry(weakref.ref(model), GpuModel(), self._jobs.submit(lay_out(model)))
        return None if entry.laying_out or entry.sending else entry.gpu

    def update(self, wait: bool = False) -> None:
        self._free_unused()
        limit = self.bytes_sent + BYTES_PER_FRAME
        for entry in self._entries.values():
            if entry.laying_out and (wait or entry.laying_out.done()):
                entry.sending, entry.laying_out = self._send(entry.laying_out.result(), entry.gpu), None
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
        gpu.radius, gpu.animator = data.radius, Animator(data.rig) if data.rig else None
        textures: dict[tuple[ImageKey | None, bool, bool], TextureId] = {}
        for piece in data.pieces:
            material = piece.material
            keys = [(image, material.clamp, material.nearest) for image in images_of(material)]
            for image, clamp, nearest in keys:
                if image is not None and (image, clamp, nearest) not in textures:
                    pixels, filter = data.images[image], "sharp" if nearest else self._filter
                    texture = self._device.create_texture(Texture((pixels.shape[1], len(pixels), 1), filter, clamp))
                    textures[image, clamp, nearest] = texture
                    gpu.resources.append(texture)
                    yield from self._fill(texture, pixels)
            buffers = upload(self._device, "vertices", piece.vertices), upload(self._device, "indices", piece.indices)
            gpu.resources += buffers
            colour, normals, glows = map(textures.get, keys)
            gpu.pieces.append(GpuPiece(material, *buffers, piece.indices.size, colour or self._white, (normals, glows)))
            yield piece.vertices.nbytes + piece.indices.nbytes

    def _fill(self, texture: TextureId, pixels: Bytes) -> Iterator[int]:
        rows = max(BYTES_PER_FRAME // 2 // (4 * pixels.shape[1]), 1)
        for top in range(0, len(pixels), rows):
            self._device.write_texture(texture, band := np.ascontiguousarray(pixels[None, top : top + rows]), top)
            yield band.nbytes
        self._device.build_mipmaps(texture)
        yield pixels.nbytes // 3
