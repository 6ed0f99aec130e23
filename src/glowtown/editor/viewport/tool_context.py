"""What every tool works with: the document and its preview scene, the camera, the selection and the settings."""

from collections.abc import Iterable

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.model import CityModel
from glowtown.core.arrays import Floats, Ints
from glowtown.editor.document import Document
from glowtown.editor.viewport.camera import EditorCamera, Pixel, Projector
from glowtown.editor.viewport.floor_slice import FloorSlice, slice_at
from glowtown.editor.viewport.gizmo import Gizmo
from glowtown.editor.viewport.picking import Picker
from glowtown.editor.viewport.poses import axes_of
from glowtown.editor.viewport.preview_models import PreviewModels
from glowtown.editor.viewport.preview_scene import PreviewScene
from glowtown.editor.viewport.state import Notify, Selection, ToolSettings


class ToolContext:
    def __init__(self, document: Document, notify: Notify) -> None:
        self.document = document
        self.notify = notify
        self.settings = ToolSettings()
        self.selection = Selection()
        self.camera = EditorCamera()
        self.size = (800, 600)
        self.scale = 1.0
        self.library = PreviewModels(document, lambda message: notify(message, "warning"))
        self.scene = PreviewScene(document, self.library)
        self.picker = Picker(self.scene, self.library, self.city, self.floor_slice)
        self.shown_city: CityModel | None = None
        """The one on the screen, which may be a moment behind the document's."""
        self._region: tuple[int, Area | None] = -1, None
        self._slice: tuple[object, FloorSlice] = None, FloorSlice()
        self._chosen: tuple[object, list[int], Ints] = None, [], np.empty(0, np.intp)

    def city(self) -> CityModel:
        return self.shown_city or self.document.city()

    @property
    def region(self) -> Area | None:
        """The cells that are marked for moving. Any later edit unmarks them, since an undo may have emptied them."""
        return self._region[1] if self._region[0] == self.document.revision else None

    @region.setter
    def region(self, area: Area | None) -> None:
        self._region = self.document.revision, area

    def floor_slice(self) -> FloorSlice:
        """The same object until anything that it depends on changes."""
        key = None
        if (storey := self.settings.storey) is not None:
            key = storey, self.city(), self.camera.view(), self.scene.revision, self.selection.objects
        if self._slice[0] != key:
            made = FloorSlice()
            if storey is not None:
                made = slice_at(self.city(), self.scene, self.camera.view(), storey, self.chosen()[1])
            self._slice = key, made
        return self._slice[1]

    @property
    def projector(self) -> Projector:
        return Projector(self.camera.view().fitted(self.size), self.size, self.scale)

    def select(self, objects: Iterable[int]) -> None:
        """Nothing else stays selected. Objects that leave the document leave the selection too."""
        self.selection = Selection(tuple(each for each in dict.fromkeys(objects) if each in self.document))

    def catch_up(self) -> None:
        before = self.scene.revision
        self.scene.update()
        if self.selection.objects and before != self.scene.revision:
            self.select(self.selection.objects)

    def chosen(self) -> tuple[list[int], Ints]:
        """The selected objects that aren't inside another, and the rows of all that moves with them."""
        self.catch_up()
        key = self.selection.objects, self.scene.revision
        if self._chosen[0] != key and not self.scene.is_held:
            topmost = set(self.document.topmost(self.selection.objects))
            objects = [each for each in self.selection.objects if each in topmost]
            self._chosen = key, objects, self.scene.rows_of(objects)
        return self._chosen[1:]

    def gizmo(self) -> Gizmo | None:
        tool = self.settings.tool
        objects, _ = self.chosen()
        if not objects or tool not in ("move", "rotate", "scale"):
            return None
        poses = self.scene.poses_of(objects)
        axes = axes_of(poses[-1]) if self.settings.local_axes or tool == "scale" else np.eye(3)
        return Gizmo(tool, poses[:, :3].mean(axis=0), axes, self.projector)

    def point_under(self, pixel: Pixel) -> Floats:
        """On a surface, or else as far off as the things of interest are."""
        hit = self.picker.surface(ray := self.projector.ray(pixel))
        return ray.at(min(hit.distance, 50 * self.camera.reach + 200) if hit else self.camera.reach)

    def building_boxes(self) -> Floats:
        """(n, 2, 3): the selected building's blocks, from the ground up."""
        if self.selection.building is None:
            return np.empty((0, 2, 3))
        city = self.city()
        if (first := city.floor_at(*self.selection.building, 0)) < 0:
            return np.empty((0, 2, 3))
        table = city.floors
        blocks = dict[tuple[int, ...], list[int]]()
        for storey in range(city.buildings.floor_count[table.building[first]]):
            outline = tuple(int(column[first + storey]) for column in (table.x, table.y, table.width, table.height))
            blocks.setdefault(outline, []).append(storey)
        boxes = [((x, up[0], y), (x + wide, up[-1] + 1, y + deep)) for (x, y, wide, deep), up in blocks.items()]
        return np.multiply(boxes, (city.level.cell_metres, city.level.floor_metres, city.level.cell_metres))
