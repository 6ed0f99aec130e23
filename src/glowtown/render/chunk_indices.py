"""The indices of the quads that are chosen from one chunk, in runs that each take the cheapest shader that will do."""

import math

import numpy as np

from glowtown.core.arrays import Bools, Floats, Vec3
from glowtown.gpu.device import Device
from glowtown.mesh.quads import indices_of
from glowtown.render.city_meshes import Chunk
from glowtown.render.faces import Choice, Detail, choose

_PLAIN, _LIT = 1, 2


class ChunkIndices:
    def __init__(self, device: Device, chunk: Chunk) -> None:
        self._device, self._chunk = device, chunk
        self.buffer, self._capacity = device.create_buffer("indices", 0), 0
        self.runs: list[tuple[int, int, bool, bool]] = []
        """The first index, how many there are, and whether those quads are plain, and lit by point lights."""
        self._choice: Choice | None = None
        self._chosen_for: tuple[int, Detail | None] | None = None
        self._is_lit: Bools | None = None

    def update(self, eye: Vec3, detail: Detail | None, lights: Floats | None) -> None:
        chunk, choice, wanted = self._chunk, self._choice, (self._chunk.quads.revision, detail)
        if not choice or self._chosen_for != wanted or math.dist(eye, choice.eye) > choice.slack:
            faces = chunk.quads.faces[: chunk.quads.end]
            choice = choose(faces, eye, detail, is_ground=not len(chunk.floors), is_whole=not chunk.quads.revision)
        is_lit = None if lights is None else choice.are_lit(lights)
        if choice is not self._choice or not _are_same(is_lit, self._is_lit):
            self._choice, self._chosen_for, self._is_lit = choice, wanted, is_lit
            self._send(choice, is_lit)

    def _send(self, choice: Choice, is_lit: Bools | None) -> None:
        kinds = choice.is_plain.astype(np.uint8)
        if is_lit is not None:
            kinds[is_lit] = _LIT
        indices = indices_of(choice.quads[np.argsort(kinds, kind="stable")])
        if indices.nbytes > self._capacity:
            self._device.destroy(self.buffer)
            self._capacity = indices.nbytes * 3 // 2
            self.buffer = self._device.create_buffer("indices", self._capacity)
        self._device.write_buffer(self.buffer, indices)
        counts = (6 * np.bincount(kinds)).tolist()
        self.runs = [
            (sum(counts[:kind]), count, kind == _PLAIN, kind == _LIT) for kind, count in enumerate(counts) if count
        ]


def _are_same(one: Bools | None, other: Bools | None) -> bool:
    return one is other if one is None or other is None else np.array_equal(one, other)
