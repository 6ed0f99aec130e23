"""Instanced drawing of things that are sent afresh every frame."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import BufferId, Device, Draw, GrowingBuffer, Layout, PipelineId, TextureId, upload

CORNER: Layout = (("float", 2),)
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)


class Instances:
    """One shape, and its instances in each pass."""

    def __init__(self, device: Device, shape: Floats) -> None:
        self._shape = upload(device, "vertices", shape)
        self._vertex_count = len(shape)
        self._buffers: dict[str, GrowingBuffer] = defaultdict(lambda: GrowingBuffer(device))

    def draws(self, pass_name: str, rows: Floats, pipeline: PipelineId, *textures: TextureId) -> list[Draw]:
        if not len(rows):
            return []
        instances = self._buffers[pass_name].set(rows)
        return [Draw(pipeline, self._shape, self._vertex_count, None, instances, len(rows), textures)]


class InstanceBuffers:
    """As many as each pass needs, kept from frame to frame."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._buffers: dict[str, list[GrowingBuffer]] = {}

    def of_pass(self, name: str) -> Iterator[GrowingBuffer]:
        buffers = self._buffers.setdefault(name, [])
        for index in itertools.count():
            if index == len(buffers):
                buffers.append(GrowingBuffer(self._device))
            yield buffers[index]


def instanced(draws: list[Draw], instances: BufferId, count: int) -> list[Draw]:
    return [
        Draw(draw.pipeline, draw.vertices, draw.count, draw.indices, instances, count, draw.textures, draw.first)
        for draw in draws
    ]
