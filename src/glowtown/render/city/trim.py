"""Draws the trim of the floors near the camera, in one instanced draw. Jobs make it a little before it is needed."""

import math
from dataclasses import dataclass

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.geometry.mouldings import (
    COLUMNS,
    FRONT,
    HEIGHT,
    LENGTH,
    OUTLINE,
    REACH,
    START,
    WAY,
    FloorTrim,
    Mouldings,
)
from glowtown.city.geometry.trim import trim_floors
from glowtown.city.model import CityModel, FloorState
from glowtown.city.rays import Cut
from glowtown.core.arrays import Float3, Floats, Ints, expand
from glowtown.core.jobs import JobRunner, Pending
from glowtown.gpu.device import Device, Draw, Layout
from glowtown.render.camera.frustum import PassCache
from glowtown.render.city.skyline import Skyline
from glowtown.render.instances import Instances
from glowtown.render.passes import Pass

VERTEX: Layout = (("float", 3), ("float", 3))
MOULDING: Layout = (("float", 4), ("float", 4), ("float", 4), ("float", 3), ("float", 2))
_FURTHEST_METRES = 150.0
_USUAL_PIXELS = 600.0  # a wide lens, at 720 lines
_METRES_PER_ROOT_TRIANGLE = 1.15
"""Through that lens. The trim in a street grows with the square of its reach."""
_SLACK_METRES = 2.5
"""What is near is found again when the eye has moved this far."""
_AHEAD_METRES = 14.0
"""A floor's trim is made this long before any of it shows."""
_FLOORS_AT_ONCE = 48
_MOST_KEPT = 2000
_UNDER_A_CUT = 0.85
"""As a share of a floor. What is higher belongs to the ceiling or the roof."""


@dataclass(frozen=True, eq=False)
class _Nearby:
    """What may be seen from round one place, in any direction."""

    eye: Float3
    mouldings: Mouldings
    middles: Floats
    radii: Floats
    distances: Floats


class TrimPainter:
    def __init__(self, device: Device, city: CityModel, jobs: JobRunner, budget: int, near_faces: bool) -> None:
        """`budget` is how many triangles a pass may spend. With `near_faces`, each moulding takes 6 and not 10."""
        self._city = city
        self._jobs = jobs
        self._budget = budget
        self._defines = ("NEAR_FACES",) * near_faces
        faces = _unit_box()[: 3 if near_faces else 5]
        self._most = budget // (2 * len(faces))
        self._instances = Instances(device, faces.reshape(-1, 6))
        self._wait = False
        self.use_city(city)

    def __len__(self) -> int:
        """How many floors' trim is held."""
        return len(self._made)

    def use_city(self, city: CityModel) -> None:
        self._city = city
        self._changes = len(city.changes)
        self._made: dict[int, FloorTrim] = {}
        self._making: tuple[list[int], Pending[list[FloorTrim]]] | None = None
        self._remains: dict[int, tuple[object, Mouldings]] = {}
        self._nearby: _Nearby | None = None
        self._found_for: object = None
        self._draws = PassCache[list[Draw]]()

    def update(self, wait: bool) -> None:
        """With `wait`, the next picture lacks nothing, wherever it is taken from."""
        self._wait = wait
        city = self._city
        painted = [area for area, kind in city.changes[self._changes :] if kind == "paint"]
        self._changes = len(city.changes)
        if painted:
            # New neighbours may cover some bays, and old ones have left others bare.
            self._making = self._nearby = None
            for building in {each for area in painted for each in city.buildings_in(area.grown(2))}:
                for floor in city.floors_of(building):
                    self._made.pop(floor, None)
                    self._remains.pop(floor, None)
        self._take_in()

    def draws(self, drawing: Pass, cut: Cut, skyline: Skyline | None = None) -> list[Draw]:
        """Floors that are `cut` away lose theirs. A mirror and the sun's depth picture are too coarse for it."""
        city = self._city
        if not (len(city.floors) and city.level.dressing and self._most) or drawing.name != "main":
            return []
        eye = drawing.view.eye
        reach = min(
            _METRES_PER_ROOT_TRIANGLE * math.sqrt(self._budget) * drawing.pixels / _USUAL_PIXELS, _FURTHEST_METRES
        )
        state = reach, city.revision, cut, skyline
        nearby = self._nearby
        if not nearby or self._found_for != state or math.dist(eye, nearby.eye) > _SLACK_METRES:
            nearby = self._nearby = self._find(eye, reach, cut, skyline)
            self._found_for = state
        return self._draws.get(
            drawing.name, (nearby, drawing.frustum, drawing.defines), lambda: self._in_view(nearby, drawing)
        )

    def _in_view(self, nearby: _Nearby, drawing: Pass) -> list[Draw]:
        seen = np.flatnonzero(drawing.frustum.metres_outside(nearby.middles, nearby.distances) < nearby.radii)
        rows = nearby.mouldings[seen]
        if len(seen) > self._most:
            # Every reach is shortened alike, so that what is left out has sunk into its wall.
            shares = (nearby.distances[seen] - nearby.radii[seen]) / rows[:, REACH]
            order = np.argsort(shares, kind="stable")
            rows = rows[order[: self._most]]
            rows[:, REACH] *= min(max(shares[order[self._most]], 0.1), 1)
        if not len(rows):
            return []
        return self._instances.draws(drawing.name, rows, drawing.pipeline("trim", VERTEX, MOULDING, *self._defines))

    def _find(self, eye: Float3, reach: float, cut: Cut, skyline: Skyline | None) -> _Nearby:
        floors, metres = _floors_near(self._city, eye, reach + _AHEAD_METRES)
        self._send_for(floors.tolist())
        floors = floors[metres < reach + _SLACK_METRES]
        parts = [self._as_it_stands(floor, cut) for floor in floors.tolist() if floor in self._made]
        rows = np.concatenate([np.empty((0, COLUMNS), np.float32), *parts])

        way = rows[:, WAY]
        half = rows[:, LENGTH] / 2
        middles = rows[:, START].copy()
        middles[:, ::2] += way * half[:, None]
        middles[:, 1] += rows[:, HEIGHT] / 2
        offset = np.array(eye, np.float32) - middles
        distances = np.sqrt(np.einsum("ij,ij->i", offset, offset))
        radii = np.maximum(half, rows[:, HEIGHT] / 2) + rows[:, FRONT]
        is_near = distances - radii < rows[:, REACH] * reach + _SLACK_METRES
        is_on_a_wall = way[:, 0] * way[:, 1] == 0  # and is no door, which faces another way
        is_behind = is_on_a_wall & (offset[:, 2] * way[:, 0] - offset[:, 0] * way[:, 1] < -_SLACK_METRES)
        kept = np.flatnonzero(is_near & (~is_behind | (rows[:, REACH] == OUTLINE)))
        if skyline:
            halves = np.stack([radii[kept], rows[kept, HEIGHT] / 2, radii[kept]])
            kept = kept[~skyline.hides(middles[kept].T, halves, np.zeros(len(kept), bool))]
        rows = rows[kept]
        rows[:, REACH] *= reach
        return _Nearby(eye, rows, middles[kept], radii[kept], distances[kept])

    def _as_it_stands(self, floor: int, cut: Cut) -> Mouldings:
        city = self._city
        trim = self._made[floor]
        revision = city.floors.revision.item(floor)
        storey = city.floors.storey.item(floor)
        cut_at = cut.get(city.floors.building.item(floor), math.inf) if cut else math.inf
        if storey > cut_at:
            return trim.whole[:0]
        if not revision and storey < cut_at:
            return trim.whole
        state = revision, storey == cut_at
        if floor not in self._remains or self._remains[floor][0] != state:
            tops = trim.mouldings[:, 1] + trim.mouldings[:, HEIGHT] / 2
            kept = (city.walls.health[trim.walls] > 0) & (tops < city.level.base_of(cut_at + _UNDER_A_CUT))
            self._remains[floor] = state, trim.only(kept)
        return self._remains[floor][1]

    def _send_for(self, floors: list[int]) -> None:
        """The nearest come first."""
        if len(self._made) > _MOST_KEPT:
            self._made = {floor: self._made[floor] for floor in floors if floor in self._made}
            self._remains = {}
        self._take_in()
        if not self._making and (missing := [floor for floor in floors if floor not in self._made]):
            missing = missing if self._wait else missing[:_FLOORS_AT_ONCE]
            self._making = missing, self._jobs.submit(trim_floors(self._city, np.array(missing)))
            if self._wait:
                self._take_in()

    def _take_in(self) -> None:
        if self._making and (self._wait or self._making[1].done()):
            floors, job = self._making
            self._made.update(zip(floors, job.result(), strict=True))
            self._making = self._nearby = None


