"""Keeps the GPU's copy of a city current: chunks are built by jobs, and damaged floors are redone in place."""

from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Floats, Ints, split
from glowtown.core.jobs import JobRunner
from glowtown.gpu.device import Device
from glowtown.render.city.chunk_buffer import ChunkBuffer
from glowtown.render.city.chunk_jobs import BuiltChunk, ChunkJobs

_RESTYLED_PER_FRAME = 100
_STALE = -1
# Room for a chunk's first few holes, since growing costs a third as much again as a rebuild. Far chunks go without.
_SPARE_QUADS, _CHUNKS_WITH_SPARE = 1200, 256


@dataclass(eq=False)
class Chunk:
    quads: ChunkBuffer
    floors: Ints
    """In rising order, which is also that of their ranges. Ground chunks have none."""
    cracked: bool = False


class CityMeshes:
    def __init__(
        self,
        device: Device,
        city: CityModel,
        jobs: JobRunner,
        view_rays: Floats | None = None,
        drained: bool = False,
        built: list[BuiltChunk] | None = None,
        large_chunks: bool = False,
    ) -> None:
        """With `view_rays`, faces that such a camera can never see are left out. `drained` rivers show their beds.

        If it is `built` already, no job is started.
        """
        self._device, self._city, self._view_rays = device, city, view_rays
        self.chunks: list[Chunk] = []
        self.boxes: Floats = np.empty((0, 2, 3))
        self.cut: frozenset[int] = frozenset()
        self.kit_built: frozenset[int] = frozenset()
        self._is_cut, self._is_kit, self._restyled = np.zeros((3, len(city.floors)), bool)
        self._looks = city
        self._to_restyle: Ints = np.empty(0, np.intp)
        self.floors_rebuilt = 0
        self._chunk_of = np.full(len(city.floors), -1, np.int32)
        self._built = np.zeros(len(city.floors), np.int32)
        self._seen_revision = _STALE
        self._spares_left = _CHUNKS_WITH_SPARE
        self.jobs = ChunkJobs(city, jobs, view_rays, large_chunks)
        if built is None:
            self.jobs.start(drained)
        else:
            self._commit(built)

    @property
    def has_surroundings(self) -> bool:
        """Whether the ground and the buildings nearest the start are in."""
        return self.jobs.has_surroundings

    def update(self, wait: bool = False) -> None:
        """Upload the chunks that are ready, or all of them with `wait`, and redo the floors that changed."""
        for results in self.jobs.finished(wait):
            self._commit(results)
        if len(self._to_restyle):
            count = len(self._to_restyle) if wait else _RESTYLED_PER_FRAME
            self._built[self._to_restyle[:count]] = self._seen_revision = _STALE
            self._to_restyle = self._to_restyle[count:]
        self._catch_up()

    def cut_away(self, buildings: frozenset[int]) -> None:
        """Draw these as an open ground floor, and all others whole."""
        self._mark(self._is_cut, buildings, self.cut)
        self.cut = buildings

    def leave_walls_to_kits(self, buildings: frozenset[int]) -> None:
        """Draw these without their walls, and all others with."""
        self._mark(self._is_kit, buildings, self.kit_built)
        self.kit_built = buildings

    def restyle(self, looks: CityModel, floors: Ints) -> None:
        """From now on, mesh `looks`: a view of the same city, in which these floors look different."""
        self._looks, self._to_restyle = looks, np.concatenate([self._to_restyle, floors])
        self._restyled[floors] = True
        self._built[self._is_kit] = self._seen_revision = _STALE

    def _mark(self, flags: Bools, buildings: frozenset[int], before: frozenset[int]) -> None:
        table = self._city.buildings
        for building in buildings ^ before:
            floors = np.s_[table.first_floor[building] : table.first_floor[building] + table.floor_count[building]]
            flags[floors] = building in buildings
            self._built[floors] = self._seen_revision = _STALE
        self._catch_up()

    def _catch_up(self) -> None:
        if self._seen_revision != self._city.revision:
            self._seen_revision = self._city.revision
            stale = np.flatnonzero(self._built != self._city.floors.revision)
            self._rebuild(stale[self._chunk_of[stale] >= 0])

    def _commit(self, results: list[BuiltChunk]) -> None:
        for built in results:
            self._chunk_of[built.floors] = len(self.chunks)
            unusual = self._is_cut[built.floors] | self._is_kit[built.floors] | self._restyled[built.floors]
            self._built[built.floors] = np.where(unusual, _STALE, built.revisions)
            has_spare = len(built.floors) > 0 and self._spares_left > 0
            self._spares_left -= has_spare
            buffer = ChunkBuffer(self._device, built.meshes, built.faces, _SPARE_QUADS * has_spare)
            self.chunks.append(Chunk(buffer, built.floors, cracked=bool(built.meshes.quads["cracks"].any())))
        self.boxes = np.concatenate([self.boxes, np.reshape([built.box for built in results], (-1, 2, 3))])
        self._seen_revision = _STALE

    def _rebuild(self, floors: Ints) -> None:
        if not len(floors):
            return
        self._looks.floors_lost = self._city.floors_lost  # a view shares the city's columns, but not its counters
        meshes = mesh_floors(self._looks, floors, self._view_rays, cut=self._is_cut[floors], kit=self._is_kit[floors])
        for floor, quads in zip(floors.tolist(), split(meshes.quads, meshes.counts.tolist()), strict=True):
            chunk = self.chunks[self._chunk_of[floor]]
            chunk.quads.replace(int(chunk.floors.searchsorted(floor)), quads)
            chunk.cracked |= bool(self._city.floors.revision[floor])
        self._built[floors] = self._city.floors.revision[floors]
        self.floors_rebuilt += len(floors)
