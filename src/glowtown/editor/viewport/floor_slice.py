"""The floor slice: which buildings are cut open at a storey, and which objects are hidden above it."""

from dataclasses import dataclass, field, replace

import numpy as np

from glowtown.city.model import CityModel
from glowtown.city.rays import Cut
from glowtown.city.roofs import HIGHEST_RISE_METRES
from glowtown.core.arrays import Bools, Floats, Ints, float3
from glowtown.editor.viewport.camera import UP, Ray
from glowtown.editor.viewport.preview_scene import PreviewScene
from glowtown.render.camera.view import View
from glowtown.render.city.cutaway import buildings_in_the_way
from glowtown.world.snapshot import Snapshot

_MOST_OPEN = 24
"""Rooms are made only for the buildings nearest the middle of the view."""
_UNDER_THE_CEILING_METRES = 0.3  # a flat roof's deck lies a little below the top of its storey


@dataclass(frozen=True, eq=False)
class FloorSlice:
    cut: Cut = field(default_factory=dict)
    rooms: frozenset[int] = frozenset()
    """The floors that are drawn with their rooms."""
    hidden: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Rows of the preview scene."""

    def shows(self, rows: Ints) -> Bools:
        return ~np.isin(rows, self.hidden) if len(self.hidden) else np.ones(len(rows), bool)

    def of(self, snapshot: Snapshot) -> Snapshot:
        """Without what is hidden."""
        if not len(self.hidden):
            return snapshot
        shown = [(group, np.flatnonzero(self.shows(group.rows))) for group in snapshot.entities]
        groups = tuple(
            group if len(rows) == len(group.rows) else group.part(rows) for group, rows in shown if len(rows)
        )
        light_rows = np.array(snapshot.light_rows, np.intp)
        lit = self.shows(light_rows)
        return replace(snapshot, entities=groups, lights=snapshot.lights[lit], light_rows=(*light_rows[lit].tolist(),))


def slice_at(city: CityModel, scene: PreviewScene, view: View, storey: int, chosen: Ints) -> FloorSlice:
    """The `chosen` rows stay in sight, so that nothing vanishes while it is dragged upward."""
    base = city.level.base_of(storey)
    middle = Ray(np.array(view.eye), view.axes[2]).meet((0, base, 0), UP)
    focus = np.array([view.eye[0], base, view.eye[2]]) if middle is None else middle
    nearest = _nearest_buildings(city, focus, storey)
    cut = dict.fromkeys(nearest, storey)
    if middle is not None and nearest:
        cut |= buildings_in_the_way(city, replace(view, subject=float3(focus)), {})
    rooms = {city.floors_of(building)[storey] for building in nearest}
    return FloorSlice(cut, frozenset(rooms), np.setdiff1d(rows_above(city, scene, storey), chosen))


def rows_above(city: CityModel, scene: PreviewScene, storey: int) -> Ints:
    rows = np.flatnonzero(scene.owners >= 0)
    corners = scene.corners(rows).reshape(-1, 8, 3)
    ceilings = np.full(len(rows), city.level.base_of(storey + 1) - _UNDER_THE_CEILING_METRES)
    if len(city.buildings):
        # A pitched roof just below the slice may rise through it, and what rests on that belongs with it.
        x, y = (corners.mean(axis=1)[:, ::2] // city.level.cell_metres).astype(np.intp).T
        building = city.building_at[y.clip(0, len(city.surface) - 1), x.clip(0, city.surface.shape[1] - 1)]
        is_over_roof = (building >= 0) & (city.buildings.floor_count[building] == storey)
        ceilings[is_over_roof] = ceilings[is_over_roof].clip(city.level.base_of(storey) + HIGHEST_RISE_METRES + 0.1)
    return np.asarray(rows[corners[..., 1].min(axis=1) >= ceilings])


def _nearest_buildings(city: CityModel, point: Floats, storey: int) -> list[int]:
    """Of those that have the storey."""
    table = city.buildings
    tall = np.flatnonzero(table.floor_count > storey)
    x, y = point[::2] / city.level.cell_metres
    across = np.maximum(np.maximum(table.x[tall] - x, x - table.x[tall] - table.width[tall]), 0)
    down = np.maximum(np.maximum(table.y[tall] - y, y - table.y[tall] - table.height[tall]), 0)
    nearest: list[int] = tall[np.argsort(np.hypot(across, down), kind="stable")[:_MOST_OPEN]].tolist()
    return nearest
