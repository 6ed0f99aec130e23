"""Draws nearby buildings from their wall kits. Far ones, and all until a kit has loaded, keep merged faces."""

from collections.abc import Mapping

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.city.kits import Kit, faced_like, fit_kit, place_kit
from glowtown.city.model import CityModel
from glowtown.core.arrays import Float3, Floats, expand
from glowtown.core.jobs import JobRunner, Pending
from glowtown.mesh.model import Model
from glowtown.render.camera.view import visible_boxes
from glowtown.render.city.meshes import CityMeshes
from glowtown.render.models.batches import ModelBatches, instance_rows
from glowtown.render.models.store import GpuModel, ModelStore
from glowtown.render.passes import Pass

KitAssets = Mapping[int, Mapping[str, Asset]]
"""By building type, and then by piece."""

_NEAR_METRES = 130.0
_SLACK = 0.9  # a building that is already near counts as nearer, so that it doesn't flicker at the limit
_SHADE_BY_STAGE = np.array([(1, 1, 1), (0.84, 0.82, 0.8), (0.68, 0.64, 0.62), (0.5, 0.45, 0.43)])


class KitWalls:
    def __init__(
        self, city: CityModel, assets: KitAssets, meshes: CityMeshes, store: ModelStore, jobs: JobRunner, budget: int
    ) -> None:
        """`budget` is how many triangles all kit walls together may have."""
        self._city = city
        self._assets = assets
        self._meshes = meshes
        self._store = store
        self._jobs = jobs
        self._budget = budget
        self._sources: dict[int, dict[str, Model]] = {}
        self._fitting: dict[int, Pending[Kit]] = {}
        self._kits: dict[int, Kit] = {}
        self._cost = np.zeros(len(city.buildings))
        """Triangles for each building, or 0 if it has no kit."""
        self._placed_for: object = None
        self._placed: list[tuple[GpuModel, Floats, Floats]] = []

    def inherit(self, before: "KitWalls") -> None:
        """Take over the kits that were fitted for the same city before it was repainted."""
        sizes = {(each._city.level.cell_metres, each._city.level.floor_metres) for each in (self, before)}
        if before._assets == self._assets and len(sizes) == 1:
            self._sources = before._sources
            self._fitting = before._fitting
            for kind, kit in before._kits.items():
                self._adopt(kind, kit)

    def update(self, wait: bool = False) -> None:
        if (known := len(self._cost)) < len(self._city.buildings):
            self._cost = np.pad(self._cost, (0, len(self._city.buildings) - known))
            for kind, kit in self._kits.items():
                self._adopt(kind, kit, first_building=known)
        for kind, assets in self._assets.items():
            pieces = {name: asset.imported.model for name, asset in assets.items() if asset.imported}
            settled = all(asset.state != "pending" for asset in assets.values())
            if settled and pieces != self._sources.get(kind) and pieces.keys() & {"horizontal", "vertical"}:
                self._sources[kind] = pieces
                self._fitting[kind] = self._jobs.submit(fit_kit(pieces, self._city.level))
        for kind, fitting in list(self._fitting.items()):
            if wait or fitting.done():
                on_gpu = [self._store.get(model, wait) for model in fitting.result().models.values()]
                if all(on_gpu):
                    self._adopt(kind, self._fitting.pop(kind).result())

    def paint(self, drawing: Pass, batches: ModelBatches, shown: bool) -> None:
        if not self._kits:
            return
        focus = drawing.view.subject or drawing.view.eye
        self._meshes.leave_walls_to_kits(self._near_buildings(focus) if shown else frozenset())
        if (state := (self._meshes.kit_built, self._meshes.cut, self._city.revision)) != self._placed_for:
            self._placed_for, self._placed = state, self._place()
        for model, rows, boxes in self._placed:
            if (seen := visible_boxes(drawing.matrix, boxes)).any():
                batches.add(model, rows[seen])

    def _adopt(self, kind: int, kit: Kit, first_building: int = 0) -> None:
        self._kits[kind] = kit
        self._placed_for = None
        table = self._city.buildings
        its = table.type == kind
        its[:first_building] = False
        triangles = [sum(len(part.triangles) for part in model.parts) for model in kit.models.values()]
        self._cost[its] = 2.0 * (table.width + table.height)[its] * table.floor_count[its] * np.mean(triangles)
        self._meshes.restyle(faced_like(self._city, self._kits), np.flatnonzero(its[self._city.floors.building]))

    def _near_buildings(self, focus: Float3) -> frozenset[int]:
        table = self._city.buildings
        cell = self._city.level.cell_metres
        across = np.maximum(np.abs((table.x + table.width / 2) * cell - focus[0]) - table.width * cell / 2, 0)
        down = np.maximum(np.abs((table.y + table.height / 2) * cell - focus[2]) - table.height * cell / 2, 0)
        distance = np.sqrt(across * across + down * down + focus[1] * focus[1])
        distance[list(self._meshes.kit_built)] *= _SLACK
        near = np.flatnonzero((distance < _NEAR_METRES) & (self._cost > 0))
        near = near[np.argsort(distance[near], kind="stable")]
        # The nearest is always built from its kit, whatever it costs.
        return frozenset(near[np.cumsum(self._cost[near]) - self._cost[near] < self._budget].tolist())

    def _place(self) -> list[tuple[GpuModel, Floats, Floats]]:
        table = self._city.buildings
        placed = []
        near = np.array(sorted(self._meshes.kit_built), np.intp)
        shown = np.minimum(
            [self._meshes.cut.get(building, 1000) + 1 for building in near.tolist()], table.floor_count[near]
        ).astype(np.intp)
        owner, storey = expand(shown)
        floors = table.first_floor[near][owner] + storey
        kinds = table.type[near][owner]
        cell = self._city.level.cell_metres
        extent = np.array([(-cell, 0, -cell), (cell, self._city.level.floor_metres + 1, cell)])
        for kind, kit in self._kits.items():
            for name, pieces in place_kit(self._city, floors[kinds == kind], kit).items():
                if model := self._store.get(kit.models[name]):
                    rows = instance_rows(pieces.poses, _SHADE_BY_STAGE[pieces.stage])
                    placed.append((model, rows, pieces.poses[:, None, :3] + extent))
        return placed
