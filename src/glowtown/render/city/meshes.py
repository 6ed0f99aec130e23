"""Keeps the GPU's copy of a city current: chunks are built by jobs, and damaged floors are redone in place."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glowtown.city.geometry.bed import mesh_bed
from glowtown.city.geometry.chunks import CHUNK_CELLS, Cell, floors_by_chunk
from glowtown.city.geometry.floors import FloorMeshes, mesh_floors
from glowtown.city.geometry.ground import mesh_region, mesh_surroundings
from glowtown.city.model import CityModel
from glowtown.core.arrays import Bools, Float3, Floats, Ints, split, starts_of
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import Device
from glowtown.mesh.quads import QUAD_BYTES, VERTEX, Quads
from glowtown.render.camera.cameras import roofline
from glowtown.render.camera.view import visible_boxes

FACE = np.dtype(
    [("low", np.float32, 3), ("high", np.float32, 3), ("facing", np.int8, 4), ("tile", np.uint8)], align=True
)
"""All that is remembered of a quad: its box, its normal and whether it is outdoors, and its texture."""

_SLACK_QUADS = 64
"""A range is never given up to save so few."""

FLOORS_UNASKED = 50_000
"""How many are meshed whether or not anyone looks: all of a built-up map of 1024 x 1024 cells."""
# Enough that NumPy's work outweighs its overhead, and little enough to stay in the cache.
_FLOORS_PER_JOB = 800
_REGION_CELLS = 1024
_LARGE_BUILDING_CELLS = 128
_LARGE_GROUND_CELLS = 256  # more buildings than that would overfill a job
_JOBS_ON_SIGHT = 4  # at once, so that a glance across the map doesn't hold up what comes into view next
_SIGHT_MARGIN = 200.0  # so that a chunk is there before a walker sees it
_HOLE_MARGIN = 4.0  # a chunk's box must also hold faces that damage will add

_RESTYLED_PER_FRAME = 100
_STALE = -1
# Room for a chunk's first few holes, since growing costs a third as much again as a rebuild. Far chunks go without.
_SPARE_QUADS = 1200
_CHUNKS_WITH_SPARE = 256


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
        self.faces[start : start + len(padded)] = faces_of(padded.view(VERTEX))
        self.counts[slot] = len(quads)

    def _grow(self) -> None:
        capacity = self.end + self.end // 4
        larger = self._device.create_buffer("vertices", capacity * QUAD_BYTES)
        self._device.copy_buffer(self.buffer, larger, self._capacity * QUAD_BYTES)
        self._device.destroy(self.buffer)
        self.buffer = larger
        self._capacity = capacity


@dataclass(frozen=True, eq=False)
class BuiltChunk:
    meshes: FloorMeshes
    floors: Ints
    revisions: Ints
    faces: Quads
    box: Floats


class ChunkJobs:
    """Which chunks are meshed, and when: those nearest the start first, and on a huge map the rest on sight."""

    def __init__(self, city: CityModel, jobs: JobRunner, view_rays: Floats | None, large: bool = False) -> None:
        """`large` chunks suit a graphics card, to which a draw costs more than a few thousand quads out of view."""
        self._city = city
        self._jobs = jobs
        self._view_rays = view_rays
        self._building_cells = _LARGE_BUILDING_CELLS if large else CHUNK_CELLS
        self._ground_cells = _LARGE_GROUND_CELLS if large else CHUNK_CELLS
        self._pending: list[Pending[list[BuiltChunk]]] = []
        self._nearest = self._pending.copy()
        self._unseen: list[Ints] = []
        self._unseen_boxes: Floats = np.empty((0, 2, 3))

    def start(self, drained: bool) -> None:
        city = self._city
        if not city.surface.size:
            return
        near, far = _regions(city)
        self._pending += [self._jobs.submit(self._build_ground(corner, drained)) for corner in near]
        chunks = _nearest_first(city, floors_by_chunk(city, self._building_cells))
        count = int(starts_of(np.array([*map(len, chunks)], np.intp)).searchsorted(FLOORS_UNASKED))
        self._unseen = chunks[count:]
        self._unseen_boxes = _boxes_round(city, chunks[count:])
        batches = _batches(chunks[:count])
        self._submit(batches[:1])
        self._pending.append(self._jobs.submit(self._build_surroundings(drained)))
        self._nearest = self._pending.copy()
        self._pending += [self._jobs.submit(self._build_bed())] if drained else []
        self._submit(batches[1:])
        self._pending += [self._jobs.submit(self._build_ground(corner, drained)) for corner in far]

    @property
    def has_surroundings(self) -> bool:
        """Whether the ground and the buildings nearest the start are in."""
        return not self._nearest

    def look(self, eye: Float3, matrix: Floats) -> None:
        """Start on the nearest chunks that have come into view, or nearly."""
        if not self._unseen or (free := _JOBS_ON_SIGHT - len(self._pending)) <= 0:
            return
        seen = np.flatnonzero(visible_boxes(matrix, self._unseen_boxes))
        if len(seen):
            seen = seen[np.argsort(np.abs(self._unseen_boxes[seen].mean(axis=1) - eye).sum(axis=1), kind="stable")]
            batches = _batches([self._unseen[index] for index in seen.tolist()])[:free]
            started = seen[: sum(map(len, batches))]
            self._submit(batches)
            self._unseen_boxes = np.delete(self._unseen_boxes, started, axis=0)
            for index in sorted(started.tolist(), reverse=True):
                del self._unseen[index]

    def finished(self, wait: bool) -> Iterator[list[BuiltChunk]]:
        """With `wait`, every chunk, seen or not. None is held once it has been handed over."""
        if wait and self._unseen:
            self._submit(_batches(self._unseen))
            self._unseen = []
            self._unseen_boxes = self._unseen_boxes[:0]
        ready = [job for job in reversed(self._pending) if wait or job.done()]
        while ready:
            self._pending.remove(job := ready.pop())
            self._nearest = [other for other in self._nearest if other is not job]
            yield job.result()

    def _submit(self, batches: list[list[Ints]]) -> None:
        self._pending += [self._jobs.submit(build_chunks(self._city, batch, self._view_rays)) for batch in batches]

    def _build_ground(self, corner: Cell, drained: bool) -> Job[list[BuiltChunk]]:
        meshing = mesh_region(self._city, corner, _REGION_CELLS, self._view_rays, drained, self._ground_cells)
        return without_floors((yield from meshing))

    def _build_surroundings(self, drained: bool) -> Job[list[BuiltChunk]]:
        yield 0
        return without_floors([mesh_surroundings(self._city, drained)])

    def _build_bed(self) -> Job[list[BuiltChunk]]:
        return without_floors((yield from mesh_bed(self._city, self._ground_cells)))


def build_chunks(city: CityModel, chunks: list[Ints], view_rays: Floats | None = None) -> Job[list[BuiltChunk]]:
    # Revisions are read before health, so damage that lands meanwhile leaves the floor stale, not wrong.
    revisions = [city.floors.revision[floors] for floors in chunks]
    meshes = mesh_floors(city, np.concatenate(chunks), view_rays)
    yield 0.9
    counts = split(meshes.counts, [*map(len, chunks)])
    sizes = [int(part.sum()) for part in counts]
    all_faces = split(faces_of(meshes.quads), sizes)
    parts = zip(split(meshes.quads, sizes), counts, chunks, revisions, all_faces, strict=True)
    return [
        BuiltChunk(FloorMeshes(quads, each), floors, was, faces, _box(faces, _HOLE_MARGIN))
        for quads, each, floors, was, faces in parts
    ]


def without_floors(chunks: list[Quads]) -> list[BuiltChunk]:
    none = np.empty(0, np.intp)
    parts = [(quads, faces_of(quads)) for quads in chunks if len(quads)]
    return [BuiltChunk(FloorMeshes(quads, none), none, none, faces, _box(faces, 0)) for quads, faces in parts]


def _box(faces: Quads, margin: float) -> Floats:
    low, high = faces["low"].T.copy().min(axis=1), faces["high"].T.copy().max(axis=1)
    return np.array([low.astype(float) - margin, high.astype(float) + margin])


def _regions(city: CityModel) -> tuple[list[Cell], list[Cell]]:
    """The corners of the squares in which the ground is meshed: those round the start, and the rest, nearest first."""

    def metres_away(corner: Cell) -> float:
        gaps = (max(low - at, at - low - _REGION_CELLS, 0) for low, at in zip(corner, city.start, strict=True))
        return max(gaps) * city.level.cell_metres

    down, across = (range(0, cells, _REGION_CELLS) for cells in city.surface.shape)
    corners = sorted(((x, y) for y in down for x in across), key=metres_away)
    near = sum(metres_away(corner) <= _SIGHT_MARGIN for corner in corners)
    return corners[:near], corners[near:]


def _nearest_first(city: CityModel, chunks: list[Ints]) -> list[Ints]:
    sizes = np.array([*map(len, chunks)], np.intp)
    floors = np.concatenate([np.empty(0, np.intp), *chunks])
    distance = np.zeros(len(chunks))
    for column, start in zip((city.floors.x, city.floors.y), city.start, strict=True):
        distance += np.abs(np.add.reduceat(column[floors].astype(float), starts_of(sizes)) / sizes - start)
    return [chunks[index] for index in np.argsort(distance, kind="stable").tolist()]


def _boxes_round(city: CityModel, chunks: list[Ints]) -> Floats:
    boxes = np.zeros((len(chunks), 2, 3))
    table = city.floors
    floors = np.concatenate([np.empty(0, np.intp), *chunks])
    starts = starts_of(np.array([*map(len, chunks)], np.intp))
    for axis, first, size in ((0, table.x[floors], table.width[floors]), (2, table.y[floors], table.height[floors])):
        boxes[:, 0, axis] = np.minimum.reduceat(first, starts) * city.level.cell_metres - _SIGHT_MARGIN
        boxes[:, 1, axis] = np.maximum.reduceat(first + size, starts) * city.level.cell_metres + _SIGHT_MARGIN
    boxes[:, 1, 1] = roofline(city)
    return boxes


def _batches(chunks: list[Ints]) -> list[list[Ints]]:
    batches: list[list[Ints]] = []
    for floors in chunks:
        if not batches or sum(map(len, batches[-1])) >= _FLOORS_PER_JOB:
            batches.append([])
        batches[-1].append(floors)
    return batches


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
        self._device = device
        self._city = city
        self._view_rays = view_rays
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
        self._looks = looks
        self._to_restyle = np.concatenate([self._to_restyle, floors])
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
