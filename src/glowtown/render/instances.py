"""Instanced drawing of things that are sent afresh every frame."""

from collections import defaultdict

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import BufferId, Device, Draw, PipelineId, TextureId, upload

UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)


class InstanceBuffer:
    """It grows as needed."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._buffer, self._capacity = device.create_buffer("vertices", 0), 0
        self._rows: Floats = np.empty(0, np.float32)

    def set(self, rows: Floats) -> BufferId:
        """It isn't written if nothing has changed."""
        rows = np.ascontiguousarray(rows, np.float32)
        if rows is not self._rows and (rows.shape != self._rows.shape or rows.tobytes() != self._rows.tobytes()):
            self.send(rows)
        self._rows = rows
        return self._buffer

    def send(self, rows: Floats) -> BufferId:
        """For contiguous float32 `rows` that change too often to be worth comparing."""
        if rows.nbytes > self._capacity:
            self._device.destroy(self._buffer)
            self._capacity = 2 * rows.nbytes
            self._buffer = self._device.create_buffer("vertices", self._capacity)
        self._device.write_buffer(self._buffer, rows)
        self._rows = rows
        return self._buffer


class Instances:
    """One shape, and its instances in each pass."""

    def __init__(self, device: Device, shape: Floats) -> None:
        self._shape, self._vertex_count = upload(device, "vertices", shape), len(shape)
        self._buffers: dict[str, InstanceBuffer] = defaultdict(lambda: InstanceBuffer(device))

    def draws(self, pass_name: str, rows: Floats, pipeline: PipelineId, *textures: TextureId) -> list[Draw]:
        if not len(rows):
            return []
        instances = self._buffers[pass_name].set(rows)
        return [Draw(pipeline, self._shape, self._vertex_count, None, instances, len(rows), textures)]
