"""City > Building > Floor > Wall. Each is a light handle onto a row, and always shows its present state."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar, overload

import numpy as np

from glowtown.city import damage as city_damage
from glowtown.city.interior import pieces as inner
from glowtown.city.interior.furniture import rooms_of
from glowtown.city.interior.pieces import STAIRS_SLOT, InnerPiece
from glowtown.city.model import FULL_HEALTH, CityModel, FloorState, Material, Rectangles, WallKind
from glowtown.city.painting import checked_stroke
from glowtown.core import checks
from glowtown.core.api import Point, Vec3, to_vec3
from glowtown.core.limits import LARGEST_NUMBER
from glowtown.level.legend import Paint
from glowtown.level.level import OPENINGS
from glowtown.runtime.runtime import Runtime

H = TypeVar("H")
Ground: TypeAlias = Literal["ground", "road", "park", "water", "building"]
_ON_THE_FLOOR_METRES = 0.3
"""A flat roof's deck lies nearly this far below the top of its storey, and isn't inside it."""
_GROUNDS: dict[int, Ground] = {Paint.ROAD: "road", Paint.PARK: "park", Paint.WATER: "water"}


class _Rows(Sequence[H], Generic[H]):
    """A read-only list that makes its handles on demand."""

    def __init__(self, handle: Callable[[CityModel, int], H], model: CityModel, rows: Sequence[int]) -> None:
        self._handle = handle
        self._model = model
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> H: ...
    @overload
    def __getitem__(self, index: slice) -> list[H]: ...
    def __getitem__(self, index: int | slice) -> H | list[H]:
        if isinstance(index, slice):
            return [self._handle(self._model, row) for row in self._rows[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no item {index}: there are {len(self)}.")
        return self._handle(self._model, self._rows[index])

    def __repr__(self) -> str:
        return f"[{', '.join([*map(repr, self[:3]), *[f'... {len(self)} in all'] * (len(self) > 3)])}]"


class _Handle:
    """It follows its city through the loading of a saved game."""

    __slots__ = ("_last_seen", "_row")

    def __init__(self, model: CityModel, row: int = 0) -> None:
        self._last_seen = model
        self._row = row

    @property
    def _model(self) -> CityModel:
        if (successor := self._newest().successor) is not None:
            cause = "was painted after the game was saved" if successor else "is of a level that has ended"
            raise ValueError(f"This {type(self).__name__.lower()} {cause}. Ask game.city again.")
        return self._last_seen

    def _newest(self) -> CityModel:
        while self._last_seen.successor and self._building_row() < self._last_seen.kept_buildings:
            self._last_seen = self._last_seen.successor
        return self._last_seen

    def _building_row(self) -> int:
        return -1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and (other._newest(), other._row) == (self._newest(), self._row)

    def __hash__(self) -> int:
        return self._row


class Wall(_Handle):
    """A piece that breaks: one cell's length of an outer wall or of a partition, or else a flight of stairs."""

    __slots__ = ()

    @property
    def kind(self) -> str:
        """What the piece is: "horizontal", "vertical", a corner such as "north_west", "partition" or "stairs"."""
        if piece := self._inner:
            return "stairs" if piece.is_stairs else "partition"
        return WallKind(self._model.walls.kind[self._row]).name.lower()

    @property
    def material(self) -> str:
        """What the wall piece is made of: "brick", "plaster", "concrete", "glass" or "metal"."""
        return (self._inner.material if self._inner else Material(self._model.walls.material[self._row])).name.lower()

    @property
    def opening(self) -> str:
        """The opening in the wall piece: "window", "door", or "plain" for none. A window breaks with any damage."""
        if piece := self._inner:
            return "door" if piece.has_doorway(self._model) else "plain"
        return OPENINGS[self._model.walls.opening[self._row]]

    @property
    def health(self) -> int:
        """The health that the wall piece has left, from `wall.max_health` down to 0, where it is gone."""
        return self._state[0]

    @property
    def max_health(self) -> int:
        """The health of the piece when undamaged: from 60 for glass to 160 for concrete, and 400 for stairs."""
        return self._inner.full_health if self._inner else int(FULL_HEALTH[self._model.walls.material[self._row]])

    def damage(self, amount: float) -> bool:
        """Take `amount` of health from this wall piece alone. Returns whether that brought it down."""
        points = math.ceil(min(checks.amount(amount, "amount"), LARGEST_NUMBER))
        return any(self._state) and bool(city_damage.damage_pieces(self._model, {self._row: points}))

    def repair(self, amount: float | None = None) -> bool:
        """Restore `amount` of the piece's health, or all, even if it is gone. Returns false if its floor has fallen."""
        amount = self.max_health if amount is None else min(checks.amount(amount, "amount"), self.max_health)
        if piece := self._inner:
            return inner.repair_piece(self._model, piece, amount)
        return city_damage.repair_wall(self._model, self._row, amount)

    def barricade(self, health: float = 100) -> bool:
        """Board up a doorway, a hole or stairs with `health` up to 30,000, or 0 to clear. Returns whether it could."""
        health = checks.number(health, "health", 0, inner.MOST_BARRICADE_HEALTH)
        if piece := self._inner:
            return inner.board_up_piece(self._model, piece, health)
        return city_damage.board_up(self._model, self._row, health)

    @property
    def barricade_health(self) -> int:
        """The health of the wall piece's barricade, which takes damage first. At 0, there is none."""
        return self._state[1]

    @property
    def floor(self) -> "Floor":
        """The floor that the wall piece is part of."""
        return Floor(self._model, self._floor_row())

    @property
    def position(self) -> Vec3:
        """The middle of the wall piece, in metres."""
        if piece := self._inner:
            return to_vec3(piece.position(self._model))
        return to_vec3(self._model.wall_positions(np.array([self._row]))[0].tolist())

    @property
    def _inner(self) -> InnerPiece | None:
        return InnerPiece.numbered(self._row)

    @property
    def _state(self) -> tuple[int, int]:
        model = self._model
        if piece := self._inner:
            return piece.state(model) if model.stands(piece.floor) else (0, 0)
        if model.is_removed(self._floor_row()):
            return 0, 0
        return model.walls.health.item(self._row), model.walls.boards.item(self._row)

    def _floor_row(self) -> int:
        return self._inner.floor if self._inner else int(self._last_seen.walls.floor.item(self._row))

    def _building_row(self) -> int:
        return int(self._last_seen.floors.building.item(self._floor_row()))

    def __repr__(self) -> str:
        return f"<Wall {self.kind}, {self.material}, health {self.health}>"


