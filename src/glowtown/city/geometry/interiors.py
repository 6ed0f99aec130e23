"""Meshes what stands inside a floor: the rooms' floors, the ceiling, partitions and stairs. Furniture is instanced."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from glowtown.city.damage import damage_stages, planks_of
from glowtown.city.geometry.decor import BOARDS_METRES, CUT_EDGE, DECORS, PLANK_HEIGHTS, Decor, decor_of, usual_decor
from glowtown.city.interior.pieces import STAIRS_SLOT, InnerPiece
from glowtown.city.interior.plan import PARTITION_METRES, Edge, Plan, plan_of
from glowtown.city.interior.stairs import RAIL_HEIGHT_METRES, RAIL_METRES, THICKNESS_METRES, Box, Flight, flight_of
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, SLAB_METRES, WALL_METRES, CityModel, Material
from glowtown.city.solids import Rectangle, around, round_the_well
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Float3
from glowtown.level.legend import Colour
from glowtown.mesh.quads import Quads, face_normals, make_quads

_Look = tuple[int, Colour]
"""A tile and a tint."""
_TRIM: _Look = Tile.TRIM, (255, 255, 252)
_RAIL: _Look = Tile.TRIM, (136, 96, 68)
_CUT: _Look = Tile.TRIM, CUT_EDGE
_RUBBLE: _Look = Tile.RUBBLE, (255, 255, 255)
_PLANK: _Look = Tile.FLOORBOARDS, (255, 240, 216)
_NOSING_METRES = 0.05
_STUMP_METRES = 0.14
_PICTURED = "hallway", "living_room", "dining_room", "bedroom", "lobby", "core", "office", "open_office", "meeting_room"
_PAINTINGS = (
    ((150, 196, 226), (104, 156, 96)), ((244, 190, 130), (150, 92, 110)), ((226, 226, 214), (70, 116, 160)),
    ((60, 76, 120), (226, 176, 84)),
)  # fmt: skip
"""The colours of a sky and of the land under it."""
CUT_METRES = 1.3
"""The height to which a cut-away lowers partitions, so that nobody is hidden behind one."""
_STAGES = [
    damage_stages(np.arange(161), np.full(161, material)).tolist() for material in (Material.PLASTER, Material.CONCRETE)
]


def mesh_interior(city: CityModel, floor: int, is_bare: bool) -> Quads:
    """A bare floor is the highest of a building that is cut away."""
    builder = _Builder(city, floor, is_bare)
    builder.add_floor_and_ceiling()
    builder.add_partitions()
    builder.add_stairs()
    return builder.finish()


class _Builder:
    def __init__(self, city: CityModel, floor: int, is_bare: bool) -> None:
        self._city = city
        self._floor = floor
        self._is_bare = is_bare
        self._plan: Plan | None = plan_of(city, floor)
        self._area = city.floors.area(floor)
        self._cell = city.level.cell_metres
        storey = city.floors.storey.item(floor)
        self._base = city.level.base_of(storey)
        self._ceiling = city.level.base_of(storey + 1) - SLAB_METRES
        self._flight = flight_of(city, floor)
        self._below = flight_of(city, floor - 1) if storey else None
        self._usual = DECORS[usual_decor(city, city.floors.building[[floor]]).item()]
        self._corners: list[Sequence[Float3]] = []
        self._looks: list[tuple[int, ...]] = []

    def add_floor_and_ceiling(self) -> None:
        x, y, width, height = self._area
        cell = self._cell
        inset = WALL_METRES / 2  # inside the walls, where no edge can show through
        west, north, east, south = self._area.in_metres(cell)
        outline = west, north, east, south = west + inset, north + inset, east - inset, south - inset
        well = self._below.stairs.well if self._below else None
        for row in range(y, y + height):
            for decor, run in itertools.groupby(range(x, x + width), partial(self._decor, y=row)):
                first, *rest = run
                strip = (
                    max(first * cell, west),
                    max(row * cell, north),
                    min((first + len(rest) + 1) * cell, east),
                    min((row + 1) * cell, south),
                )
                meets_well = (
                    well and well[0] < strip[2] and well[2] > strip[0] and well[1] < strip[3] and well[3] > strip[1]
                )
                for part in around(strip, well if meets_well else None):
                    self._level(part, self._base + BOARDS_METRES, (decor.floor, decor.floor_tint))
        for part in around(outline, self._flight.stairs.well if self._flight else None):
            self._level(
                part,
                self._ceiling,
                (Tile.TRIM if self._usual.kind == "hallway" else Tile.CEILING, (255, 255, 255)),
                faces_up=False,
            )

    def add_partitions(self) -> None:
        if not self._plan:
            return
        cell = self._cell
        area = self._area
        pieces = {
            edge: InnerPiece.on(self._city, self._floor, edge).state(self._city) for edge in self._plan.partitions
        }
        top = self._base + CUT_METRES if self._is_bare else self._ceiling
        lintel = self._base + DOOR_HEIGHT * self._city.level.floor_metres
        beside = cell * (1 - DOOR_WIDTH) / 2
        for edge, (health, boards) in pieces.items():
            has_doorway = self._plan.partitions[edge]
            dx, dy = (1, 0) if edge.side else (0, 1)
            # Where no other goes on from it, it is a little longer, which closes any corner.
            ends = [not pieces.get(Edge(edge.x + way * dx, edge.y + way * dy, edge.side), (0,))[0] for way in (-1, 1)]
            over = PARTITION_METRES / 2 - 0.002
            start, stop = -over * ends[0], cell + over * ends[1]
            # One that meets an outer wall stops inside that, or its end would show in the street.
            place, count = (edge.x - area.x, area.width) if edge.side else (edge.y - area.y, area.height)
            start = WALL_METRES / 2 if place == 0 else start
            stop = cell - WALL_METRES / 2 if place == count - 1 else stop
            spans = [(start, beside), (cell - beside, stop)] if has_doorway else [(start, stop)]
            if not health:
                for a, b in spans:
                    self._box(edge.box(cell, max(a, 0), min(b, cell), self._base, self._base + _STUMP_METRES), _RUBBLE)
            else:
                stage = _STAGES[0][health]
                for index, (a, b) in enumerate(spans):
                    caps = ends[0] or index > 0, ends[1] or index < len(spans) - 1
                    self._partition(edge, edge.box(cell, a, b, self._base, top), stage, caps)
                if has_doorway and not self._is_bare:
                    box = left, _, back, right, _, front = edge.box(cell, beside, cell - beside, lintel, top)
                    self._partition(edge, box, stage, (False, False))
                    self._level((left, back, right, front), lintel, _TRIM, faces_up=False)
            if boards:
                reach = (beside - 0.25 if health else 0.05, cell - beside + 0.25 if health else cell - 0.05)
                left, _, back, right, _, front = edge.box(cell, *reach, 0, 0)
                self._planks((left - dy * 0.04, back - dx * 0.04, right + dy * 0.04, front + dx * 0.04), boards)

    def add_stairs(self) -> None:
        decor = self._decor(-1, -1)
        wall: _Look = decor.wall, decor.wall_tint
        if not (flight := self._flight):
            for box in round_the_well(self._below, RAIL_HEIGHT_METRES) if self._below else ():
                self._box(box, wall, top=_RAIL)
            return
        stairs = flight.stairs
        run, width = stairs.run_metres, stairs.width_metres
        if not self._is_bare:
            rim = [(0.0, 0.0), (run, 0.0), (run, width), (0.0, width)]
            for a, b in zip(rim, rim[1:] + rim[:1], strict=True):
                self._on_flight(
                    flight,
                    [
                        (*a, self._ceiling),
                        (*b, self._ceiling),
                        (*b, flight.high + BOARDS_METRES),
                        (*a, flight.high + BOARDS_METRES),
                    ],
                    _TRIM,
                )
        health, boards = InnerPiece(self._floor, STAIRS_SLOT).state(self._city)
        if health:
            stage = _STAGES[1][-(-health * 160 // InnerPiece(self._floor, STAIRS_SLOT).full_health)]
            self._add_steps(flight, decor, stage)
            self._add_panels(flight, wall, stage)
        elif not flight.low:
            for along, across, size in (0.3, 0.3, 0.2), (0.55, 0.7, 0.17), (0.8, 0.35, 0.13), (0.15, 0.8, 0.1):
                spans = ((along - size) * run, (along + size) * run), ((across - size) * width, (across + size) * width)
                self._box(stairs.box(*spans, 0, size * 1.6), _RUBBLE)
        if health and boards:
            left, _, back, right, _, front = stairs.box((-0.07, 0.0), (0, width), 0, 0)
            self._planks((left, back, right, front), boards)

    def finish(self) -> Quads:
        corners = np.array(self._corners, np.float32)
        tile, red, green, blue, cracks = np.array(self._looks).T
        x, y, z = corners.transpose(2, 0, 1)
        normal = np.abs(face_normals(corners))
        is_level = normal[:, 1:2] > 0.5
        across = np.where(is_level | (normal[:, 2:] > 0.5), x, z) / self._cell
        down = np.where(is_level, z / self._cell, 1 - (y - self._base) / self._city.level.floor_metres)
        uv = np.stack([across, down], axis=2) / 2
        return make_quads(corners, uv, tile, np.stack([red, green, blue], axis=1), indoors=True, cracks=cracks)

    def _add_steps(self, flight: Flight, decor: Decor, stage: int) -> None:
        run, width = flight.stairs.run_metres, flight.stairs.width_metres
        tread: _Look = (
            (Tile.FLOORBOARDS, (255, 255, 255)) if decor.floor == Tile.FLOORBOARDS else (Tile.SCREED, (140, 148, 162))
        )
        left, right = RAIL_METRES, width - RAIL_METRES
        below = flight.low
        for start, stop, top in [*flight.treads(), (run, run, flight.high + BOARDS_METRES)]:
            # The edge of each tread shows on its riser, or the steps above the eye would be one blank wall.
            for low, high, look in (below, top - _NOSING_METRES, _TRIM), (top - _NOSING_METRES, top, tread):
                riser = [(start, left, low), (start, right, low), (start, right, high), (start, left, high)]
                self._on_flight(flight, riser, look, stage)
            if stop > start:
                going = [(start, left, top), (start, right, top), (stop, right, top), (stop, left, top)]
                self._on_flight(flight, going, tread, stage)
            below = top
        low, high = flight.low - THICKNESS_METRES, flight.high - THICKNESS_METRES
        if flight.low:
            self._on_flight(flight, [(0, 0, low), (run, 0, high), (run, width, high), (0, width, low)], _TRIM)
        else:
            back = [(run, width, 0.0), (run, 0.0, 0.0), (run, 0.0, flight.high), (run, width, flight.high)]
            self._on_flight(flight, back, (decor.wall, decor.wall_tint), stage)

    def _add_panels(self, flight: Flight, wall: _Look, stage: int) -> None:
        """One on each side, whose top is the handrail until that meets the floor above."""
        run, width = flight.stairs.run_metres, flight.stairs.width_metres
        low, high = flight.low, flight.high
        rail = low + RAIL_HEIGHT_METRES
        knee = (high - rail) / flight.slope
        outline = [(0.0, low), (0.0, rail), (knee, high), (run, high), (run, low)]
        for left in 0.004, width - RAIL_METRES:
            right = left + RAIL_METRES - 0.004
            for face in (
                [(0, low), (knee, low), (knee, high), (0, rail)],
                [(knee, low), (run, low), (run, high), (knee, high)],
            ):
                self._on_flight(flight, [(along, right, up) for along, up in face], wall, stage)
                self._on_flight(flight, [(along, left, up) for along, up in face[::-1]], wall, stage)
            for index, ((a, b), (c, d)) in enumerate(itertools.pairwise(outline)):
                self._on_flight(
                    flight, [(a, left, b), (a, right, b), (c, right, d), (c, left, d)], _RAIL if index < 2 else _TRIM
                )

    def _partition(self, edge: Edge, box: Box, stage: int, caps: tuple[bool, bool]) -> None:
        left, _, back, right, top, front = box
        west, south, east, north = _sides_of(box)
        faces, ends = ((north, south), (west, east)) if edge.side else ((west, east), (north, south))
        for face, cell in zip(faces, edge.cells, strict=True):
            decor = self._decor(*cell)
            self._add(face, (decor.wall, decor.wall_tint), stage)
            is_blank = max(right - left, front - back) >= self._cell and not (stage or self._is_bare)
            if is_blank and decor.kind in _PICTURED and (choice := (cell[0] * 7 + cell[1] * 13 + edge.side) % 11) < 4:
                self._picture(face, *_PAINTINGS[choice])
        for end in itertools.compress(ends, caps):
            self._add(end, _TRIM)
        if self._is_bare:
            self._level((left, back, right, front), top, _CUT)

    def _picture(self, face: Sequence[Float3], sky: Colour, land: Colour) -> None:
        """It hangs in the middle of an upright face."""
        (x, _, z), (i, _, k) = face[:2]
        length = abs(i - x) + abs(k - z)
        dx, dz = (i - x) / length, (k - z) / length
        frame = [(-0.5, 1.3), (0.5, 1.3), (0.5, 2.0), (-0.5, 2.0)]
        canvas = [(-0.45, 1.35), (0.45, 1.35), (0.45, 1.95), (-0.45, 1.95)]
        hill = [(-0.45, 1.35), (0.45, 1.35), (0.45, 1.55), (-0.2, 1.72)]
        for layer, (outline, tint) in enumerate([(frame, _RAIL[1]), (canvas, sky), (hill, land)], 1):
            middle_x, middle_z = (x + i) / 2 - dz * 0.008 * layer, (z + k) / 2 + dx * 0.008 * layer
            self._add(
                [(middle_x + dx * at, self._base + up, middle_z + dz * at) for at, up in outline], (Tile.TRIM, tint)
            )

    def _planks(self, outline: Rectangle, boards: int) -> None:
        left, back, right, front = outline
        for index, share in enumerate(PLANK_HEIGHTS[: planks_of(np.array([boards])).item()].tolist()):
            middle = self._base + share * self._city.level.floor_metres
            first = len(self._corners)
            self._box((left, middle - 0.11, back, right, middle + 0.11, front), _PLANK)
            self._level(outline, middle - 0.11, _PLANK, faces_up=False)
            tilt = (0.07, -0.06, 0.04, -0.02)[index % 4]
            along = (left + right + back + front) / 2
            self._corners[first:] = [
                [(x, y + (x + z - along) * tilt, z) for x, y, z in each] for each in self._corners[first:]
            ]

    def _decor(self, x: int, y: int) -> Decor:
        return DECORS[decor_of(self._plan, (x, y))] if self._plan else self._usual

    def _on_flight(self, flight: Flight, corners: Sequence[Float3], look: _Look, stage: int = 0) -> None:
        """Each corner is metres along it, across it, and its height."""
        points = [(flight.stairs.point(along, across), up) for along, across, up in corners]
        self._add([(x, up, z) for (x, z), up in points], look, stage)

    def _box(self, box: Box, look: _Look, top: _Look | None = None) -> None:
        left, _, back, right, high, front = box
        for face in _sides_of(box):
            self._add(face, look)
        self._level((left, back, right, front), high, top or look)

    def _level(self, rectangle: Rectangle, height: float, look: _Look, faces_up: bool = True) -> None:
        left, back, right, front = rectangle
        corners = (left, height, back), (left, height, front), (right, height, front), (right, height, back)
        self._add(corners if faces_up else corners[::-1], look)

    def _add(self, corners: Sequence[Float3], look: _Look, stage: int = 0) -> None:
        self._corners.append(corners)
        self._looks.append((look[0], *look[1], stage))


def _sides_of(box: Box) -> list[Sequence[Float3]]:
    """Its upright faces, by Side."""
    left, low, back, right, high, front = box
    ring = (left, back), (left, front), (right, front), (right, back), (left, back)
    return [((a, low, b), (c, low, d), (c, high, d), (a, high, b)) for (a, b), (c, d) in itertools.pairwise(ring)]
