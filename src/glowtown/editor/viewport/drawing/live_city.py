"""Keeps a renderer's city up with the document's. The last one stays on show until the next is whole."""

import time

from glowtown.city.model import CityModel
from glowtown.core.jobs import JobRunner, Pending, drain
from glowtown.editor.viewport.drawing.remeshing import MeshedCity, finish_draft, mesh_level
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.gpu.device import Device, is_software
from glowtown.gpu.scoped import ResourceScope
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.dressing.chunks import DressingChunks
from glowtown.render.renderer import Renderer

_CALM_SECONDS = 0.2
# A software renderer and the jobs share the cores, so frames drawn meanwhile would only delay a city this small.
_SOFTWARE_CELLS_AT_ONCE = 300 * 300


class LiveCity:
    def __init__(self, context: ToolContext, renderer: Renderer, device: Device, jobs: JobRunner) -> None:
        self._context, self._renderer, self._device, self._jobs = context, renderer, device, jobs
        self._resources, self._cells_at_once = ResourceScope(device), _SOFTWARE_CELLS_AT_ONCE * is_software(device)
        self._coming: Pending[MeshedCity] | None = None
        self._shown: MeshedCity | None = None
        self._shown_at = 0.0
        self._dressed: CityModel | None = None
        self._dressing: tuple[CityModel, Pending[DressingChunks]] | None = None

    @property
    def is_current(self) -> bool:
        return self._shown is not None and self._shown.city.level is self._context.document.level()

    @property
    def busy(self) -> bool:
        return not (self._shown and self.is_current and self._dressed is self._shown.city) or self._shown.is_draft

    @property
    def _is_calm(self) -> bool:
        return self.is_current and time.perf_counter() > self._shown_at + _CALM_SECONDS

    def update(self) -> None:
        if not (self.is_current or self._coming):
            level = self._context.document.level()
            job = mesh_level(level, self._shown, self._renderer.quality.per_pixel_lighting)
            if level.paint.size <= self._cells_at_once:
                self._show(drain(job))
            else:
                self._coming = self._jobs.submit(job)
        elif self._shown and self._shown.is_draft and self._is_calm and not self._coming:
            self._coming = self._jobs.submit(finish_draft(self._shown, self._renderer.quality.per_pixel_lighting))
        if (coming := self._coming) and coming.done():
            self._coming = None
            self._show(coming.result())
        self._redress()

    def _show(self, meshed: MeshedCity) -> None:
        before, self._resources = self._resources, ResourceScope(self._device)
        meshes = CityMeshes(self._resources.device, meshed.city, self._jobs, built=meshed.chunks)
        self._renderer.use_city(self._resources.device, meshed.city, meshes, self._context.library.kits())
        before.close()
        self._shown, self._shown_at, self._context.shown_city = meshed, time.perf_counter(), meshed.city

    def _redress(self) -> None:
        """Trees, cars and lamplight wait until the brush rests."""
        dressing = self._renderer.painters.dressing
        if self._dressing and self._dressing[1].done():
            (self._dressed, chunks), self._dressing = self._dressing, None
            dressing.use_city(self._dressed, chunks.result())
        is_due = self._is_calm or self._dressed is None
        if self._shown and self._dressed is not self._shown.city and not self._dressing and is_due:
            self._dressing = self._shown.city, self._jobs.submit(dressing.chunks.redone_for(self._shown.city))
            self._renderer.relight()
