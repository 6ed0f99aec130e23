"""Keeps the GPU's copy of a city current: chunks are built by jobs, and damaged floors are redone in place."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.sides import FloorMeshes
from glowtown.city.model import CHUNK_CELLS, CityModel
from glowtown.city.rays import Cut
from glowtown.core.arrays import Floats, Ints, split
from glowtown.core.jobs import JobRunner
from glowtown.gpu.device import Device
from glowtown.mesh.quads import join
from glowtown.render.city.chunk_buffer import ChunkBuffer, faces_of
from glowtown.render.city.chunk_jobs import BuiltChunk, ChunkJobs

_RESTYLED_PER_FRAME = 100
_STALE = -1
# Room for a chunk's first few holes, since growing costs a third as much again as a rebuild. Far chunks go without.
_SPARE_QUADS = 1200
_CHUNKS_WITH_SPARE = 256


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
        self.city = city
        self._view_rays = view_rays
        self.chunks: list[Chunk] = []
        self.boxes: Floats = np.empty((0, 2, 3))
        self.layout = 0
        """Rises when `chunks` or `boxes` change."""
        self.retired: list[Chunk] = []
        """Those that have been replaced, for whoever holds more of them to free."""
        self.cut: Cut = {}
        self.furnished: frozenset[int] = frozenset()
        self.kit_built: frozenset[int] = frozenset()
        self._is_furnished, self._is_kit, self._restyled = np.zeros((3, len(city.floors)), bool)
        self._cut_at: Ints = np.full(len(city.floors), -1, np.int16)
        self._drained = drained
        self._changes = len(city.changes)
        self._places: dict[Hashable, tuple[int | None, int]] = {}
        """For each part of the ground: its chunk, and how many strokes the map had then."""
        self._painted: dict[Area, int] = {}
        """By square of the map: the chunk for the buildings that have been painted there."""
        self.looks = city
        """The city as it is drawn, with facades that resemble its kits."""
        self._to_restyle: Ints = np.empty(0, np.intp)
        self.floors_rebuilt = 0
        self._chunk_of: Ints = np.full(len(city.floors), -1, np.int32)
        self._built: Ints = np.zeros(len(city.floors), np.int32)
        self._seen_revision = _STALE
        self._spares_left = _CHUNKS_WITH_SPARE
        self.jobs = ChunkJobs(city, jobs, view_rays, large_chunks)
        if built is None:
            self.jobs.start(drained)
        else:
            self._commit(built)

    def update(self, wait: bool = False) -> None:
        """Upload the chunks that are ready, or all of them with `wait`, and redo the floors that changed."""
        self.follow_changes()
        for results in self.jobs.finished(wait):
            self._commit(results)
        if len(self._to_restyle):
            count = len(self._to_restyle) if wait else _RESTYLED_PER_FRAME
            self._built[self._to_restyle[:count]] = self._seen_revision = _STALE
            self._to_restyle = self._to_restyle[count:]
        self._catch_up()

    def follow_changes(self) -> None:
        """Takes in what has been painted, and the interiors that placed objects have altered."""
        city = self.city
        changes = city.changes[self._changes :]
        self._changes += len(changes)
        if (known := len(self._built)) < len(city.floors):
            self._add_floors(np.arange(known, len(city.floors)))
        for area, kind in changes:
            if kind == "paint":
                self.jobs.repaint(area, self._drained)
            elif kind == "stairs" and (
                floors := [each for each in self.furnished if city.floors.area(each).meets(area)]
            ):
                self._built[floors] = self._seen_revision = _STALE

    def look_inside(self, cut: Cut, furnished: frozenset[int]) -> None:
        """Draw these buildings cut open and these floors furnished, and no others."""
        for building in {building for building, _ in cut.items() ^ self.cut.items()}:
            floors = self.city.floors_of(building)
            # Those below either cut look the same as before.
            lowest = min(each[building] for each in (cut, self.cut) if building in each)
            self._cut_at[floors.start : floors.stop] = cut.get(building, -1)
            self._built[floors.start + lowest : floors.stop] = self._seen_revision = _STALE
        for floor in furnished ^ self.furnished:
            self._is_furnished[floor] = floor in furnished
            self._built[floor] = self._seen_revision = _STALE
        self.cut = cut
        self.furnished = furnished
        self._catch_up()

    def leave_walls_to_kits(self, buildings: frozenset[int]) -> None:
        """Draw these without their walls, and all others with."""
        for building in buildings ^ self.kit_built:
            floors = self.city.floors_of(building)
            self._is_kit[floors.start : floors.stop] = building in buildings
            self._built[floors.start : floors.stop] = self._seen_revision = _STALE
        self.kit_built = buildings
        self._catch_up()

    def restyle(self, looks: CityModel, floors: Ints) -> None:
        """From now on, mesh `looks`: a view of the same city, in which these floors look different."""
        self.looks = looks
        self._to_restyle = np.concatenate([self._to_restyle, floors])
        self._restyled[floors] = True
        self._built[self._is_kit] = self._seen_revision = _STALE

    def _add_floors(self, floors: Ints) -> None:
        city = self.city
        more = 0, len(floors)
        self._is_furnished, self._is_kit, self._restyled = (
            np.pad(each, more) for each in (self._is_furnished, self._is_kit, self._restyled)
        )
        self._cut_at, self._chunk_of, self._built = (
            np.pad(each, more, constant_values=-1) for each in (self._cut_at, self._chunk_of, self._built)
        )
        self.looks = city  # until the kits make a new view
        self._seen_revision = _STALE
        for building in range(city.floors.building.item(floors[0]), len(city.buildings)):
            own = np.array(city.floors_of(building))
            lot = city.buildings.area(building)
            left, back, right, front = lot.grown(2).in_metres(city.level.cell_metres)
            box = np.array([(left, -1, back), (right, city.level.base_of(len(own) + 2), front)])
            if (square := next(lot.squares(CHUNK_CELLS))) not in self._painted:
                self._painted[square] = len(self.chunks)
                nothing = FloorMeshes(join([]), own[:0])
                self.chunks.append(
                    Chunk(ChunkBuffer(self._device, nothing, faces_of(nothing.quads), _SPARE_QUADS), own[:0])
                )
                self.boxes = np.concatenate([self.boxes, [box]])
            self._chunk_of[own] = index = self._painted[square]
            chunk = self.chunks[index]
            chunk.floors = np.append(chunk.floors, own)
            chunk.quads.add_slots(len(own))
            self.boxes[index] = np.minimum(self.boxes[index, 0], box[0]), np.maximum(self.boxes[index, 1], box[1])
        self.layout += 1

    def _catch_up(self) -> None:
        if self._seen_revision != self.city.revision:
            self.follow_changes()
            self._seen_revision = self.city.revision
            stale = np.flatnonzero(self._built != self.city.floors.revision)
            self._rebuild(stale[self._chunk_of[stale] >= 0])

    def _commit(self, results: list[BuiltChunk]) -> None:
        boxes = []
        for built in results:
            index, strokes = self._places.get(built.place, (None, 0))
            if strokes > built.strokes:
                continue
            if index is None and not len(built.meshes.quads) and not len(built.floors):
                self._places |= {built.place: (None, built.strokes)} if built.place else {}
                continue
            floors = built.floors
            unusual = (
                (self._cut_at[floors] >= 0) | self._is_kit[floors] | self._restyled[floors] | self._is_furnished[floors]
            )
            self._built[floors] = np.where(unusual, _STALE, built.revisions)
            has_spare = len(floors) > 0 and self._spares_left > 0
            self._spares_left -= has_spare
            buffer = ChunkBuffer(self._device, built.meshes, built.faces, _SPARE_QUADS * has_spare)
            chunk = Chunk(buffer, floors, cracked=bool(built.meshes.quads["cracks"].any()))
            if index is None:
                index = len(self.chunks)
                self.chunks.append(chunk)
                boxes.append(built.box)
            else:
                self._device.destroy(self.chunks[index].quads.buffer)
                self.retired.append(self.chunks[index])
                self.chunks[index] = chunk
                self.boxes[index] = built.box
            self._chunk_of[floors] = index
            self._places |= {built.place: (index, built.strokes)} if built.place else {}
        self.boxes = np.concatenate([self.boxes, np.reshape(boxes, (-1, 2, 3))])
        self.layout += 1
        self._seen_revision = _STALE

    def _rebuild(self, floors: Ints) -> None:
        if not len(floors):
            return
        self.looks.floors_lost = self.city.floors_lost  # a view shares the city's columns, but not its counters
        meshes = mesh_floors(
            self.looks,
            floors,
            self._view_rays,
            cut=self._cut_at[floors],
            kit=self._is_kit[floors],
            furnished=self._is_furnished[floors],
        )
        for floor, quads in zip(floors.tolist(), split(meshes.quads, meshes.counts.tolist()), strict=True):
            chunk = self.chunks[self._chunk_of[floor]]
            chunk.quads.replace(int(chunk.floors.searchsorted(floor)), quads)
            chunk.cracked |= bool(self.city.floors.revision[floor])
        self._built[floors] = self.city.floors.revision[floors]
        self.floors_rebuilt += len(floors)
