"""Draws what a game wouldn't show: objects with no model, the selected building, pins and the map's marks."""

import numpy as np

from glowtown.city.geometry.ground import NOTHING, rectangles
from glowtown.city.model import ALONG, OUTWARD, CityModel, WallKind
from glowtown.core.arrays import Floats
from glowtown.editor.viewport.painting import DENSITY_COLOURS, draw_region, ground_rectangle
from glowtown.editor.viewport.preview_scene import Marker
from glowtown.editor.viewport.sketch import CIRCLE, SELECTED, SHADE, WHITE, WRONG, Rgba, Sketch, faded, looped
from glowtown.editor.viewport.state import WallPlace
from glowtown.editor.viewport.tool_context import ToolContext
from glowtown.level.legend import Paint
from glowtown.level.level import Density

_RAYS = [(4.2 * x, 4.2 * y, 6 * x, 6 * y) for x, _, y in CIRCLE[::6].tolist()]
# Each is a colour, and strokes in pixels.
_ICONS: dict[Marker, tuple[Rgba, list[tuple[float, ...]]]] = {
    Marker.EMPTY: (WHITE, [(-5, 0, 5, 0), (0, -5, 0, 5)]),
    Marker.LIGHT: ((1.0, 0.87, 0.4, 1.0), [*_RAYS, (-1, -1, 1, -1), (-1, 1, 1, 1)]),
    Marker.SOUND: ((0.45, 0.85, 1.0, 1.0), [(-4, -2, -4, 2), (0, -5, 0, 5), (4, -3, 4, 3)]),
    Marker.MISSING: (WRONG, [(-4, -4, 4, 4), (-4, 4, 4, -4)]),
}
_LONGEST_MARK_CELLS = 8
_MOST_MARKS = 2000
_MOST_REACHES = 20


class Markers:
    def __init__(self, context: ToolContext) -> None:
        self._context = context
        self._surveyed: CityModel | None = None
        self._marks: dict[Rgba, Floats] = {}
        self._densities: dict[Rgba, Floats] = {}
        self._orphans: Floats = np.empty((0, 2, 3))

    def draw(self, sketch: Sketch) -> None:
        context = self._context
        city = context.city()
        if city is not self._surveyed:
            self._survey(city)
        sketch.boxes(self._orphans, WRONG)
        if context.settings.tool == "paint" and city.surface.size:
            for colour, squares in (self._marks | (self._densities if context.settings.dressing else {})).items():
                sketch.sheets(squares, colour)
            draw_region(sketch, context)
            edge = ground_rectangle(0, 0, city.surface.shape[1], len(city.surface), city.level.cell_metres)
            sketch.wires(looped(edge), faded(WHITE, 0.7), 1.5)
        sketch.boxes(context.building_boxes(), faded(SELECTED, 0.45) if context.selection.wall else SELECTED)
        if context.selection.wall and len(faces := wall_faces(city, context.selection.wall)):
            sketch.sheets(faces, faded(SELECTED, 0.2))
            sketch.wires(np.concatenate([*map(looped, faces)]), WHITE, 2.5)
        self._draw_objects(sketch)

    def _survey(self, city: CityModel) -> None:
        self._surveyed = city
        cell = city.level.cell_metres
        # Paint that leaves no trace in the city: marks, and scraps that are too small for a building.
        paint = city.level.paint
        self._marks = {}
        if (unseen := (paint >= Paint.START) & (city.building_at < 0)).any():
            squares, values = rectangles(np.where(unseen, paint, np.uint8(NOTHING)), cell, _LONGEST_MARK_CELLS)
            for value in np.unique(values).tolist():
                red, green, blue = city.level.legend.colour_of(city.level.legend.meanings[value]) or (128, 128, 128)
                self._marks[red / 255, green / 255, blue / 255, 0.45] = squares[values == value][:_MOST_MARKS]
        self._densities = {}
        if city.level.dressing_areas and (grid := city.level.densities).any():
            unusual = np.where(grid == Density.USUAL, np.uint8(NOTHING), grid)
            squares, values = rectangles(unusual, cell, _LONGEST_MARK_CELLS)
            for density, colour in DENSITY_COLOURS.items():
                self._densities[faded(colour, 0.35)] = squares[values == density][:_MOST_MARKS]
        pins = self._context.document.orphans()
        boxes = [((pin.x, 0, pin.y), (pin.x + pin.width, 1, pin.y + pin.height)) for pin in pins]
        self._orphans = np.reshape(boxes, (-1, 2, 3)) * cell

    def _draw_objects(self, sketch: Sketch) -> None:
        scene = self._context.scene
        projector = sketch.projector
        chosen = self._context.chosen()[1]
        for row in [row for row in chosen[:_MOST_REACHES].tolist() if row in scene.entities.lights]:
            reach = scene.entities.poses[row, :3] + CIRCLE * scene.entities.get(row, "light").reach
            sketch.wires(looped(reach), faded(_ICONS[Marker.LIGHT][0], 0.7), 1.5)
        if not len(rows := np.flatnonzero(scene.markers)):
            return
        rows = rows[projector.ahead(scene.entities.poses[rows, :3]) & self._context.floor_slice().shows(rows)]
        pixels = projector.pixels(scene.entities.poses[rows, :3])
        sketch.dots(pixels[np.isin(rows, chosen)], SELECTED, 24)
        sketch.dots(pixels, faded(SHADE, 0.85), 19)
        for marker, (colour, strokes) in _ICONS.items():
            middles = np.tile(pixels[scene.markers[rows] == marker], 2)[:, None]
            sketch.lines(middles + np.multiply(strokes, projector.scale), colour, 2)


def wall_faces(city: CityModel, place: WallPlace) -> Floats:
    """(n, 4, 3): the outside of a piece. A corner has two faces, and a piece that is no longer there has none."""
    floor = city.floor_at(*place)
    cell = city.level.cell_metres
    walls = city.walls_of(np.array([floor] if floor >= 0 else [], np.intp))
    faces = []
    for wall in walls[(city.walls.x[walls] == place.x) & (city.walls.y[walls] == place.y)].tolist():
        own = int(city.walls.side[wall])
        for side in (own, (own + 3) % 4) if city.walls.kind[wall] < WallKind.HORIZONTAL else (own,):
            middle = np.add(place[:2], 0.5) + OUTWARD[side] / 2
            x, z = (middle - ALONG[side] / 2) * cell
            i, k = (middle + ALONG[side] / 2) * cell
            foot = city.level.base_of(place.storey)
            top = city.level.base_of(place.storey + 1)
            faces.append([(x, foot, z), (i, foot, k), (i, top, k), (x, top, z)])
    return np.reshape(faces, (-1, 4, 3))
