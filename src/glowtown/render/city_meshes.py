"""Keeps the GPU's copy of a city current: chunks are built by jobs, and damaged floors are redone in place."""

from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.bed import mesh_bed
from glowtown.city.geometry.chunks import floors_by_chunk
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import mesh_ground, mesh_surroundings
from glowtown.city.geometry.sides import FloorMeshes
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import Device
from glowtown.mesh.quads import Quads, bounds
from glowtown.render.chunk_buffer import ChunkBuffer

# Enough that NumPy's work outweighs its overhead, and little enough to stay in the cache.
_FLOORS_PER_JOB = 800
_RESTYLED_PER_FRAME = 100
_STALE = -1
_HOLE_MARGIN = 4.0  # a chunk's box must also hold faces that damage will add


@dataclass(eq=False)
class Chunk:
    quads: ChunkBuffer
    floors: Ints
    """In rising order, which is also that of their ranges. Ground chunks have none."""
    cracked: bool = False


@dataclass(frozen=True, eq=False)
class BuiltChunk:
    meshes: FloorMeshes
    floors: Ints
    revisions: Ints
    box: Floats


class CityMeshes:
    def __init__(
        self,
        device: Device,
        city: CityModel,
        jobs: JobRunner,
        view_rays: Floats | None = None,
        drained: bool = False,
        built: list[BuiltChunk] | None = None,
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
        self.floors_rebuilt = self.bytes_resent = 0
        self._chunk_of = np.full(len(city.floors), -1, np.int32)
        self._built = np.zeros(len(city.floors), np.int32)
        self._seen_revision = _STALE
        self._pending: list[Pending[list[BuiltChunk]]] = []
        self._nearest = self._pending.copy()
        if built is not None:
            self._commit(built)
            return
        self._pending += [jobs.submit(self._build_ground(drained))] if city.surface.size else []
        batches = self._batches()
        self._pending += [jobs.submit(build_chunks(city, batch, view_rays)) for batch in batches[:1]]
        self._nearest = self._pending.copy()
        self._pending += [jobs.submit(self._build_bed())] if drained and city.surface.size else []
        self._pending += [jobs.submit(build_chunks(city, batch, view_rays)) for batch in batches[1:]]

    @property
    def has_surroundings(self) -> bool:
        """Whether the ground, and the buildings nearest the start, are in."""
        return not self._nearest

    def update(self, wait: bool = False) -> None:
        """Upload the chunks that are ready, or all of them with `wait`, and redo the floors that changed."""
        for job in [job for job in self._pending if wait or job.done()]:
            self._pending.remove(job)
            self._nearest = [other for other in self._nearest if other is not job]
            self._commit(job.result())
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

    def _batches(self) -> list[list[Ints]]:
        """Chunks, nearest the start first."""
        table, (x, y) = self._city.floors, self._city.start
        chunks = floors_by_chunk(self._city)
        chunks.sort(key=lambda floors: abs(table.x[floors].mean() - x) + abs(table.y[floors].mean() - y))
        batches: list[list[Ints]] = []
        for floors in chunks:
            if not batches or sum(map(len, batches[-1])) >= _FLOORS_PER_JOB:
                batches.append([])
            batches[-1].append(floors)
        return batches

    def _build_ground(self, drained: bool) -> Job[list[BuiltChunk]]:
        chunks = yield from mesh_ground(self._city, self._view_rays, drained)
        return without_floors([*chunks, mesh_surroundings(self._city, drained)])

    def _build_bed(self) -> Job[list[BuiltChunk]]:
        return without_floors((yield from mesh_bed(self._city)))

    def _commit(self, results: list[BuiltChunk]) -> None:
        for built in results:
            self._chunk_of[built.floors] = len(self.chunks)
            unusual = (self._is_cut | self._is_kit | self._restyled)[built.floors]
            self._built[built.floors] = np.where(unusual, _STALE, built.revisions)
            buffer = ChunkBuffer(self._device, built.meshes.quads, built.meshes.counts)
            self.chunks.append(Chunk(buffer, built.floors, cracked=bool(built.meshes.quads["cracks"].any())))
        self.boxes = np.concatenate([self.boxes, np.reshape([built.box for built in results], (-1, 2, 3))])
        self._seen_revision = _STALE

    def _rebuild(self, floors: Ints) -> None:
        if not len(floors):
            return
        meshes = mesh_floors(
            self._current_looks(), floors, self._view_rays, cut=self._is_cut[floors], kit=self._is_kit[floors]
        )
        for floor, quads in zip(floors.tolist(), _split(meshes.quads, meshes.counts.tolist()), strict=True):
            chunk = self.chunks[self._chunk_of[floor]]
            self.bytes_resent += chunk.quads.replace(int(chunk.floors.searchsorted(floor)), quads)
            chunk.cracked |= bool(self._city.floors.revision[floor])
        self._built[floors] = self._city.floors.revision[floors]
        self.floors_rebuilt += len(floors)

    def _current_looks(self) -> CityModel:
        """A view shares the city's columns, but not its counters."""
        self._looks.floors_lost = self._city.floors_lost
        return self._looks


def build_chunks(city: CityModel, chunks: list[Ints], view_rays: Floats | None = None) -> Job[list[BuiltChunk]]:
    # Revisions are read before health, so damage that lands meanwhile leaves the floor stale, not wrong.
    revisions = [city.floors.revision[floors] for floors in chunks]
    meshes = mesh_floors(city, np.concatenate(chunks), view_rays)
    yield 0.9
    counts = np.split(meshes.counts, np.cumsum([len(floors) for floors in chunks])[:-1])
    quads = _split(meshes.quads, [int(part.sum()) for part in counts])
    margin = np.array([[-_HOLE_MARGIN], [_HOLE_MARGIN]])
    return [
        BuiltChunk(FloorMeshes(quads[i], counts[i]), floors, revisions[i], bounds(quads[i]) + margin)
        for i, floors in enumerate(chunks)
    ]


def without_floors(chunks: list[Quads]) -> list[BuiltChunk]:
    none = np.empty(0, np.intp)
    return [BuiltChunk(FloorMeshes(quads, none), none, none, bounds(quads)) for quads in chunks if len(quads)]


def _split(quads: Quads, counts: list[int]) -> list[Quads]:
    ends = np.cumsum(counts).tolist()
    return [quads[end - count : end] for count, end in zip(counts, ends, strict=True)]