@dataclass(frozen=True)
class Room:
    """One room of a floor. Its `x`, `y`, `width` and `height` give the rectangle round it, in cells of the map."""

    kind: str
    """What it is for, such as "bedroom", "shop", "office" or "factory_hall"."""
    position: Vec3
    """A place on its floor that is clear of walls, stairs and furniture, in metres."""
    x: int
    """The map column of its west edge."""
    y: int
    """The map row of its north edge."""
    width: int
    """Its size from west to east."""
    height: int
    """Its size from north to south."""


class _Rectangle(_Handle):
    """Its place and size are in cells of the map."""

    __slots__ = ()

    def _table(self) -> Rectangles:
        raise NotImplementedError

    @property
    def x(self) -> int:
        """The map column of the footprint's west edge, in cells from 0 at the left of the map."""
        return int(self._table().x[self._row])

    @property
    def y(self) -> int:
        """The map row of the footprint's north edge, in cells from 0 at the top. Rows run along the world's Z."""
        return int(self._table().y[self._row])

    @property
    def width(self) -> int:
        """The footprint's size from west to east, in cells of the map."""
        return int(self._table().width[self._row])

    @property
    def height(self) -> int:
        """The footprint's size from north to south, in cells of the map."""
        return int(self._table().height[self._row])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.width} x {self.height} at ({self.x}, {self.y})>"


class Floor(_Rectangle):
    """One storey of a building. Its place and size are in cells of the map."""

    __slots__ = ()

    def _table(self) -> Rectangles:
        return self._model.floors

    def _building_row(self) -> int:
        return int(self._last_seen.floors.building.item(self._row))

    @property
    def base(self) -> float:
        """The height at which one stands on the floor, in metres."""
        return float(self._model.level.base_of(self._model.floors.storey.item(self._row)))

    @property
    def standing(self) -> bool:
        """Whether the floor still stands. It is false from the moment that the floor begins to fall."""
        return bool(self._model.floors.state[self._row] == FloorState.STANDING)

    @property
    def building(self) -> "Building":
        """The building that the floor is part of."""
        return Building(self._model, int(self._model.floors.building[self._row]))

    @property
    def walls(self) -> Sequence[Wall]:
        """The floor's outer wall pieces, in order round it from its north-west corner, down the west side first."""
        pieces = self._model.floors.pieces(self._row)
        return _Rows(Wall, self._model, range(pieces.start, pieces.stop))

    @property
    def partitions(self) -> Sequence[Wall]:
        """The wall pieces between the floor's rooms, those that are gone included."""
        return _Rows(Wall, self._model, [piece.number for piece in inner.partitions_of(self._model, self._row)])

    @property
    def stairs(self) -> Wall | None:
        """The flight that leads up from the floor, even if it is gone; or nothing, as under a tiled roof."""
        piece = InnerPiece(self._row, STAIRS_SLOT)
        return Wall(self._model, piece.number) if piece.exists(self._model) else None

    @property
    def rooms(self) -> list[Room]:
        """The floor's rooms. A building with no interior has none."""
        return [Room(kind, to_vec3(place), *area) for kind, area, place in rooms_of(self._model, self._row)]


