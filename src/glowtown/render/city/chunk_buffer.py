"""One chunk's quads on the GPU."""

import numpy as np

from glowtown.city.geometry.sides import FloorMeshes
from glowtown.core.arrays import starts_of
from glowtown.gpu.device import Device, Layout
from glowtown.mesh.quads import QUAD_BYTES, Quads

CITY_VERTEX: Layout = (("float", 3), ("float", 2), ("byte", 4), ("ubyte", 4), ("ubyte", 4))
FACE = np.dtype(
    [("low", np.float32, 3), ("high", np.float32, 3), ("facing", np.int8, 4), ("tile", np.uint8)], align=True
)
"""All that is remembered of a quad: its box, its normal and whether it is outdoors, and its texture."""

_SLACK_QUADS = 64
"""A range is never given up to save so few."""


def faces_of(quads: Quads) -> Quads:
    faces = np.empty(len(quads), FACE)
    corners = np.ascontiguousarray(quads["position"].transpose(1, 2, 0))
    faces["low"], faces["high"] = corners.min(axis=0).T, corners.max(axis=0).T
    first = quads[:, 0]
    faces["facing"][:, :3], faces["facing"][:, 3], faces["tile"] = first["normal"], first["sunlit"], first["tile"]
    return faces


class ChunkBuffer:
    """One chunk's quads on the GPU, in which each floor owns a range that can be rewritten alone.

    Ranges are allocated first-fit, with room to spare. Positions and sizes are in quads. Space that no floor uses is
    zeros, which draw nothing.
    """

    def __init__(self, device: Device, meshes: FloorMeshes, faces: Quads, spare: int) -> None:
        self._device = device
        self.starts = starts_of(meshes.counts)
        self.counts = meshes.counts.copy()
        self._rooms = meshes.counts.copy()
        self.end = self._owned = len(meshes.quads)
        self._capacity = self.end + spare
        self.buffer = device.create_buffer("vertices", self._capacity * QUAD_BYTES)
        device.write_buffer(self.buffer, meshes.quads)
        self.faces = faces.view(np.uint8).copy().view(FACE)
        self.revision = 0

    def add_slots(self, count: int) -> None:
        """For more floors, which have no quads yet."""
        self.starts = np.append(self.starts, np.full(count, self.end))
        self.counts, self._rooms = (np.append(each, np.zeros(count, np.intp)) for each in (self.counts, self._rooms))

    def replace(self, slot: int, quads: Quads) -> None:
        """Give one floor new quads."""
        self.revision += 1
        if not len(quads) <= self._rooms[slot] <= 3 * len(quads) + _SLACK_QUADS:
            self._write(slot, quads[:0])
            # Half as much again bounds the number of moves, as holes are added one by one.
            self._move(slot, len(quads) + len(quads) // 2)
        self._write(slot, quads)

    def _move(self, slot: int, room: int) -> None:
        """To the first gap that is large enough, so that a long battle reuses what fallen floors have left."""
        start, had = self.starts.item(slot), self._rooms.item(slot)
        self._rooms[slot] = 0
        self._owned -= had
        start = self.end = start if start + had == self.end else self.end
        # In a chunk with little damage no gap can be large enough, and the search is saved.
        if self.end - self._owned >= room:
            taken = np.flatnonzero(self._rooms)
            starts, ends = np.sort(self.starts[taken]), np.sort(np.append(self.starts[taken] + self._rooms[taken], 0))
            gaps = np.flatnonzero(starts - ends[:-1] >= room)
            start, self.end = int(ends[gaps[0] if len(gaps) else -1]), int(ends[-1])
        self.starts[slot] = start
        self._rooms[slot] = room
        self.end = max(self.end, start + room)
        self._owned += room
        if self.end > len(self.faces):
            spare = np.zeros(self.end + self.end // 4 - len(self.faces), FACE)
            self.faces = np.concatenate([self.faces.view(np.uint8), spare.view(np.uint8)]).view(FACE)
        if self.end > self._capacity:
            self._grow()

    def _write(self, slot: int, quads: Quads) -> None:
        padded = np.zeros((max(len(quads), int(self.counts[slot])), QUAD_BYTES), np.uint8)
        padded[: len(quads)] = quads.view(np.uint8)
        start = int(self.starts[slot])
        self._device.write_buffer(self.buffer, padded, start * QUAD_BYTES)
        self.faces[start + len(quads) : start + len(padded)].view(np.uint8)[:] = 0
        if len(quads):
            self.faces[start : start + len(quads)] = faces_of(quads)
        self.counts[slot] = len(quads)

    def _grow(self) -> None:
        capacity = self.end + self.end // 4
        larger = self._device.create_buffer("vertices", capacity * QUAD_BYTES)
        self._device.copy_buffer(self.buffer, larger, self._capacity * QUAD_BYTES)
        self._device.destroy(self.buffer)
        self.buffer = larger
        self._capacity = capacity
