"""Brings the models of a wall kit into one frame, with the origin at the foot of a cell's middle.

A straight one is then the south wall, and a corner is the south-west one. The plain straight wall is stretched to a
cell and a floor. The rest take its transform if they were made to its scale, and are otherwise stretched likewise.
"""

from dataclasses import dataclass, replace

import numpy as np

from glowtown.city.model import SIDE_START, WALL_METRES
from glowtown.core.arrays import Floats
from glowtown.level.level import Level
from glowtown.mesh.model import Model
from glowtown.mesh.pose import bounds_of, flattened, matrices_of

_HALF = 0.5**0.5
QUARTER_TURNS = np.array([(0, 0, 0, 1), (0, _HALF, 0, _HALF), (0, 1, 0, 0), (0, -_HALF, 0, _HALF)])
_OVERLAP = 1.004  # in height, so that a wall's top doesn't flicker with the terrace that it meets
_CLEARLY_OFF_CENTRE = 0.04
# As shares of the plain wall's size:
_SAME = 0.03
_WIDEST = 1.35  # with a canopy that overhangs its neighbours
_NARROWEST = 0.4  # as a ruin that is only part of a wall
_FOOTING = 0.15  # how far a piece may be sunk or raised on purpose


@dataclass(frozen=True, eq=False)
class _Wall:
    """A model that has been turned to run along X, with its front toward +Z."""

    model: Model
    low: Floats
    high: Floats
    back: float
    front: float
    """The z of the faces of the wall itself, whatever sticks out of it."""

    @staticmethod
    def of(model: Model, quarters: int = 0) -> "_Wall":
        model = _turned(model, quarters)
        low, high = bounds_of(model).astype(np.float64)
        back, front = (_main_face(model, 2, way) for way in (-1, 1))
        return _Wall(model, low, high, *sorted((back, front)))

    @property
    def size(self) -> Floats:
        return np.maximum(self.high - self.low, 1e-9)

    @property
    def middle(self) -> float:
        return (self.back + self.front) / 2

    @property
    def thickness(self) -> float:
        return self.front - self.back


class KitFitter:
    """Fits pieces by a kit's plain straight wall. Its front is +Z if it runs along X, or +X if it runs along Z."""

    def __init__(self, plain: Model, level: Level) -> None:
        self._half = level.cell_metres / 2
        self._height = level.floor_metres * _OVERLAP
        self._quarters = _quarters_to_run_along_x(plain)
        self._plain = _Wall.of(plain, self._quarters)
        self._scale, self._shift = self._stretch_of(self._plain)

    def straight(self, model: Model) -> Model:
        # The plain wall's own turn is tried first, since a deep balcony hides which way a piece runs.
        turned = _Wall.of(model, self._quarters)
        wall = turned if self._is_to_scale(turned) else _Wall.of(model, _quarters_to_run_along_x(model))
        if not self._is_to_scale(wall):
            return _moved(wall.model, *self._stretch_of(wall))
        return _moved(wall.model, self._scale, self._shift - self._origin_of(wall) * self._scale)

    def corner(self, model: Model, named: int) -> Model:
        """`named` is the corner that the kit gives it as."""
        wall = _Wall.of(model, 1 - _corner_kind(model, named))
        plain = self._plain
        inside, outside = np.array([plain.low[2], plain.front]) * self._scale[2] + self._shift[2]
        is_as_thick = abs(wall.thickness - plain.thickness) < 0.15 * plain.thickness
        is_as_tall = abs(wall.size[1] / plain.size[1] - 1) < _SAME
        has_arms = wall.size[::2].min() > 1.5 * (plain.front - plain.low[2]) and wall.thickness < wall.size[2] / 1.5
        if not (has_arms and (is_as_thick or is_as_tall)):
            box = np.array([[-outside, 0, -self._half], [self._half, self._height, outside]])
            scale = np.where(wall.size > 1e-9, (box[1] - box[0]) / wall.size, 1)
            return _moved(wall.model, scale, box[0] - wall.low * scale)
        # Artists put a corner's origin in many places, so it is lined up by the outer faces of its arms.
        faces = np.array([_main_face(wall.model, 0, -1), self._origin_of(wall)[1] + plain.low[1], wall.front])
        lined_up = _moved(wall.model, self._scale, np.array([-outside, 0, outside]) - faces * self._scale)
        return _with_arms_reaching(lined_up, inside, self._half)

    def _stretch_of(self, wall: _Wall) -> tuple[Floats, Floats]:
        """The scale and the shift that make it fill a cell's side. Its thickness keeps in step with its length."""
        across = 2 * self._half / wall.size[0]
        scale = np.array([across, self._height / wall.size[1], across])
        goal = np.array([-self._half, 0, self._half - WALL_METRES / 2])
        return scale, goal - np.array([*wall.low[:2], wall.middle]) * scale

    def _is_to_scale(self, wall: _Wall) -> bool:
        plain = self._plain
        length, height, _ = wall.size / plain.size
        if abs(length - 1) < _SAME:
            return True
        if abs(length - height) < _SAME:  # the same shape, in other units
            return False
        is_as_thick = abs(wall.thickness - plain.thickness) < _SAME * plain.thickness
        return bool(1 < length < _WIDEST or (_NARROWEST < length < 1 and height < 1 + _SAME and is_as_thick))

    def _origin_of(self, wall: _Wall) -> Floats:
        """Where the plain wall's origin lies in another's axes. It is the same, along each axis where that makes sense.

        Otherwise the two were laid out side by side, or each was centred on its own bounds.
        """
        plain = self._plain
        left, foot, _ = (wall.low - plain.low) / plain.size
        right = (wall.high[0] - plain.high[0]) / plain.size[0]
        is_beside = min(left, right) > _SAME or max(left, right) < -_SAME
        depths, areas = _faces(wall.model, 2, 1)
        is_flush = areas[np.abs(depths - plain.front) < 0.005 * plain.size[0]].sum() > areas.sum() / 5
        is_in_line = is_flush or abs(wall.middle - plain.middle) < plain.thickness / 4
        offset = (left + right) / 2 * plain.size[0], foot * plain.size[1], wall.middle - plain.middle
        return np.where([is_beside, abs(foot) > _FOOTING, not is_in_line], offset, 0)


