"""Chooses the piece of the world that becomes the map, and which way up it lies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.level.level import Level
from glowtown.osm import tags
from glowtown.osm.extract import Feature
from glowtown.osm.reading import Bounds

CELL_METRES = Level.cell_metres
_EQUATOR_METRES_PER_DEGREE = 111_319.5
_ECCENTRICITY_SQUARED = 0.00669438
_FEWEST_CELLS = 32
_MARGIN_CELLS = 6


@dataclass(frozen=True)
class Frame:
    """A flat projection, which is true to within a metre over a few kilometres."""

    centre: tuple[float, float]
    """Latitude and longitude."""
    north: float = 0.0
    """In degrees clockwise from the top of the map."""
    corner: tuple[float, float] = (0.0, 0.0)
    """The top left of the map, in cells from the centre."""
    width: int = 0
    height: int = 0

    def metres(self, points: Floats) -> Floats:
        """East and south of the centre, from (n, 2) latitudes and longitudes."""
        return np.asarray(((points - self.centre + 180) % 360 - 180)[:, ::-1] * self._metres_per_degree)

    def cells(self, points: Floats) -> Floats:
        """(n, 2): x and y on the map."""
        return turned(self.metres(points), math.radians(self.north)) / CELL_METRES - self.corner

    @property
    def middle(self) -> tuple[float, float]:
        """The latitude and longitude of the middle of the map."""
        cells = np.add(self.corner, (self.width / 2, self.height / 2))
        east, north = (turned(cells * CELL_METRES, -math.radians(self.north)) / self._metres_per_degree).tolist()
        return self.centre[0] + north, (self.centre[1] + east + 180) % 360 - 180

    @cached_property
    def _metres_per_degree(self) -> Floats:
        """East for longitude, and south for latitude."""
        latitude = math.radians(self.centre[0])
        bulge = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
        scales = math.cos(latitude) / bulge**0.5, -(1 - _ECCENTRICITY_SQUARED) / bulge**1.5
        return np.asarray(np.multiply(scales, _EQUATOR_METRES_PER_DEGREE))


def turned(points: Floats, radians: float) -> Floats:
    """Clockwise on the map."""
    cosine, sine = math.cos(radians), math.sin(radians)
    return np.asarray(points @ np.array([[cosine, sine], [-sine, cosine]]))


def corners_of(bounds: Bounds) -> Floats:
    south, west, north, east = bounds
    return np.array([(north, west), (north, east), (south, east), (south, west)])


def built_up_middle(points: Floats, metres: float) -> tuple[float, float]:
    """The middle of the densest patch of that size. It is found by a grid, and then by mean shift."""
    side = metres / 2 / _EQUATOR_METRES_PER_DEGREE
    rows = np.floor(points[:, 0] / side)
    columns = np.floor(points[:, 1] * np.cos(np.radians(rows * side)) / side)
    _, square, counts = np.unique(rows * 1e7 + columns, return_inverse=True, return_counts=True)
    centre = points[square == counts.argmax()].mean(axis=0)
    for _ in range(8):
        is_near = np.hypot(*Frame((centre[0], centre[1])).metres(points).T) <= 0.7 * metres
        centre += ((points[is_near] - centre + 180) % 360 - 180).mean(axis=0)
    return float(centre[0]), float(centre[1])


def main_direction(steps: Floats, weights: Floats) -> float:
    """How far a grid of these steps is turned clockwise, in radians up to an eighth of a turn either way.

    Raising a direction to the fourth power makes all four of a grid's directions one.
    """
    directions = np.exp(4j * np.arctan2(steps[:, 1], steps[:, 0]))
    # Where two grids meet, their mean suits neither. So the commonest direction is found first, and then refined.
    bins = np.round(np.angle(directions) / (2 * np.pi) * 45).astype(np.intp) % 45
    totals = np.bincount(bins, weights, 45)
    commonest = np.exp(2j * np.pi * (2 * totals + np.roll(totals, 1) + np.roll(totals, -1)).argmax() / 45)
    is_alike = np.abs(np.angle(directions / commonest)) < np.radians(16)
    return float(np.angle((directions * weights)[is_alike].sum())) / 4


def choose_frame(
    features: Sequence[Feature], centre: tuple[float, float], metres: float, covered: Floats, fit: bool, move: bool
) -> Frame:
    """`covered` outlines what the file has. With `fit` the map may shrink to that, and with `move` slide onto it."""
    frame = Frame(centre)
    frame = replace(frame, north=round(-math.degrees(_street_direction(features, frame, metres)), 1) + 0.0)
    side = round(metres / CELL_METRES)
    outline = frame.cells(covered)
    low, high = outline.min(axis=0), outline.max(axis=0)
    corner = np.full(2, -side / 2)
    size = np.full(2, side)
    if move:
        corner = np.where(high - low > side, np.clip(corner, low, high - side), (low + high - side) / 2)
    if fit:
        near, far = np.maximum(corner, low - _MARGIN_CELLS), np.minimum(corner + side, high + _MARGIN_CELLS)
        size = np.clip(np.round(far - near), _FEWEST_CELLS, side).astype(int)
        corner = (near + far - size) / 2
    return replace(frame, corner=(float(corner[0]), float(corner[1])), width=int(size[0]), height=int(size[1]))


def _street_direction(features: Sequence[Feature], frame: Frame, metres: float) -> float:
    """Long, wide streets count for most. With no streets, walls decide."""
    for weight_of in (lambda each: tags.is_street(each) * tags.road_metres(each), tags.is_building):
        lines = [(way.points, weight) for each in features if (weight := weight_of(each.tags)) for way in each.ways]
        if not lines:
            continue
        starts = frame.metres(np.concatenate([points[:-1] for points, _ in lines]))
        steps = frame.metres(np.concatenate([points[1:] for points, _ in lines])) - starts
        lengths = np.hypot(*steps.T)
        weights = np.repeat([weight for _, weight in lines], [len(points) - 1 for points, _ in lines]) * lengths
        is_inside = np.hypot(*(starts + steps / 2).T) < 0.6 * metres
        if weights[is_inside].any():
            return main_direction(steps[is_inside], weights[is_inside])
    return 0.0
