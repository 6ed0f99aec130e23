"""Turns buttons, the cursor and the wheel into gestures and camera moves."""

from glowtown.editor.viewport.camera import Pixel
from glowtown.editor.viewport.gestures import Fly, Gesture, Orbit, Pan, is_held
from glowtown.editor.viewport.painting import DENSITY_ACTIONS, begin_painting, cell_under, draw_brush, paints_start
from glowtown.editor.viewport.selecting import Press
from glowtown.editor.viewport.sketch import Sketch
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.level.legend import FIRST_BUILDING

_FLYING_KEYS = (("KeyD", "KeyA"), ("KeyE", "KeyQ"), ("KeyW", "KeyS"))
_PIXELS_PER_NOTCH = 30
_RADIANS_PER_NOTCH = 0.08
_CAMERA_HINT = "Middle button or Alt+drag orbits, with Shift pans; right button flies."
_TOP_HINT = "The middle or the right button pans. T leaves the top view."


class Mouse:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self._button = ""
        self.pixel: Pixel = (-1, -1)
        self.held: set[str] = set()
        """Every key and button that is down, whoever took the press."""
        self.gesture: Gesture | None = None
        self._trail: list[Pixel] = []
        self._modifiers: set[str] = set()

    @property
    def is_inside(self) -> bool:
        return self._context.projector.contains(self.pixel)

    @property
    def aim(self) -> Pixel | None:
        """The cursor's pixel, if it is in the view."""
        return self.pixel if self.is_inside else None

    def point_at(self, pixel: Pixel) -> None:
        self.pixel = pixel
        if self.gesture:
            self._trail.append(pixel)

    def note(self, name: str, down: bool) -> None:
        """For every press and release."""
        self._follow()
        (self.held.add if down else self.held.discard)(name)
        if self.gesture and name == self._button and not down:
            gesture = self.gesture
            self.gesture = None
            gesture.finish()

    def press(self, name: str) -> bool:
        """For those that the panels leave. Returns whether it was used: in a gesture, all are."""
        if self.gesture:
            if name == "Escape":
                self.cancel()
            return True
        if name.startswith("Mouse") and self.is_inside:
            self._context.catch_up()
            self._button, self._modifiers, self.gesture = name, self.held.copy(), self._begin(name)
        return name.startswith("Mouse")

    def scroll(self, notches: float, across: float) -> None:
        context = self._context
        if not self.is_inside or (self.gesture and not isinstance(self.gesture, Fly)):
            return
        if is_held(self.held, "Shift") or (context.camera.is_top and abs(across) > abs(notches)):
            metres_per_pixel = context.projector.metres_per_pixel(context.point_under(self.pixel))
            metres = _PIXELS_PER_NOTCH * context.scale * metres_per_pixel
            context.camera.slide(-across * metres, notches * metres)
        elif abs(across) > abs(notches):
            context.camera.orbit(context.point_under(context.projector.middle), -across * _RADIANS_PER_NOTCH, 0)
        else:
            context.camera.zoom(context.point_under(self.pixel), notches)

    def advance(self, seconds: float) -> None:
        self._follow()
        if isinstance(self.gesture, Fly):
            seconds *= 4 if is_held(self.held, "Shift") else 1
            right, up, forward = (((on in self.held) - (back in self.held)) * seconds for on, back in _FLYING_KEYS)
            self._context.camera.fly(right, up, forward)

    def cancel(self) -> None:
        gesture = self.gesture
        self.gesture = None
        self._trail = []
        if gesture:
            gesture.cancel()

    @property
    def status(self) -> str:
        context = self._context
        if self.gesture and self.gesture.status:
            return self.gesture.status
        if self._is_over_an_orphan():
            return "A building was changed here, and its paint is gone. Paint it again to bring it back."
        if context.settings.tool == "paint":
            return self._painting_status()
        if context.selection.building and not context.selection.wall:
            return "Click one of its walls to select that piece."
        if context.selection.objects and context.settings.tool != "select":
            slide = ", or drag the object itself over surfaces" * (context.settings.tool == "move")
            return f"Drag a handle{slide}. Ctrl toggles snapping."
        return f"Click or drag a box to select. {_TOP_HINT if context.camera.is_top else _CAMERA_HINT}"

    def draw(self, sketch: Sketch) -> None:
        context = self._context
        is_free = self.is_inside and not self.gesture
        if self.gesture:
            self.gesture.draw(sketch)
        shows_brush = context.settings.tool == "paint" and is_free and context.document.cells.size
        if shows_brush and (cell := cell_under(context, self.pixel)):
            draw_brush(sketch, context, cell)
        if not isinstance(self.gesture, Press) and (gizmo := context.gizmo()):
            gizmo.draw(sketch, gizmo.handle_at(self.pixel) if is_free else None)

    def _follow(self) -> None:
        """Once a frame, however many moves it had; and when a modifier changes."""
        trail = self._trail
        self._trail = []
        if self.gesture and (trail or self._modifiers != self.held):
            self._modifiers = self.held.copy()
            self.gesture.move(trail or [self.pixel], self.held)

    def _begin(self, button: str) -> Gesture | None:
        context = self._context
        held = self.held
        if context.camera.is_top and (button != "MouseLeft" or is_held(held, "Alt")):
            return Pan(context, self.pixel)
        if button == "MouseRight":
            return Fly(context, self.pixel)
        if "Space" in held:
            return Pan(context, self.pixel)
        if button == "MouseMiddle" or is_held(held, "Alt"):
            return (Pan if is_held(held, "Shift") else Orbit)(context, self.pixel)
        if context.settings.tool != "paint":
            return Press(context, self.pixel, held)
        cells = context.document.cells
        cell = cell_under(context, self.pixel)
        if not cells.size:
            context.notify(self._painting_status(), "warning")
        elif cell and not is_held(held, "Control", "Meta"):
            return begin_painting(context, cell)
        elif cell and 0 <= cell[0] < cells.shape[1] and 0 <= cell[1] < len(cells):
            context.settings.paint = context.document.legend.meanings[cells[cell[::-1]]]
            context.settings.dressing = None
        return None

    def _is_over_an_orphan(self) -> bool:
        pins = self._context.document.orphans()
        if not (pins and self.is_inside and (cell := cell_under(self._context, self.pixel))):
            return False
        return any(0 <= cell[0] - pin.x < pin.width and 0 <= cell[1] - pin.y < pin.height for pin in pins)

    def _painting_status(self) -> str:
        document = self._context.document
        paint = self._context.settings.paint
        if not document.cells.size:
            return "This level has no map to paint. Start one, or drop a picture here."
        cell = cell_under(self._context, self.pixel) if self.is_inside else None
        types = dict(zip(document.legend.meanings[FIRST_BUILDING:], document.legend.building_types, strict=True))
        least = " Each needs {0} x {0} cells or more.".format(types[paint].side[0]) if paint in types else ""
        place = "Cell {}, {}. ".format(*cell) if cell else ""
        if self._context.settings.shape == "region":
            advice = "Drag the region to move it, with all that is on it." if self._context.region else ""
            return place + (advice or "Drag to mark a region, and then drag that to move it.")
        if dressing := self._context.settings.dressing:
            return f"{place}Drag to {DENSITY_ACTIONS[dressing].lower()}."
        if paints_start(self._context.settings):
            return f"{place}Click where the player starts."
        return f"{place}Drag to paint {paint}.{least} Ctrl+click picks up a paint."
