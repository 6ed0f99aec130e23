"""What lies under the cursor, or inside a box."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from glowtown.city.geometry.interiors import CUT_METRES
from glowtown.city.interior.pieces import InnerPiece
from glowtown.city.model import CityModel
from glowtown.city.rays import Cut, trace_ray
from glowtown.core.arrays import Floats, Ints, float3
from glowtown.editor.viewport.camera import UP, Pixel, Projector, Ray
from glowtown.editor.viewport.floor_slice import FloorSlice
from glowtown.editor.viewport.poses import axes_of
from glowtown.editor.viewport.preview_models import PreviewModels
from glowtown.editor.viewport.preview_scene import PreviewScene
from glowtown.editor.viewport.solids import box_entries
from glowtown.editor.viewport.state import WallPlace
from glowtown.render.camera.cameras import roofline

_MARKER_PIXELS = 10
_SKIN_METRES = 0.01
"""How high the partitions of a floor that is cut open are drawn."""


class Hit(NamedTuple):
    distance: float
    point: Floats
    normal: Floats
    object_id: int | None = None
    building: tuple[int, int] | None = None
    wall: WallPlace | None = None


class Picker:
    """It passes through whatever the floor slice hides."""

    def __init__(
        self,
        scene: PreviewScene,
        library: PreviewModels,
        city: Callable[[], CityModel],
        floor_slice: Callable[[], FloorSlice],
    ) -> None:
        self._floor_slice = floor_slice
        self._scene = scene
        self._library = library
        self._city = city

    def surface(self, ray: Ray, ignored: Ints | None = None) -> Hit | None:
        """The nearest object, building or ground. `ignored` are rows of the preview scene."""
        ground = ray.meet((0, 0, 0), UP) if ray.origin[1] > 0 else None
        hits = [self._object(ray, ignored), self._building(ray)]
        # What lies flat on the ground must win over it.
        hits += [] if ground is None else [Hit(float(np.linalg.norm(ground - ray.origin)) + 1e-4, ground, UP)]
        return min(filter(None, hits), key=lambda hit: hit.distance, default=None)

    def pick(self, projector: Projector, pixel: Pixel) -> Hit | None:
        """Markers are drawn over everything, so they come first."""
        rows = np.flatnonzero(self._scene.markers)
        rows = rows[projector.ahead(self._scene.entities.poses[rows, :3]) & self._floor_slice().shows(rows)]
        points = self._scene.entities.poses[rows, :3]
        gaps = np.linalg.norm(projector.pixels(points) - pixel, axis=1)
        if gaps.min(initial=np.inf) < _MARKER_PIXELS * projector.scale:
            return Hit(0, points[gaps.argmin()], UP, int(self._scene.owners[rows[gaps.argmin()]]))
        return self.surface(projector.ray(pixel))

    def within(self, projector: Projector, corner: Pixel, opposite: Pixel) -> list[int]:
        """The objects whose middles are in a box of the picture."""
        rows = np.flatnonzero(self._scene.drawn | (self._scene.markers > 0))
        rows = rows[self._floor_slice().shows(rows)]
        middles = self._scene.corners(rows).reshape(-1, 8, 3).mean(axis=1)
        pixels = projector.pixels(middles)
        low, high = np.sort([corner, opposite], axis=0)
        inside = projector.ahead(middles) & ((pixels >= low) & (pixels <= high)).all(axis=1)
        return sorted(set(self._scene.owners[rows[inside]].tolist()))

    def _object(self, ray: Ray, ignored: Ints | None) -> Hit | None:
        scene = self._scene
        hidden = self._floor_slice().hidden
        wanted = scene.drawn.copy()
        wanted[hidden] = False
        if ignored is not None:
            wanted[ignored] = False
        poses, boxes = scene.entities.poses[rows := np.flatnonzero(wanted)], scene.boxes[rows]
        to_own = axes_of(poses) / np.where(poses[:, 7:] == 0, 1e-9, poses[:, 7:])[..., None]
        origins = np.einsum("nij,nj->ni", to_own, ray.origin - poses[:, :3])
        directions = to_own @ ray.direction
        entries = box_entries(origins, directions, boxes)
        nearest = None
        for index in np.argsort(entries)[: np.isfinite(entries).sum()].tolist():
            if nearest and entries[index] >= nearest.distance:
                break
            asset = scene.asset_at(int(rows[index]))
            solid = self._library.solid(asset) if asset else None
            traced = solid.trace(origins[index], directions[index]) if solid else (float(entries[index]), UP)
            if traced and traced[0] > 0 and not (nearest and nearest.distance <= traced[0]):
                normal = traced[1] @ to_own[index]
                normal = normal / np.copysign(np.linalg.norm(normal), -(normal @ ray.direction))
                nearest = Hit(traced[0], ray.at(traced[0]), normal, int(scene.owners[rows[index]]))
        return nearest

    def _building(self, ray: Ray) -> Hit | None:
        city = self._city()
        cell = city.level.cell_metres
        depth, width = city.surface.shape
        # The walk is cell by cell, so it keeps to the air in which there may be buildings.
        box = np.array([[(-cell, 0, -cell), ((width + 1) * cell, roofline(city), (depth + 1) * cell)]])
        skipped = float(box_entries(ray.origin, ray.direction, box)[0])
        if not (len(city.buildings) and np.isfinite(skipped)):
            return None
        reach = float(np.linalg.norm(box[0, 1] - box[0, 0]))
        cut = self._floor_slice().cut
        while traced := trace_ray(city, float3(ray.at(skipped)), float3(ray.direction), reach, cut):
            if not _is_cut_away(city, cut, traced.wall, ray.at(skipped + traced.distance)[1]):
                break
            skipped += traced.distance + _SKIN_METRES
        else:
            return None
        point, normal = ray.at(distance := skipped + traced.distance), np.array(traced.normal)
        if traced.wall >= 0 and not InnerPiece.numbered(traced.wall):
            x, y, floor = (int(column[traced.wall]) for column in (city.walls.x, city.walls.y, city.walls.floor))
            return Hit(distance, point, normal, None, (x, y), WallPlace(x, y, int(city.floors.storey[floor])))
        x, y = (point[::2] // cell).astype(int).tolist()
        is_built = 0 <= x < width and 0 <= y < depth and city.building_at[y, x] >= 0
        return Hit(distance, point, normal, None, (x, y)) if is_built and point[1] > -_SKIN_METRES else None


def _is_cut_away(city: CityModel, cut: Cut, wall: int, height: float) -> bool:
    """Whether a hit is on the part of a partition that isn't drawn."""
    piece = InnerPiece.numbered(wall) if cut and wall >= 0 else None
    if not piece or piece.is_stairs:
        return False
    storey = city.floors.storey.item(piece.floor)
    is_open = cut.get(city.floors.building.item(piece.floor)) == storey
    return bool(is_open and height > city.level.base_of(storey) + CUT_METRES)