def _floors_near(city: CityModel, eye: Float3, reach: float) -> tuple[Ints, Floats]:
    """Those that stand and aren't built from a kit, the nearest first, and how far off each is."""
    x, y, z = eye
    cell = city.level.cell_metres
    rows, columns = Area.under(x - reach, z - reach, x + reach, z + reach, cell).window
    buildings = np.unique(city.building_at[rows, columns][::2, ::2])  # no lot is narrower than two cells
    has_kit = np.array([bool(kind.kit) for kind in city.level.legend.building_types])
    buildings = buildings[(buildings >= 0) & ~has_kit[city.buildings.type[buildings]]]
    owner, storey = expand(city.buildings.floor_count[buildings])
    floors = city.buildings.first_floor[buildings][owner] + storey
    table = city.floors
    across, down = (
        np.maximum(np.abs((start[floors] + size[floors] / 2) * cell - at) - size[floors] * (cell / 2), 0)
        for start, size, at in ((table.x, table.width, x), (table.y, table.height, z))
    )
    up = np.maximum(np.abs(city.level.base_of(storey + 0.5) - y) - city.level.floor_metres / 2, 0)
    metres = np.sqrt(across * across + down * down + up * up)
    near = np.flatnonzero((metres < reach) & (table.state[floors] == FloorState.STANDING))
    near = near[np.argsort(metres[near], kind="stable")]
    return floors[near], metres[near]


def _unit_box() -> Floats:
    """(5, 6, 6): the corners and the normal of two triangles for its front, top, right end, underside and left end."""
    faces = [
        ((0, 0, 1), [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]),
        ((0, 1, 0), [(0, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)]),
        ((1, 0, 0), [(1, 0, 1), (1, 0, 0), (1, 1, 0), (1, 1, 1)]),
        ((0, -1, 0), [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)]),
        ((-1, 0, 0), [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)]),
    ]
    return np.array([[(*corners[at], *normal) for at in (0, 1, 2, 0, 2, 3)] for normal, corners in faces], np.float32)
