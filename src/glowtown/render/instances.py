"""Instanced drawing of things that are sent afresh every frame."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.gpu.device import BufferId, Device, Draw, PipelineId, TextureId, upload

UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float32)


class Instances:
    """One shape, and a buffer of its instances that grows as needed."""

    def __init__(self, device: Device, shape: Floats) -> None:
        self._device = device
        self._shape, self._vertex_count = upload(device, "vertices", shape), len(shape)
        self._buffer: BufferId | None = None
        self._capacity = 0
        self._rows: Floats = np.empty(0, np.float32)

    def set(self, rows: Floats) -> None:
        rows = np.ascontiguousarray(rows, np.float32)
        if np.array_equal(rows, self._rows):
            return
        if self._buffer is None or rows.nbytes > self._capacity:
            if self._buffer is not None:
                self._device.destroy(self._buffer)
            self._capacity = 2 * rows.nbytes
            self._buffer = self._device.create_buffer("vertices", self._capacity)
        self._device.write_buffer(self._buffer, rows)
        self._rows = rows

    def draws(self, pipeline: PipelineId, texture: TextureId | None = None) -> list[Draw]:
        count = len(self._rows)
        return [Draw(pipeline, self._shape, self._vertex_count, None, self._buffer, count, texture)] * (count > 0)
