"""Finds the entities near a point or a ray. It takes in what has changed only when it is asked."""

import math
import weakref
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, cast

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.assets.requests import Imported
from glowtown.core.arrays import Float3, Floats, Ints
from glowtown.mesh.pose import bounds_of
from glowtown.sim.intersections import Box
from glowtown.sim.loose_grid import LooseGrid
from glowtown.world.entities import Entities
from glowtown.world.moved_rows import MovedRows

_PLACEHOLDER = np.array([(-0.5, 0, -0.5), (0.5, 1, 0.5)])
_FEW = 48
"""Up to so many rows are quicker one by one than in NumPy."""


class _Bounds(NamedTuple):
    box: Box
    radius: float
    """Of a ball round the box, centred on the model's origin."""
    contents: Imported | None
    error: str | None
    """The model's, when it was measured. It may be reloaded or remade, or fail, or be tried again."""

    def is_stale(self, asset: Asset) -> bool:
        return asset.imported is not self.contents or asset.error is not self.error


class EntityIndex:
    """Each entity is a ball round its model. Only a ray measures models, since it may have to wait for them."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._grid = LooseGrid()
        self._moved: MovedRows | None = None
        """A game that makes no query pays for no watching."""
        self._revision = 0
        self._bounds = weakref.WeakKeyDictionary[Asset, _Bounds]()
        self._unmeasured = set[int]()
        self._model_radii: Floats = np.zeros(0)
        """By row, and 0 for one that isn't drawn."""
        self._radii: Floats = np.zeros(0)
        """The same, at each one's scale."""

    def near(self, centre: Float3, radius: float, among: Collection[int] | None = None) -> list[int]:
        """The rows whose positions are within the radius: the nearest first, and of those the oldest."""
        entities = self._entities
        if among is not None and len(among) <= _FEW:
            found = [*among]
        else:
            self._catch_up()
            found = self._grid.near(centre[0], centre[2], radius)
            found = found if among is None else [row for row in found if row in among]
        if not found:
            return []
        rows = np.fromiter(found, np.intp, len(found))
        squares = entities.poses.take(rows, axis=0)[:, :3] - centre
        squares *= squares
        squared = squares[:, 0] + squares[:, 1] + squares[:, 2]
        within = (squared <= radius * radius).nonzero()[0]
        rows = rows.take(within)
        nearest: list[int] = rows.take(np.lexsort((entities.ids.take(rows), squared.take(within)))).tolist()
        return nearest

    def along(self, origin: Float3, direction: Float3, reach: float, meet: Callable[[int], float]) -> None:
        """Calls `meet` with the row of each that is drawn, and whose ball a ray meets. That returns the reach left."""
        self._catch_up()
        self._measure()
        for level in self._grid.levels.values():
            for rows, clear_metres in level.along(origin, direction, reach):
                for distance, row in self._met(rows, origin, direction):
                    if distance > reach:
                        break
                    reach = meet(row)
                if clear_metres > reach:
                    break

    def box_of(self, asset: Asset) -> Box:
        """For the model of a row that `along` has given."""
        return self._bounds[asset].box

    def _met(self, rows: list[int], origin: Float3, direction: Float3) -> list[tuple[float, int]]:
        """In order: the least distance at which the ray may meet each, and its row. For so few, NumPy is slower."""
        poses: Any = self._entities.poses.data
        radii: Any = self._radii.data
        start_x, start_y, start_z = origin
        dx, dy, dz = direction
        met = []
        for row in rows:
            x, y, z = poses[row, 0] - start_x, poses[row, 1] - start_y, poses[row, 2] - start_z
            along = x * dx + y * dy + z * dz
            radius = radii[row]
            if radius and x * x + y * y + z * z - along * along <= radius * radius and along > -radius:
                met.append((along - radius, row))
        return sorted(met)

    def _catch_up(self) -> None:
        entities = self._entities
        if self._moved is None:
            self._moved = entities.watch_moves()
            rows: Ints = entities.ids.nonzero()[0]
        elif self._moved:
            rows = self._moved.take()
        else:
            return
        if added := len(entities.ids) - len(self._radii):
            self._grid.grow(added)
            self._radii = np.pad(self._radii, (0, added))
            self._model_radii = np.pad(self._model_radii, (0, added))
        if self._revision != entities.revision:
            rows = self._take_edits(rows)
        self._place(rows)

    def _take_edits(self, rows: Ints) -> Ints:
        """Those that have come or gone, or may look different. Returns the rows that are in use."""
        entities = self._entities
        for row in rows[entities.revisions.take(rows) > self._revision].tolist():
            if entities.ids.item(row):
                self._unmeasured.add(row)
            else:
                self._grid.remove(row)
                self._unmeasured.discard(row)
        self._revision = entities.revision
        return rows.compress(entities.ids.take(rows))

    def _place(self, rows: Ints) -> None:
        if len(rows) > _FEW:
            poses = self._entities.poses.take(rows, axis=0).T
            self._radii[rows] = radii = self._model_radii.take(rows) * np.abs(poses[7:], order="C").max(axis=0)
            self._grid.place_all(rows, poses[:3], radii)
            return
        for row in rows.tolist():
            x, y, z, _, _, _, _, wide, tall, deep = self._entities.poses[row].tolist()
            self._radii[row] = radius = self._model_radii.item(row) * max(abs(wide), abs(tall), abs(deep))
            self._grid.place(row, x, y, z, radius)

    def _measure(self) -> None:
        """Brings the radius of each one's model up to date."""
        entities = self._entities
        if stale := [asset for asset, bounds in self._bounds.items() if bounds.is_stale(asset)]:
            for asset in stale:
                del self._bounds[asset]
            for group in entities.groups():
                if group.model in stale:
                    self._model_radii[group.rows] = self._radius_of(group.model)
                    self._place(group.rows)
        if self._unmeasured:
            rows = np.fromiter(self._unmeasured, np.intp, len(self._unmeasured))
            for row in rows.tolist():
                model = entities.visuals.model_of(row)
                is_drawn = model is not None and entities.get(row, "look").visible
                self._model_radii[row] = self._radius_of(model) if is_drawn else 0
            self._unmeasured.clear()
            self._place(rows)

    def _radius_of(self, model: object) -> float:
        asset = cast(Asset, model)
        if not (bounds := self._bounds.get(asset)):
            box = _box_round(asset)
            low, high = box.tolist()
            radius = math.hypot(*np.abs(box).max(axis=0))
            bounds = self._bounds[asset] = _Bounds((low, high), radius, asset.imported, asset.error)
        return bounds.radius


def _box_round(asset: Asset) -> Floats:
    """A model that is loading is waited for, so that no hit depends on the machine's speed."""
    if asset.state == "pending" and (box := asset.early_bounds) is not None:
        return box
    return bounds_of(imported.model) if (imported := asset.loaded()) else _PLACEHOLDER
