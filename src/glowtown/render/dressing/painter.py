"""Draws the city's dressing: one instanced draw for each shape, kept from frame to frame while it holds good."""

from collections import defaultdict

import numpy as np

from glowtown.city.dressing.shapes import shape_of
from glowtown.city.dressing.shapes.modelling import DETAILS, Shape
from glowtown.city.dressing.things import Kind, are_held_up
from glowtown.city.model import CityModel
from glowtown.city.tables import FloorState
from glowtown.core.arrays import Bools, Floats, Ints, differs_from_previous, runs
from glowtown.core.jobs import Job, JobRunner, Pending
from glowtown.gpu.device import BufferId, Device, Draw, Layout, PipelineId, upload
from glowtown.render.camera.frustum import Frustum, Kept
from glowtown.render.dressing.chunks import DressingChunks
from glowtown.render.dressing.selection import Survey, coarser, take_survey
from glowtown.render.instances import InstanceBuffer
from glowtown.render.passes import Pass

_VERTEX: Layout = (("float", 3), ("byte", 4), ("ubyte", 4))
_INSTANCE: Layout = (("float", 4), ("float", 3), ("float", 2), ("float", 3))
_LAMPS_ALONE_TRIANGLES = 2500


class DressingPainter:
    def __init__(self, device: Device, city: CityModel, jobs: JobRunner, budget: int) -> None:
        """`budget` is how many triangles a pass may spend. With none, there are only lamps, and only at night."""
        self._device, self._city, self._jobs, self._budget = device, city, jobs, budget
        self.chunks = DressingChunks(city, jobs)
        self._modelling: Pending[list[Shape]] | None = None
        self._meshes: list[tuple[BufferId, BufferId]] = []
        self._triangles: Ints = np.empty(0, np.intp)
        self._buffers: dict[tuple[str, int], InstanceBuffer] = defaultdict(lambda: InstanceBuffer(device))
        self._wait = False
        self._survey: Survey | None = None
        self._surveyed_for: tuple[Frustum, float] | None = None
        self._shown: Bools = np.empty(0, bool)
        self._shown_for: object = None
        self._draws = Kept[list[Draw]]()

    def use_city(self, city: CityModel, chunks: DressingChunks) -> None:
        self._city, self.chunks, self._surveyed_for = city, chunks, None

    def update(self, wait: bool) -> None:
        """With `wait`, the next picture lacks nothing, wherever it is taken from."""
        self._wait = wait
        if self.chunks.take_in(wait):
            self._surveyed_for = None

    def draws(self, drawing: Pass, cut: frozenset[int]) -> list[Draw]:
        """Buildings that are `cut` away lose theirs."""
        if not ((self._budget or "NIGHT" in drawing.defines) and self._city.surface.size and self._has_shapes()):
            return []
        survey = self._current_survey(drawing)
        if not len(survey.things):
            return []
        self._follow_damage(survey, cut)
        pipeline = drawing.pipeline("dressing", _VERTEX, _INSTANCE)
        inputs = drawing.frustum, pipeline
        draws = self._draws.get(drawing.name, inputs, lambda: self._standing(survey, drawing, pipeline))
        if not drawing.snapshot.falls:
            return draws
        return draws + self._batch(f"{drawing.name} falling", pipeline, *self._falling(survey, drawing))

    def _standing(self, survey: Survey, drawing: Pass, pipeline: PipelineId) -> list[Draw]:
        seen = np.flatnonzero(self._shown & survey.seen_in(drawing.frustum))
        shapes = coarser(survey.shapes[seen]) if drawing.name.startswith("mirror") else survey.shapes[seen]
        return self._batch(drawing.name, pipeline, shapes, survey.rows[seen])

    def _has_shapes(self) -> bool:
        if not self._meshes:
            self._modelling = self._modelling or self._jobs.submit(_model_all())
            if self._wait or self._modelling.done():
                shapes, device = self._modelling.result(), self._device
                self._triangles = np.array([len(shape.triangles) for shape in shapes])
                self._meshes = [
                    (
                        upload(device, "vertices", shape.vertices.view(np.uint8)),
                        upload(device, "indices", shape.triangles),
                    )
                    for shape in shapes
                ]
        return bool(self._meshes)

    def _current_survey(self, drawing: Pass) -> Survey:
        wanted = drawing.camera_frustum, drawing.pixels
        if not self._survey or self._surveyed_for != wanted:
            budget, only = (self._budget, None) if self._budget else (_LAMPS_ALONE_TRIANGLES, Kind.LAMP)
            self._survey = take_survey(self.chunks, drawing, self._triangles, budget, only, self._wait)
            self._surveyed_for, self._shown_for, self._draws = wanted, None, Kept()
        return self._survey

    def _follow_damage(self, survey: Survey, cut: frozenset[int]) -> None:
        city = self._city
        if self._shown_for != (city.revision, cut):
            self._shown_for, shown = (city.revision, cut), survey.things["floor"] < 0
            carried = survey.things[["floor", "wall"]][~shown]
            shown[~shown] = are_held_up(city, carried) & ~np.isin(city.floors.building[carried["floor"]], list(cut))
            if not np.array_equal(shown, self._shown):
                self._shown, self._draws = shown, Kept()

    def _falling(self, survey: Survey, drawing: Pass) -> tuple[Ints, Floats]:
        """Things ride down with their floors, until they sink into what those stood on."""
        seconds, falls = drawing.snapshot.seconds, sorted(drawing.snapshot.falls, key=lambda fall: fall.floor)
        riders = np.flatnonzero(~self._shown)
        riders = riders[are_held_up(self._city, survey.things[riders], FloorState.FALLING)]
        motions = np.array(
            [
                (f.floor, f.count, *f.base, f.drop_at(seconds), *np.multiply(f.lean, f.share_at(seconds) ** 1.5))
                for f in falls
            ]
        )
        floor, rows = survey.things["floor"][riders], survey.rows[riders]
        motion = motions[motions[:, 0].searchsorted(floor, "right") - 1]
        above, base, drop, lean = floor - motion[:, 0], motion[:, 2:5], motion[:, 5], motion[:, 6:]
        arm = rows[:, :3] - base
        rows[:, 0:3:2] += lean * arm[:, 1:2]
        rows[:, 1] -= (lean * arm[:, ::2]).sum(axis=1) + drop
        riding = (above >= 0) & (above < motion[:, 1]) & (rows[:, 1] > base[:, 1])
        return survey.shapes[riders[riding]], rows[riding]

    def _batch(self, name: str, pipeline: PipelineId, shapes: Ints, rows: Floats) -> list[Draw]:
        draws = []
        first, last = runs(differs_from_previous(shapes))
        for shape, start, stop in zip(shapes[first].tolist(), first.tolist(), (last + 1).tolist(), strict=True):
            (vertices, indices), instances = self._meshes[shape], self._buffers[name, shape].set(rows[start:stop])
            draws.append(Draw(pipeline, vertices, 3 * int(self._triangles[shape]), indices, instances, stop - start))
        return draws


def _model_all() -> Job[list[Shape]]:
    shapes = []
    for kind in Kind:
        shapes += [shape_of(kind, detail) for detail in DETAILS]
        yield kind / len(Kind)
    return shapes
