"""The city's solid shapes, of which only the floors and the squares of ground near bodies are in the physics world."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from glowtown.city.geometry.floors import SLAB_METRES
from glowtown.city.geometry.ground import BED_LEVEL
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, WALL_METRES, CityModel, FloorState, Opening, Side
from glowtown.city.roofs import HIGHEST_RISE_METRES, PARAPET_DROP_METRES, roof_slopes
from glowtown.core.arrays import Bools, Float3, Floats, Ints, row_runs
from glowtown.level.legend import Paint
from glowtown.physics.interface import FASTEST, MESH_MARGIN_METRES, Body, Shape
from glowtown.physics.shapes import mesh
from glowtown.sim.bodies.table import BodyTable
from glowtown.world.events import CITY
from glowtown.world.world import TICK_SECONDS

_TILE_METRES = 8.0
_MARGIN_METRES = FASTEST * TICK_SECONDS + 1
_MOST_RINGS = 32
_AXIS_TILES = 1 << 15
_TIDY_TICKS = 60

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
        """The body of each, unless it is gone, and which of its pieces stood then."""
        self._revisions: dict[int, int] = {}
        self._ground: dict[_Square, int] = {}
        self._revision = city.revision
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
        if len(rows):
            for zone in sorted(self._zones_of(rows) - self._zones.keys()):
                self._add_zone(zone)
        if self._untidy_ticks is not None:
            self._untidy_ticks += 1
            if self._untidy_ticks > _TIDY_TICKS:
                self._tidy()

    def tidy_soon(self) -> None:
        self._untidy_ticks = self._untidy_ticks or 0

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
        floors = [
            int(city.buildings.first_floor[building]) + storey
            for building in sorted(set(window.ravel().tolist()) - {-1})
            for storey in range(lowest, min(storeys.stop, int(city.buildings.floor_count[building])))
        ]
        side = GROUND_CELLS * city.level.cell_metres
        heights = span(y, 1.0)
        near_ground = heights.start <= 0 and heights.stop >= -WATER_METRES
        squares = list(itertools.product(span(x, side), span(z, side))) if near_ground else []
        self._zones[zone] = floors, squares
        for floor in floors:
            if floor not in self._floors:
                self._build_floor(floor)
        for square in squares:
            if square not in self._ground:
                self._ground[square] = self._table.insert(ground_body(city, *square), CITY)
        self.tidy_soon()

    def _build_floor(self, floor: int) -> None:
        self._revisions[floor] = int(self._city.floors.revision[floor])
        state = _solid_state(self._city, floor)
        handle, built = self._floors.get(floor, (None, None))
        # Cracks change only its look, and mustn't wake what lies on it.
        if state != built:
            if handle is not None:
                self._table.discard(handle)
            self._floors[floor] = self._table.insert(floor_body(self._city, floor), CITY) if state else None, state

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


def _standing_pieces(city: CityModel, floor: int) -> Bools:
    """A hole that is boarded up counts."""
    pieces = city.floors.pieces(floor)
    return (city.walls.health[pieces] > 0) | (city.walls.boards[pieces] > 0)


def _solid_state(city: CityModel, floor: int) -> bytes:
    """All that its shapes depend on. It is empty if nothing is left: no walls, no slab underfoot and no roof."""
    if city.floors.state[floor] != FloorState.STANDING:
        return b""
    boarded = city.walls.boards[city.floors.pieces(floor)] > 0
    return _standing_pieces(city, floor).tobytes() + boarded.tobytes() + bytes([_has_lost_its_top(city, floor)])


def _has_lost_its_top(city: CityModel, floor: int) -> bool:
    return bool(not city.is_top(floor) and city.floors.state[floor + 1] != FloorState.STANDING)


def floor_body(city: CityModel, floor: int) -> Body:
    floors = city.floors
    cell = city.level.cell_metres
    wide, deep = int(floors.width[floor]) * cell, int(floors.height[floor]) * cell
    storey = int(floors.storey[floor])
    shapes = [*_walls(city, floor, wide, deep), *_roof(city, floor, wide, deep)]
    if storey:
        shapes.append(_box((0.0, -SLAB_METRES, 0.0), (wide, _BOARDS_METRES - _SKIN_METRES, deep)))
        shapes.append(_skin([[0.0, 0.0, wide, deep]], _BOARDS_METRES))
    x, z = int(floors.x[floor]) * cell, int(floors.y[floor]) * cell
    return _scenery(shapes, (x, city.level.base_of(storey), z))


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


def _walls(city: CityModel, floor: int, wide: float, deep: float) -> Iterator[Shape]:
    """One box for each unbroken stretch."""
    walls = city.walls
    standing = _standing_pieces(city, floor).tolist()
    pieces = city.floors.pieces(floor)
    doors = np.flatnonzero((walls.opening[pieces] == Opening.DOOR) & (walls.boards[pieces] == 0)).tolist()
    beside_door = (1 - DOOR_WIDTH) / 2
    corner = 0

    def stretch(side: Side, start: float, stop: float, foot: float = 0.0) -> Shape:
        start, stop = start * city.level.cell_metres, stop * city.level.cell_metres
        (x, z), (i, k) = (
            ((0.0, start), (WALL_METRES, stop)),
            ((start, deep), (stop, deep - WALL_METRES)),
            ((wide, deep - start), (wide - WALL_METRES, deep - stop)),
            ((wide - start, 0.0), (wide - stop, WALL_METRES)),
        )[side]
        return _box((x, foot, z), (i, city.level.floor_metres, k))

    for side, cells in zip(Side, (int(city.floors.height[floor]), int(city.floors.width[floor])) * 2, strict=True):
        start = 0.0
        for place in range(cells + 1):
            piece = (corner + place) % len(standing)
            if place == cells or not standing[piece]:
                if start < place:
                    yield stretch(side, start, place)
                start = place + 1
            elif piece in doors and walls.side[pieces.start + piece] == side:
                yield stretch(side, start, place + beside_door)
                start = place + 1 - beside_door
                yield stretch(side, place + beside_door, start, DOOR_HEIGHT * city.level.floor_metres)
        corner += cells - 1


def _roof(city: CityModel, floor: int, wide: float, deep: float) -> Iterator[Shape]:
    eaves = city.level.floor_metres
    slope, rise = (float(each[0]) for each in roof_slopes(city, np.array([floor])))
    if not city.is_top(floor):
        if city.floors.wall_count[floor + 1] != city.floors.wall_count[floor] or _has_lost_its_top(city, floor):
            yield _box((0.0, eaves - SLAB_METRES, 0.0), (wide, eaves, deep))
    elif rise:
        half = (rise + SLAB_METRES) / 2
        # Level rectangles, by their height above the centre and how far inside the walls they lie.
        rings = (-half, 0.0), (SLAB_METRES - half, 0.0), (half, slope)
        signs = list(itertools.product((-1, 1), repeat=2))
        points = [(x * (wide / 2 - inset), up, z * (deep / 2 - inset)) for up, inset in rings for x, z in signs]
        centre = wide / 2, eaves - SLAB_METRES + half, deep / 2
        yield Shape("convex", (wide, 2 * half, deep), centre, np.array(points, np.float32))
    else:
        yield _box((0.0, eaves - PARAPET_DROP_METRES - SLAB_METRES, 0.0), (wide, eaves - PARAPET_DROP_METRES, deep))
