"""What the panels see of the 3D view. It needs no window and no GPU: `ViewPainter` draws it."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.editor.document import Document
from glowtown.editor.document.catalogue import kind_by_suffix
from glowtown.editor.viewport.camera import UP
from glowtown.editor.viewport.colliders import Colliders
from glowtown.editor.viewport.floor_slice import rows_above
from glowtown.editor.viewport.guides import draw_compass, draw_grid
from glowtown.editor.viewport.markers import Markers, wall_faces
from glowtown.editor.viewport.mouse import Mouse
from glowtown.editor.viewport.placing import Placing
from glowtown.editor.viewport.play_session import PlaySession
from glowtown.editor.viewport.sketch import Sketch
from glowtown.editor.viewport.state import Notify, Selection
from glowtown.editor.viewport.thumbnails import Thumbnails
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.mesh.pose import box_of

_FIRST_VIEW_METRES = 150.0
_FURTHEST_PIVOT_REACHES = 20


class Viewport:
    """The app gives `mouse` its buttons, and every key during a drag. All other keys are the panels'."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.notify: Notify = lambda message, level: None
        self.offer_image: Callable[[Path], None] = lambda path: None
        """The panels point both at themselves."""
        self.context = context = ToolContext(document, lambda message, level: self.notify(message, level))
        self.settings = context.settings
        self.select = context.select
        self.mouse = Mouse(context)
        self.thumbnails = Thumbnails(context)
        self.placing = Placing(context)
        self._markers = Markers(context)
        self._colliders = Colliders(context)
        self.run: PlaySession | None = None
        self._map_shape = document.cells.shape
        self._frame_start()

    @property
    def selection(self) -> Selection:
        self.context.catch_up()
        return self.context.selection

    def frame_selection(self) -> None:
        """Point the camera at it, or with nothing selected at the whole level."""
        context = self.context
        selection = self.selection
        points = context.scene.corners(context.chosen()[1]) if selection.objects else context.building_boxes()
        if selection.wall and len(faces := wall_faces(context.city(), selection.wall)):
            points = faces
        if len(points):
            box = box_of(points.reshape(-1, 3))
            box = box if np.ptp(box, axis=0).any() else box + np.array([[-1], [1]])
            context.camera.frame(box, context.size, 2 if selection.objects or selection.wall else 1.2)
        else:
            context.camera.frame(self._level_box(), context.size, 1.05)

    def set_top_view(self, is_top: bool) -> None:
        """The camera turns about the place in the middle of the view, on the floor that is being worked on."""
        context = self.context
        self.mouse.cancel()
        ray = context.projector.ray(context.projector.middle)
        floor = self.document.level().base_of(self.settings.storey or 0)
        pivot = ray.meet((0, floor, 0), UP)
        if pivot is None or math.dist(pivot, ray.origin) > _FURTHEST_PIVOT_REACHES * context.camera.reach:
            pivot = ray.at(context.camera.reach)
            pivot[1] = floor
        context.camera.set_top(is_top, pivot)

    def set_storey(self, storey: int | None) -> None:
        """Slice the level there, or with None leave it whole. What that hides is no longer selected."""
        context = self.context
        selected = self.selection.objects
        self.settings.storey = storey
        if storey is not None and selected:
            above = set(rows_above(context.city(), context.scene, storey).tolist())
            self.select(each for each in selected if not above.issuperset(context.scene.rows_of([each]).tolist()))

    def drop(self, paths: Sequence[Path], at_cursor: bool = True) -> None:
        """Files from outside, as from the file manager or File > Import. Models import in the background."""
        self.stop()
        pixel = self.mouse.aim if at_cursor else None
        if len(paths) == 1 and kind_by_suffix(paths[0].name) == "image":
            self.placing.aim_image(paths[0], pixel)
            self.offer_image(paths[0])
        elif paths:
            self.placing.drop(paths, pixel)

    @property
    def status(self) -> str:
        """One line: what the mouse would do now, or how far the drag has gone."""
        return "Playing. F5 stops." if self.run else self.mouse.status

    @property
    def playing(self) -> bool:
        return self.run is not None

    def play(self) -> None:
        """Run the level as it stands, saved or not. Raises `GlowtownError` if it can't start."""
        self.mouse.cancel()
        self.run = self.run or PlaySession(self.document, self.context.notify, self.context.library.manager)

    def stop(self) -> None:
        run = self.run
        self.run = None
        if run:
            run.close()

    @property
    def busy(self) -> bool:
        """Whether the picture may change with no more input."""
        return bool(self.run or self.mouse.gesture) or self.placing.busy or self.context.library.busy

    def update(self, seconds: float) -> None:
        """Once a frame, after the input."""
        self.context.library.update()
        self.context.catch_up()
        if self._map_shape != self.document.cells.shape:
            self._map_shape = self.document.cells.shape
            self._frame_start()
        if (self.settings.tool, self.settings.shape) != ("paint", "region"):
            self.context.region = None
        self.mouse.advance(seconds)
        if not self.mouse.gesture:  # or what arrives would be undone with the drag
            self.placing.update()

    def sketch(self) -> Sketch:
        self.context.catch_up()
        sketch = Sketch(self.context.projector)
        is_top = self.context.camera.is_top
        if is_top:
            draw_grid(sketch, self.document.level(), 0 if self.settings.tool == "paint" else self.settings.storey or 0)
        if self.settings.colliders:
            self._colliders.draw(sketch)
        self._markers.draw(sketch)
        self.placing.draw(sketch)
        self.mouse.draw(sketch)
        if is_top or self.settings.tool == "paint":
            draw_compass(sketch, self.document.settings.north)
        return sketch

    def close(self) -> None:
        self.mouse.cancel()
        self.stop()
        self.context.library.close()

    def _level_box(self) -> Floats:
        scene = self.context.scene
        depth, width = np.multiply(self.document.cells.shape, self.document.settings.cell_metres)
        ground = [(0, 0, 0), (width, 0, depth)] if width else [(-6, 0, -6), (6, 0, 6)]
        return box_of(np.concatenate([ground, scene.corners(np.flatnonzero(scene.owners >= 0))]))

    def _frame_start(self) -> None:
        """All of a small level, and of a large one the part where the player starts."""
        self.context.catch_up()
        camera = self.context.camera
        camera.frame(self._level_box(), self.context.size, 1.05)
        if camera.reach > _FIRST_VIEW_METRES and self.document.cells.size and not camera.is_top:
            x, z = (np.add(self.document.city().start, 0.5) * self.document.settings.cell_metres).tolist()
            camera.look((x, 0, z) - camera.forward * _FIRST_VIEW_METRES, (x, 0, z))
