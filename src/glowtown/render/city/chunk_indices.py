"""The indices of the quads that are chosen from one chunk, in runs that each take the cheapest shader that will do."""

import math

import numpy as np

from glowtown.core.arrays import Bytes, Floats, Ints, Vec3
from glowtown.gpu.device import Device
from glowtown.mesh.quads import indices_of
from glowtown.render.city.faces import Choice, Detail, choose
from glowtown.render.city.meshes import Chunk
from glowtown.render.city.skyline import Skyline

_PLAIN, _LIT, _HIDDEN = 1, 2, 3


class ChunkIndices:
    def __init__(self, device: Device, chunk: Chunk) -> None:
        self._device, self._chunk = device, chunk
        self.buffer, self._capacity = device.create_buffer("indices", 0), 0
        self.runs: list[tuple[int, int, bool, bool]] = []
        """The first index, how many there are, and whether those quads are plain, and lit by point lights."""
        self._choice: Choice | None = None
        self._chosen_for: tuple[int, Detail | None] | None = None
        self._skyline: Skyline | None = None
        self._kinds: Bytes = np.empty(0, np.uint8)
        self._sent: Bytes | None = None

    def update(self, eye: Vec3, detail: Detail | None, skyline: Skyline | None, lights: Floats | None) -> None:
        chunk, choice, wanted = self._chunk, self._choice, (self._chunk.quads.revision, detail)
        if not choice or self._chosen_for != wanted or math.dist(eye, choice.eye) > choice.slack:
            faces = chunk.quads.faces[: chunk.quads.end]
            choice = choose(faces, eye, detail, is_ground=not len(chunk.floors), is_whole=not chunk.quads.revision)
            self._sent = None
        if choice is not self._choice or skyline is not self._skyline:
            self._choice, self._chosen_for, self._skyline = choice, wanted, skyline
            self._kinds = choice.is_plain.astype(np.uint8)
            if skyline:
                self._kinds[skyline.hides(choice.middle, choice.half, choice.indoors)] = _HIDDEN
        kinds = self._kinds if lights is None else np.maximum(self._kinds, choice.are_lit(lights) * np.uint8(_LIT))
        if self._sent is None or not (kinds is self._sent or np.array_equal(kinds, self._sent)):
            self._send(choice.quads, kinds)
        self._sent = kinds

    def _send(self, quads: Ints, kinds: Bytes) -> None:
        counts = np.bincount(kinds)[:_HIDDEN].tolist()
        indices = indices_of(quads[np.argsort(kinds, kind="stable")[: sum(counts)]])
        if indices.nbytes > self._capacity:
            self._device.destroy(self.buffer)
            self._capacity = indices.nbytes * 3 // 2
            self.buffer = self._device.create_buffer("indices", self._capacity)
        self._device.write_buffer(self.buffer, indices)
        self.runs = [
            (6 * sum(counts[:kind]), 6 * n, kind == _PLAIN, kind == _LIT) for kind, n in enumerate(counts) if n
        ]
