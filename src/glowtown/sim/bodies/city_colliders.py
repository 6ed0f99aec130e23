"""The city's solid shapes, of which only the floors and the squares of ground near bodies are in the physics world."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing import state as dressing
from glowtown.city.geometry.ground import BED_LEVEL
from glowtown.city.interior.stairs import THICKNESS_METRES, Flight
from glowtown.city.model import DRESSING_CELLS, SLAB_METRES, Change, CityModel, FloorState
from glowtown.city.roofs import HIGHEST_RISE_METRES, roof_slopes
from glowtown.city.ruins import heap_mesh
from glowtown.city.solids import fittings_of, lid_boxes, wall_boxes
from glowtown.core.arrays import Bools, Float3, Floats, Ints, float3, row_runs
from glowtown.level.legend import Paint
from glowtown.physics.interface import FASTEST, MESH_MARGIN_METRES, Body, Shape
from glowtown.physics.shapes import mesh
from glowtown.sim.bodies.table import BodyTable
from glowtown.world.events import CITY
from glowtown.world.heaps import HIGHEST_HEAP_METRES
from glowtown.world.world import TICK_SECONDS

_TILE_METRES = 8.0
_MARGIN_METRES = FASTEST * TICK_SECONDS + 1
_MOST_RINGS = 32
_AXIS_TILES = 1 << 15
_TIDY_TICKS = 60
_TALLEST_THING_METRES = 9

_Square = tuple[int, int]

GROUND_CELLS = 16
WATER_METRES = -BED_LEVEL
"""From the ground down to the bed."""
# A body that slides from one box onto a level neighbour catches on its edge. So the ground and each slab is a skin of
# triangles, whose edges don't catch, a little above a solid box. Slabs also stand a little above the walls below.
_SKIN_METRES = 0.06
_BOARDS_METRES = 0.03


class CityColliders:
    """Space is cut into cubic tiles. A body asks for a zone: its own tile, and enough rings of tiles round it."""

    def __init__(self, city: CityModel, table: BodyTable) -> None:
        self._city = city
        self._table = table
        self._zones: dict[float, tuple[list[int], list[_Square]]] = {}
        self._floors: dict[int, tuple[int | None, bytes]] = {}
        """The body of each, unless it is gone, and the boxes that it was made from."""
        self._revisions: dict[int, int] = {}
        self._ground: dict[_Square, int] = {}
        self._things: dict[_Square, tuple[int | None, bytes]] = {}
        """Likewise, for the dressing on each square of ground."""
        self._revision = city.revision
        self._changes = len(city.changes)
        self._floors_lost = city.floors_lost
        self._untidy_ticks: int | None = None

    def update(self, rows: Ints) -> None:
        """Before a step, with the rows of the bodies that have moved."""
        if not self._city.surface.size:
            return
        if self._revision != self._city.revision:
            self._revision = self._city.revision
            revisions = self._city.floors.revision
            for floor in [floor for floor, seen in self._revisions.items() if revisions[floor] != seen]:
                self._build_floor(floor)
        if self._floors_lost != self._city.floors_lost:
            self._floors_lost = self._city.floors_lost
            for square in self._things:
                self._build_things(square)
        while self._changes < len(self._city.changes):
            self._changes += 1
            self._follow(self._city.changes[self._changes - 1])
        if len(rows):
            for zone in sorted(self._zones_of(rows) - self._zones.keys()):
                self._add_zone(zone)
        if self._untidy_ticks is not None:
            self._untidy_ticks += 1
            if self._untidy_ticks > _TIDY_TICKS:
                self._tidy()

    def tidy_soon(self) -> None:
        self._untidy_ticks = self._untidy_ticks or 0

    def _follow(self, change: Change) -> None:
        city = self._city
        area = change.area.grown(DRESSING_CELLS)
        for floor in [floor for floor in self._floors if city.floors.area(floor).meets(change.area)]:
            self._build_floor(floor)
        squares = {(x // GROUND_CELLS, y // GROUND_CELLS) for x, y, _, _ in area.squares(GROUND_CELLS)}
        for square in sorted(squares & self._things.keys()):
            self._build_things(square)
        if change.kind == "paint":
            for square in sorted(squares & self._ground.keys()):
                self._table.discard(self._ground.pop(square))
            for zone in list(self._zones):
                self._add_zone(zone)

    def _zones_of(self, rows: np.ndarray) -> set[float]:
        """A zone is one number, which a float64 holds exactly: its rings, and then its tile's x, y and z."""
        x, y, z = np.floor(self._table.entities.poses[rows, :3] / _TILE_METRES + _AXIS_TILES // 2).T
        rings: Floats = np.minimum(np.ceil((self._table.radii[rows] + _MARGIN_METRES) / _TILE_METRES), _MOST_RINGS)
        return set((((rings * _AXIS_TILES + x) * _AXIS_TILES + y) * _AXIS_TILES + z).tolist())

    def _add_zone(self, zone: float) -> None:
        city = self._city
        rings = int(zone) // _AXIS_TILES**3
        x, y, z = (int(zone) // _AXIS_TILES**power % _AXIS_TILES - _AXIS_TILES // 2 for power in (2, 1, 0))

        def span(tile: int, metres: float) -> range:
            low, high = (tile - rings) * _TILE_METRES, (tile + rings + 1) * _TILE_METRES
            return range(math.floor(low / metres), math.ceil(high / metres))

        columns, rows = span(x, city.level.cell_metres), span(z, city.level.cell_metres)
        storeys = span(y, city.level.floor_metres)
        window = city.building_at[max(rows.start, 0) : max(rows.stop, 0), max(columns.start, 0) : max(columns.stop, 0)]
        lowest = max(storeys.start - math.ceil(HIGHEST_RISE_METRES / city.level.floor_metres), 0)
        # A ground floor may become a heap, which is much taller than it was.
        is_heap_near = lowest > 0 and span(y, 1.0).start < HIGHEST_HEAP_METRES
        floors = [
            int(city.buildings.first_floor[building]) + storey
            for building in sorted(set(window.ravel().tolist()) - {-1})
            for storey in [0] * is_heap_near
            + [*range(lowest, min(storeys.stop, city.buildings.floor_count.item(building)))]
        ]
        side = GROUND_CELLS * city.level.cell_metres
        heights = span(y, 1.0)
        is_low = heights.start <= _TALLEST_THING_METRES and heights.stop >= -WATER_METRES
        squares = list(itertools.product(span(x, side), span(z, side))) if is_low or floors else []
        self._zones[zone] = floors, squares
        for floor in floors:
            if floor not in self._floors:
                self._build_floor(floor)
        for square in squares:
            if square not in self._ground:
                self._ground[square] = self._table.insert(ground_body(city, *square), CITY)
            if square not in self._things:
                self._build_things(square)
        self.tidy_soon()

    def _build_floor(self, floor: int) -> None:
        self._revisions[floor] = int(self._city.floors.revision[floor])
        state = b"".join(boxes.tobytes() for boxes in _floor_boxes(self._city, floor))
        state += b"slab" * self._city.stands(floor)
        if is_heap := _is_heap(self._city, floor):
            state = heap_mesh(self._city, floor)[0].tobytes()
        handle, built = self._floors.get(floor, (None, None))
        # Cracks change only its look, and mustn't wake what lies on it.
        if state != built:
            if handle is not None:
                self._table.discard(handle)
            make = heap_body if is_heap else floor_body
            self._floors[floor] = self._table.insert(make(self._city, floor), CITY) if state else None, state

    def _build_things(self, square: _Square) -> None:
        boxes = _things_on(self._city, *square)
        handle, built = self._things.get(square, (None, None))
        if boxes.tobytes() != built:
            if handle is not None:
                self._table.discard(handle)
            side = GROUND_CELLS * self._city.level.cell_metres
            corner = square[0] * side, 0.0, square[1] * side
            handle = self._table.insert(_scenery([*_boxes(boxes, corner)], corner), CITY) if len(boxes) else None
            self._things[square] = handle, boxes.tobytes()

    def _tidy(self) -> None:
        self._untidy_ticks = None
        wanted = self._zones_of(np.flatnonzero(self._table.radii))
        self._zones = {zone: parts for zone, parts in self._zones.items() if zone in wanted}
        for floor in sorted(self._floors.keys() - {floor for floors, _ in self._zones.values() for floor in floors}):
            del self._revisions[floor]
            if (handle := self._floors.pop(floor)[0]) is not None:
                self._table.discard(handle)
        for square in sorted(self._ground.keys() - {each for _, squares in self._zones.values() for each in squares}):
            self._table.discard(self._ground.pop(square))
            if (handle := self._things.pop(square)[0]) is not None:
                self._table.discard(handle)


def _floor_boxes(city: CityModel, floor: int) -> tuple[Floats, Floats]:
    """All that its shapes depend on: (n, 6) boxes, and (n, 7) of furniture. A floor that has fallen has none."""
    if not city.stands(floor):
        return np.empty((0, 6)), np.empty((0, 7))
    boxes = np.concatenate([wall_boxes(city, floor), fittings_of(city, floor).boxes])
    return boxes, dressing.indoors(city, floor).solids


def floor_body(city: CityModel, floor: int) -> Body:
    """With the slab or the roof on top of it."""
    left, back, _, _ = city.floors.area(floor).in_metres(city.level.cell_metres)
    corner = left, city.level.base_of(city.floors.storey.item(floor)), back
    boxes, furniture = _floor_boxes(city, floor)
    shapes = [*_boxes(boxes, corner), *_boxes(furniture, corner), *_lid(city, floor, corner)]
    if flight := fittings_of(city, floor).flight:
        shapes.append(_ramp(flight, corner))
    return _scenery(shapes, corner)


def _is_heap(city: CityModel, floor: int) -> bool:
    return bool(city.floors.state.item(floor) == FloorState.FALLEN and not city.floors.storey.item(floor))


def heap_body(city: CityModel, ground_floor: int) -> Body:
    points, triangles = heap_mesh(city, ground_floor)
    return _scenery([mesh(points - points[0], triangles, (0.0, -MESH_MARGIN_METRES, 0.0))], float3(points[0]))


def _things_on(city: CityModel, column: int, row: int) -> Floats:
    """(n, 7): the solid dressing whose middle is in a square of ground."""
    area = Area(column * GROUND_CELLS, row * GROUND_CELLS, GROUND_CELLS, GROUND_CELLS)
    batches = [dressing.outdoors(city, square, area).solids for square in dressing.squares_near(city, area)]
    boxes = np.concatenate([np.empty((0, 7)), *batches])
    cells = (boxes[:, 0:3:2] + boxes[:, 3:6:2]) / 2 // city.level.cell_metres // GROUND_CELLS
    return np.asarray(boxes[(cells == (column, row)).all(axis=1)])


def ground_body(city: CityModel, column: int, row: int) -> Body:
    """Beyond the map, the cells at its edge go on for ever, as they are drawn."""
    cells = np.arange(GROUND_CELLS)
    height, width = city.surface.shape
    rows = (row * GROUND_CELLS + cells).clip(0, height - 1)
    window = np.ix_(rows, (column * GROUND_CELLS + cells).clip(0, width - 1))
    land = city.surface[window] != Paint.WATER
    side = GROUND_CELLS * city.level.cell_metres
    rectangles = [[edge * city.level.cell_metres for edge in rectangle] for rectangle in _rectangles(land)]
    shapes = [_box((a, -WATER_METRES, b), (c, -_SKIN_METRES, d)) for a, b, c, d in rectangles]
    if rectangles:
        shapes.append(_skin(rectangles, 0.0))
    if not land.all():
        shapes.append(_box((0.0, -WATER_METRES - 1, 0.0), (side, -WATER_METRES - _SKIN_METRES, side)))
        shapes.append(_skin([[0.0, 0.0, side, side]], -WATER_METRES))
    return _scenery(shapes, (column * side, 0.0, row * side))


def _scenery(shapes: list[Shape], corner: Float3) -> Body:
    return Body("static", tuple(shapes), (*corner, 0.0, 0.0, 0.0, 1.0), scenery=True)


def _box(corner: Float3, opposite: Float3) -> Shape:
    x, y, z = corner
    i, j, k = opposite
    return Shape("box", (abs(i - x), abs(j - y), abs(k - z)), ((x + i) / 2, (y + j) / 2, (z + k) / 2))


def _skin(rectangles: list[list[float]], height: float) -> Shape:
    """Level triangles, on which dynamic bodies rest at `height`."""
    corners = [corner for a, b, c, d in rectangles for corner in ((a, 0, b), (a, 0, d), (c, 0, d), (c, 0, b))]
    triangles = (4 * np.arange(len(rectangles))[:, None] + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3)
    return mesh(np.array(corners, float), triangles, (0.0, height - MESH_MARGIN_METRES, 0.0))


def _rectangles(mask: Bools) -> list[list[int]]:
    """As left, top, right and bottom."""
    growing: dict[tuple[int, int, int], list[int]] = {}
    for row, start, stop in zip(*(each.tolist() for each in row_runs(mask)), strict=True):
        rectangle = growing[row + 1, start, stop] = growing.pop((row, start, stop), [start, row, stop, row])
        rectangle[3] += 1
    return list(growing.values())


def _boxes(boxes: Floats, origin: Float3) -> Iterator[Shape]:
    """One that has a seventh number is a post of that radius."""
    x, y, z = origin
    for left, low, back, right, high, front, *rounding in boxes.tolist():
        box = _box((left - x, low - y, back - z), (right - x, high - y, front - z))
        yield Shape("cylinder", (2 * rounding[0], high - low, 2 * rounding[0]), box.centre) if any(rounding) else box


def _lid(city: CityModel, floor: int, origin: Float3) -> Iterator[Shape]:
    slope, rise = (float(each[0]) for each in roof_slopes(city, np.array([floor])))
    if rise:
        wide, deep = (cells * city.level.cell_metres for cells in city.floors.area(floor)[2:])
        half = (rise + SLAB_METRES) / 2
        # Level rectangles, by their height above the centre and how far inside the walls they lie.
        rings = (-half, 0.0), (SLAB_METRES - half, 0.0), (half, slope)
        signs = list(itertools.product((-1, 1), repeat=2))
        points = [(x * (wide / 2 - inset), up, z * (deep / 2 - inset)) for up, inset in rings for x, z in signs]
        centre = wide / 2, city.level.floor_metres - SLAB_METRES + half, deep / 2
        yield Shape("convex", (wide, 2 * half, deep), centre, np.array(points, np.float32))
        return
    boxes = lid_boxes(city, floor) - origin * 2
    top = boxes.item(0, 4) + _BOARDS_METRES * (not city.is_top(floor))
    for left, _, back, right, _, front in boxes.tolist():
        yield _box(
            (left, min(city.level.floor_metres, top - _BOARDS_METRES) - SLAB_METRES, back),
            (right, top - _SKIN_METRES, front),
        )
    yield _skin(boxes[:, [0, 2, 3, 5]].tolist(), top)


def _ramp(flight: Flight, origin: Float3) -> Shape:
    stairs = flight.stairs
    ends = (0.0, flight.low), (stairs.run_metres, flight.high)
    corners = [(*stairs.point(along, across), up) for along, up in ends for across in (0, stairs.width_metres)]
    points = np.array([(x, up - drop, z) for x, z, up in corners for drop in (0, THICKNESS_METRES)]) - origin
    low, high = points.min(axis=0), points.max(axis=0)
    return Shape("convex", float3(high - low), float3((low + high) / 2), (points - (low + high) / 2).astype(np.float32))
