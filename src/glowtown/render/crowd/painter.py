"""Draws hordes. Agents are culled, sorted and sent once a frame, and all its passes draw from the same buffers."""

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.jobs import JobRunner
from glowtown.gpu.device import BufferId, Device, Draw, GrowingBuffer, upload
from glowtown.render.crowd import zombie
from glowtown.render.crowd.detail import (
    INSTANCE,
    UNTINTED,
    in_view,
    instances_of,
    level_ends,
    nearest_first,
    remoteness,
)
from glowtown.render.crowd.models import CrowdModels
from glowtown.render.crowd.zombie import VERTEX, Figure
from glowtown.render.models.store import ModelStore
from glowtown.render.passes import Pass
from glowtown.render.quality import Quality
from glowtown.world.snapshot import Snapshot

_DEFINES = (), (), ("CARDS",), ("CARDS", "STIFF")
_PUPPET, _SPECK = 2, 3
_MODEL_BUDGETS = 3  # a model can't be thinned out, so it is allowed more
# Room for a figure that has fallen over; and for the shadow or reflection of one just out of sight.
_MARGIN, _SHADOWED_MARGIN = 2.0, 4.5


class _Level:
    def __init__(self, device: Device, figure: Figure, grounded: bool) -> None:
        self.vertices = upload(device, "vertices", figure.vertices)
        self.indices = upload(device, "indices", figure.indices)
        self.triangles = len(figure.indices) if grounded else figure.body_triangles
        self.blends = self.triangles > figure.body_triangles


class CrowdPainter:
    def __init__(self, device: Device, store: ModelStore, jobs: JobRunner, quality: Quality) -> None:
        self._device, self._quality = device, quality
        self.models = CrowdModels(device, store, jobs)
        self._levels: list[_Level] = []
        self._buffers = [GrowingBuffer(device) for _ in _DEFINES]
        self._laid_out_for: tuple[object, ...] = ()
        self._batches: list[tuple[int, BufferId, int]] = []
        """A level, its instances, and how many."""

    def update(self, snapshot: Snapshot, wait: bool) -> None:
        self.models.update(snapshot.crowds, wait)
        self._laid_out_for = ()

    def draws(self, drawing: Pass) -> tuple[list[Draw], list[Draw]]:
        """The solid draws, which blend with the ground and so must follow it, and the see-through ones."""
        if not drawing.snapshot.crowds:
            return [], []
        if self._laid_out_for != (frame := (drawing.snapshot, drawing.view, drawing.pixels)):
            self._laid_out_for = frame
            self._lay_out(drawing)
        solid, see_through = self.models.draws(drawing)
        for index, instances, count in self._batches:
            if drawing.name != "main":
                index = _PUPPET if index < _PUPPET + drawing.is_shadow else _SPECK
            level, defines = self._levels[index], _DEFINES[index]
            state = {"cull_back_faces": not defines, "blend": level.blends}
            pipeline = drawing.pipeline("crowd", VERTEX, INSTANCE, *defines, **state)
            solid.append(Draw(pipeline, level.vertices, 3 * level.triangles, level.indices, instances, count))
        return solid, see_through

    def _lay_out(self, drawing: Pass) -> None:
        if not self._levels:
            figures = zombie.portrait(), zombie.blocky(), zombie.puppet(), zombie.speck()
            self._levels = [_Level(self._device, figure, not self._quality.per_pixel_lighting) for figure in figures]
        rows, distances = self._figures_in_view(drawing)
        triangles = [level.triangles for level in self._levels]
        ends = level_ends(distances, drawing.pixels, triangles, self._quality.crowd_triangles)
        if ends[_PUPPET]:  # specks hide too little of each other for their order to matter
            rows = rows.take(nearest_first(remoteness(rows, distances, drawing.view)), axis=0)
        self._batches = [
            (index, self._buffers[index].write(rows[start:end]), end - start)
            for index, (start, end) in enumerate(zip([0, *ends], ends, strict=False))
            if end > start
        ]

    def _figures_in_view(self, drawing: Pass) -> tuple[Floats, Floats]:
        """The instances and distances of all who aren't drawn as a model."""
        crowds, rows, distances = drawing.snapshot.crowds, [], []
        dressed = sum(crowd.model is not None for crowd in crowds)
        self.models.clear()
        for crowd in crowds:
            agents, away = in_view(
                crowd, drawing.view, _SHADOWED_MARGIN if self._quality.per_pixel_lighting else _MARGIN
            )
            tint = UNTINTED
            if model := self.models.model_of(crowd):
                budget = _MODEL_BUDGETS * self._quality.crowd_triangles // dressed
                rest = self.models.add(model, crowd, agents, away, drawing, budget)
                agents, away, tint = agents[rest], away[rest], model.fit.colour
            rows.append(instances_of(crowd, agents, tint))
            distances.append(away)
        return (rows[0], distances[0]) if len(rows) == 1 else (np.concatenate(rows), np.concatenate(distances))
