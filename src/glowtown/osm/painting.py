"""Paints features onto a map: buildings, and round them parks, water, roads and the marks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from glowtown.core.arrays import Bools, Bytes, Floats, cells_of, grown
from glowtown.level.legend import DEFAULT_LEGEND, Paint
from glowtown.level.level import Pin
from glowtown.osm import raster, tags
from glowtown.osm.buildings import pin_buildings
from glowtown.osm.extract import Feature
from glowtown.osm.frame import CELL_METRES, Frame
from glowtown.osm.lots import fit_lots
from glowtown.osm.outlines import detour, rings_of, sea
from glowtown.osm.tags import Tags

_THINNEST_LINE = 1.42
"""In cells. Any thinner, and the cells of a diagonal would touch only at their corners."""
_REACH_CELLS = 30
_EDGE_CELLS = 12
_GARDEN_CELLS = 5
_GARDEN_SHARE = 0.3
_SMALLEST_PATCH_CELLS = 8
_SPAWN_MARKS = 8
_SPAWN_CLEARANCE_CELLS = 12

_Window = tuple[slice, slice]


class _Shape(NamedTuple):
    lines: list[Floats]
    tags: Tags
    is_area: bool


def paint_features(features: Sequence[Feature], frame: Frame, covered: Floats) -> tuple[Bytes, tuple[Pin, ...]]:
    """`covered` is an outline, in cells, beyond which the file may lack things."""
    return _Painter(features, frame, covered).paint()


class _Painter:
    def __init__(self, features: Sequence[Feature], frame: Frame, covered: Floats) -> None:
        self._size = frame.width, frame.height
        outside = np.pad(~raster.fill([covered], *self._size), 1, constant_values=True)
        self._well_inside = ~grown(outside, _EDGE_CELLS)[1:-1, 1:-1]
        self._shapes = list(_shapes_on_the_map(features, frame))
        self._buildings = [
            (shape.tags, rings)
            for shape in self._shapes
            if shape.is_area and tags.is_building(shape.tags) and (rings := rings_of(shape.lines)[0])
        ]
        self._is_built = self._blank()
        for _, rings in self._buildings:
            window, inside = raster.fill_within(rings, *self._size)
            self._is_built[window] |= inside

    def paint(self) -> tuple[Bytes, tuple[Pin, ...]]:
        paint = self._blank().astype(np.uint8)
        streets = self._lines(lambda own: _whole_cells(tags.road_metres(own), 1 + tags.is_street(own)))
        middles = self._lines(lambda own: _THINNEST_LINE * tags.is_street(own))
        pins = self._add_buildings(paint, streets, middles)
        is_free = paint == Paint.GROUND
        by_walls = grown(~is_free, 1)

        parks = self._areas(tags.is_green) & ~self._areas(tags.is_pitch)
        water = self._water() & is_free
        squares = self._areas(tags.is_paved) & ~parks
        walkways = self._lines(lambda own: 2 * tags.is_walkway(own)) & grown(water, 2)
        tramways = self._lines(lambda own: 2 * tags.is_tramway(own))
        # A road gives way to a pavement along each wall, as long as a lane is left.
        lanes = streets & self._lines(lambda own: 2 * (tags.road_metres(own) > 0))
        roads = _without_slits(streets | squares | walkways | tramways) & (lanes | ~by_walls) & is_free
        gardens = self._gardens() & ~(by_walls | grown(roads, 1) | self._lines(lambda own: 1.5 * ("highway" in own)))

        paint[_without_specks((parks | gardens) & is_free)] = Paint.PARK
        paint[water] = Paint.WATER
        paint[_without_specks(roads)] = Paint.ROAD
        _add_marks(paint, middles)
        return paint, pins

    def _add_buildings(self, paint: Bytes, streets: Bools, middles: Bools) -> tuple[Pin, ...]:
        lots = fit_lots([rings for _, rings in self._buildings], streets, middles)
        standing = [(own, fitted) for (own, _), fitted in zip(self._buildings, lots, strict=True) if fitted]
        districts = self._values(lambda own: _paint_of(tags.district_type(own)))
        part_floors = self._values(lambda own: tags.tagged_floors(own) * ("building:part" in own))
        return pin_buildings(standing, paint, districts, part_floors)

    def _gardens(self) -> Bools:
        """Residential land that is thinly built on. As plain ground, it would be paved from house to house."""
        gardens = self._blank()
        by_houses = grown(self._is_built, _GARDEN_CELLS)
        for shape in self._shapes:
            if shape.is_area and shape.tags.get("landuse") == "residential":
                rings, is_broken = rings_of(shape.lines)
                window, inside = raster.fill_within(rings, *self._size)
                inside = (inside | is_broken) & by_houses[window]
                if self._is_built[window][inside].sum() < _GARDEN_SHARE * inside.sum():
                    gardens[window] |= inside
        return gardens

    def _blank(self) -> Bools:
        return np.zeros(self._size[::-1], bool)

    def _water(self) -> Bools:
        coastlines = [line for shape in self._shapes if _is_coast(shape.tags) for line in shape.lines]
        areas = self._areas(tags.is_water)
        # A river that has banks also has a line down its middle, which may be wider than they are, or cross an island.
        rivers = [
            (line, _whole_cells(metres, 1))
            for shape in self._shapes
            if (metres := tags.waterway_metres(shape.tags))
            for line in shape.lines
        ]
        unbanked = raster.stroke([(line, _THINNEST_LINE) for line, _ in rivers], *self._size) & ~grown(areas, 1)
        reach = int(max((cells for _, cells in rivers), default=0) / 2) + 2
        lines = raster.stroke(rivers, *self._size) & grown(unbanked, reach)
        return _without_specks(sea(coastlines, *self._size) | areas | lines)

    def _lines(self, thickness_of: Callable[[Tags], float]) -> Bools:
        lines = [
            (line, thickness)
            for shape in self._shapes
            if not shape.is_area and (thickness := thickness_of(shape.tags))
            for line in shape.lines
        ]
        return raster.stroke(lines, *self._size)

    def _areas(self, is_wanted: Callable[[Tags], bool]) -> Bools:
        return self._values(is_wanted) > 0

    def _values(self, value_of: Callable[[Tags], int]) -> Bytes:
        """The greatest among the areas that cover each cell."""
        values = self._blank().astype(np.uint8)
        for shape in self._shapes:
            if shape.is_area and (value := value_of(shape.tags)):
                window, inside = self._filled(shape)
                values[window] = np.maximum(values[window], inside * np.uint8(value))
        return values

    def _filled(self, shape: _Shape) -> tuple[_Window, Bools]:
        rings, is_broken = rings_of(shape.lines)
        if is_broken and tags.is_wild(shape.tags):
            return np.s_[:, :], self._mended(shape.lines)
        return raster.fill_within(rings, *self._size)

    def _mended(self, lines: list[Floats]) -> Bools:
        """A stretch of shore doesn't say which side its lake is on, but the town is on the other."""
        middle = np.array(self._size) / 2

        def at_the_edge(start: Floats, end: Floats) -> Floats:
            is_a_slip = self._is_well_inside(start) or self._is_well_inside(end)
            return np.empty((0, 2)) if is_a_slip else detour(start, end, middle)

        likeliest, detoured = (
            raster.fill(rings_of(lines, bridge)[0], *self._size)
            for bridge in (at_the_edge, partial(detour, middle=middle))
        )
        # Another way of closing it must spare far more of the town.
        choices = (likeliest, 1), (detoured, 3), (~detoured, 3)
        return min(choices, key=lambda choice: int((choice[0] & self._is_built).sum()) * choice[1])[0]

    def _is_well_inside(self, point: Floats) -> bool:
        x, y = point
        return bool(0 <= x < self._size[0] and 0 <= y < self._size[1] and self._well_inside[int(y), int(x)])