def _quarters_to_run_along_x(model: Model) -> int:
    length, _, thickness = np.ptp(bounds_of(model), axis=0)
    return -int(thickness > length)


def _triangles(model: Model) -> tuple[Floats, Floats]:
    """(n, 3) each: their middles, and normals that are as long as their areas. The model has been flattened."""
    corners = np.concatenate([part.positions[part.triangles] for part in model.parts]).astype(np.float64)
    return corners.mean(axis=1), np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def _faces(model: Model, axis: int, way: int) -> tuple[Floats, Floats]:
    """Where each triangle lies along an axis, and its area as seen from one end of that."""
    middles, normals = _triangles(model)
    seen = np.maximum(normals[:, axis] * way, 0)
    return middles[:, axis], seen if seen.any() else np.abs(normals[:, axis])  # a sheet has only one side


def _main_face(model: Model, axis: int, way: int) -> float:
    """The median by area of `_faces`."""
    depths, areas = _faces(model, axis, way)
    order = np.argsort(depths, kind="stable")
    return float(depths[order[areas[order].cumsum().searchsorted(areas.sum() / 2)]])


def _corner_kind(model: Model, named: int) -> int:
    """Packs rarely say which way their corner faces, but an L's surface lies toward its elbow."""
    middles, normals = _triangles(flattened(model))
    areas = np.sqrt((normals * normals).sum(axis=1))
    low, high = bounds_of(model)
    x, _, z = (areas @ middles / areas.sum() - (low + high) / 2) / np.maximum(high - low, 1e-9)
    if min(abs(x), abs(z)) < _CLEARLY_OFF_CENTRE:
        return named
    return int(SIDE_START.tolist().index([x > 0, z > 0]))


def _with_arms_reaching(corner: Model, elbow: float, half: float) -> Model:
    """Only what is beyond the elbow is stretched to the cell's edges, so the arms stay as thick as the walls."""
    low, high = bounds_of(corner)
    parts = []
    for part in corner.parts:
        positions = part.positions.copy()
        for axis, way, end in ((0, 1, high[0]), (2, -1, -low[2])):
            beyond = np.maximum(positions[:, axis] * way + elbow, 0)
            positions[:, axis] += way * beyond * ((half - end) / max(end + elbow, 1e-6))
        parts.append(replace(part, positions=positions))
    return replace(corner, parts=tuple(parts))


def _turned(model: Model, quarters: int) -> Model:
    return flattened(model, matrices_of(np.array([0, 0, 0, *QUARTER_TURNS[quarters % 4], 1, 1, 1])))


def _moved(model: Model, scale: Floats, shift: Floats) -> Model:
    return flattened(model, matrices_of(np.array([*shift, 0, 0, 0, 1, *scale])))