class Building(_Rectangle):
    """A stack of floors on a rectangular lot. Its place and size are in cells of the map."""

    __slots__ = ()

    def _table(self) -> Rectangles:
        return self._model.buildings

    def _building_row(self) -> int:
        return self._row

    @property
    def type(self) -> str:
        """The name of the building's type in the map's legend."""
        return str(self._model.level.legend.building_types[self._model.buildings.type[self._row]].name)

    @property
    def floors(self) -> Sequence[Floor]:
        """The building's floors from the ground up, those that have fallen included."""
        return _Rows(Floor, self._model, self._model.floors_of(self._row))


class City(_Handle):
    """The map and buildings of the level in play. Its size is in cells, and positions and radii are in metres."""

    __slots__ = ("_north", "_runtime")

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.simulation.city)
        self._north = runtime.opened.settings.north
        self._runtime = runtime

    @property
    def width(self) -> int:
        """The map's size from west to east, along the world's X, in cells."""
        return int(self._model.surface.shape[1])

    @property
    def height(self) -> int:
        """The map's size from north to south, along the world's Z, in cells."""
        return int(self._model.surface.shape[0])

    @property
    def cell_metres(self) -> float:
        """The length of one side of a map cell, in metres."""
        return self._model.level.cell_metres

    @property
    def north(self) -> float:
        """Where true north is, in degrees clockwise from the top of the map. It is 0 unless the level sets it."""
        return self._north

    @property
    def buildings(self) -> Sequence[Building]:
        """Every building, ruins included: type by type, and within a type in the order of the map's rows.

        Those that `game.city.paint` has made come last.
        """
        model = self._model
        if not model.strokes:
            return _Rows(Building, model, range(len(model.buildings)))
        return _Rows(
            Building,
            model,
            np.flatnonzero(model.floors.state[model.buildings.first_floor] != FloorState.REMOVED).tolist(),
        )

    @property
    def spawn_marks(self) -> list[Vec3]:
        """The middle of each cell that is painted as a spawn mark, in metres. A map may have none."""
        cells = (np.argwhere(self._model.level.paint == Paint.SPAWN) + 0.5) * self.cell_metres
        return [to_vec3((x, 0.0, z)) for z, x in cells.tolist()]

    def building_at(self, position: Point) -> Building | None:
        """The building on whose lot a position lies, at any height, or nothing."""
        row = self._model.building_at.item(cell) if (cell := self._cell_at(position)) else -1
        return Building(self._model, row) if row >= 0 else None

    def floor_at(self, position: Point) -> Floor | None:
        """The standing floor that a position is inside, or nothing."""
        model = self._model
        storey = model.level.storey_at(checks.point(position, "position")[1] + _ON_THE_FLOOR_METRES)
        row = model.floor_at(cell[1], cell[0], storey) if (cell := self._cell_at(position)) else -1
        return Floor(model, row) if row >= 0 and model.stands(row) else None

    def ground_at(self, position: Point) -> Ground | None:
        """What the map has at a place, or nothing beyond its edge. A bridge is road, and a ruin is still a building."""
        if not (cell := self._cell_at(position)):
            return None
        model = self._model
        return "building" if model.building_at.item(cell) >= 0 else _GROUNDS.get(model.surface.item(cell), "ground")

    def walls_near(self, position: Point, radius: float) -> list[Wall]:
        """The pieces whose middles are within `radius` metres, nearest first, inner and destroyed ones included."""
        centre = checks.point(position, "position")
        radius = checks.amount(radius, "radius")
        return [Wall(self._model, piece) for piece in city_damage.pieces_within(self._model, centre, radius)]

    def blast(self, position: Point, radius: float, damage: float) -> int:
        """Hurt only walls, by `damage` fading to nothing at `radius` metres. Returns how many wall pieces fell."""
        centre = checks.point(position, "position")
        return city_damage.blast(self._model, centre, checks.amount(radius, "radius"), checks.amount(damage, "damage"))

    def paint(self, what: str, x: int, y: int, width: int = 1, height: int = 1) -> None:
        """Paint a rectangle of cells as "ground", "road", "water", "park", "spawn" or a type of building.

        A building that it touches is taken away, and the rest of its lot is built on afresh.
        """
        stroke = checked_stroke(self._model, checks.text(what, "what"), x, y, width, height)
        self._runtime.simulation.paint(stroke)

    def dress(self, share: float, x: int = 0, y: int = 0, width: int | None = None, height: int | None = None) -> None:
        """Keep a `share` from 0 to 1 of the trees, cars, lamps and furniture, in a rectangle of cells or everywhere."""
        size = self.width if width is None else width, self.height if height is None else height
        self._runtime.simulation.paint(checked_stroke(self._model, checks.number(share, "share"), x, y, *size))

    def _cell_at(self, position: Point) -> tuple[int, int] | None:
        """As [y, x]."""
        x, _, z = checks.point(position, "position")
        model = self._model
        rows, columns = model.surface.shape
        metres = model.level.cell_metres
        row, column = int(z // metres), int(x // metres)
        return (row, column) if 0 <= row < rows and 0 <= column < columns else None

    def __repr__(self) -> str:
        return f"<City {self.width} x {self.height}, {len(self.buildings)} buildings>"