def _shapes_on_the_map(features: Sequence[Feature], frame: Frame) -> Iterator[_Shape]:
    far = frame.width + _REACH_CELLS, frame.height + _REACH_CELLS
    for ways, own, is_relation in features:
        if tags.is_hidden(own) or not ways:
            continue
        lines = [frame.cells(way.points) for way in ways]
        points = np.concatenate(lines)
        is_near = (np.fmax.reduce(points) > -_REACH_CELLS).all() and (np.fmin.reduce(points) < far).all()
        if is_near:
            is_area = is_relation or (ways[0].is_closed and tags.is_area(own))
            yield _Shape(lines, own, is_area)


def _is_coast(own: Tags) -> bool:
    return own.get("natural") == "coastline"


def _paint_of(meaning: str) -> int:
    return DEFAULT_LEGEND.meanings.index(meaning) if meaning else 0


def _whole_cells(metres: float, fewest: int) -> float:
    """With a width in between, a straight line would swell and shrink by a cell."""
    return max(int(metres / CELL_METRES + 0.5), fewest, _THINNEST_LINE) if metres else 0


def _without_slits(roads: Bools) -> Bools:
    """Fills the gaps of one cell that come and go between two carriageways."""
    filled = roads.copy()
    filled[1:-1] |= roads[2:] & roads[:-2]
    filled[:, 1:-1] |= roads[:, 2:] & roads[:, :-2]
    return filled


def _without_specks(mask: Bools) -> Bools:
    regions = raster.regions(mask)
    return np.asarray(mask & (np.bincount(regions.ravel()) >= _SMALLEST_PATCH_CELLS)[regions])


def _add_marks(paint: Bytes, street_middles: Bools) -> None:
    """The start is near the middle of the map, and the spawn marks are far apart. All are on its largest network."""
    roads = paint == Paint.ROAD
    if not roads.any():
        return
    regions = raster.regions(roads)
    network = regions == np.bincount(regions[roads]).argmax()
    # A mark hides its own cell's paint, which is told from the cells round it.
    edged = np.pad(network, 1).astype(np.uint8)
    is_clear = network & (edged[2:, 1:-1] + edged[:-2, 1:-1] + edged[1:-1, 2:] + edged[1:-1, :-2] >= 3)
    dry = is_clear & ~grown(paint == Paint.WATER, 2)
    y, x = cells_of(next(cells for cells in (dry & street_middles, dry, is_clear, network) if cells.any()))
    start = np.hypot(x - paint.shape[1] / 2, y - paint.shape[0] / 2).argmin()
    paint[y[start], x[start]] = Paint.START
    gaps = np.hypot(x - x[start], y - y[start])
    for _ in range(_SPAWN_MARKS):
        if gaps[mark := gaps.argmax()] < _SPAWN_CLEARANCE_CELLS:
            break
        paint[y[mark], x[mark]] = Paint.SPAWN
        gaps = np.minimum(gaps, np.hypot(x - x[mark], y - y[mark]))
