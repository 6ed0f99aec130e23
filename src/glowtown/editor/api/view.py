"""How the level is painted and looked at, as the panels see it."""

from dataclasses import dataclass

import numpy as np

from glowtown.editor.api.edits import Edits
from glowtown.editor.document.map_edits import resize_map
from glowtown.editor.document.pictures import Margins
from glowtown.editor.viewport import Viewport


@dataclass(frozen=True)
class MapSize:
    """In cells."""

    width: int
    height: int


class View:
    def __init__(self, viewport: Viewport, edits: Edits) -> None:
        self._viewport = viewport
        self._edits = edits

    @property
    def top(self) -> bool:
        """Whether the camera looks straight down."""
        return self._viewport.context.camera.is_top

    @top.setter
    def top(self, is_top: bool) -> None:
        self._viewport.set_top_view(is_top)

    def slice_at(self, storey: int | None = None) -> None:
        """Cut buildings open at a storey, or with none leave them whole. It keeps to the storeys that there are."""
        context = self._viewport.context
        if storey is not None:
            storeys = int(context.city().buildings.floor_count.max(initial=0))
            heights = context.scene.entities.poses[np.flatnonzero(context.scene.owners >= 0), 1]
            highest = context.document.level().storey_at(float(heights.max(initial=0)))
            storey = min(max(storey, 0), max(storeys - 1, highest))
        self._viewport.set_storey(storey)

    def map_size(self) -> MapSize:
        return MapSize(*self._viewport.document.cells.shape[::-1])

    def resize_map(self, left: int, top: int, right: int, bottom: int) -> bool:
        """Add cells on each side, or with negative numbers cut them off. Returns whether that could be done."""
        lost = self._edits.alone(resize_map, self._viewport.document, Margins(left, top, right, bottom))
        if lost is None:
            return False
        self._viewport.select(self._viewport.selection.objects)  # a selected building is known by its cell
        if lost:
            pins = "A pinned building was" if lost == 1 else f"{lost:,} pinned buildings were"
            self._viewport.notify(f"{pins} cut off, and unpinned. Undo brings everything back.", "warning")
        return True
