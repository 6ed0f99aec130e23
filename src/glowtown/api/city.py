"""City > Building > Floor > Wall. Each is a light handle onto a row, and always shows its present state."""

from collections.abc import Callable, Sequence
from typing import Generic, Literal, TypeAlias, TypeVar, overload

import numpy as np

from glowtown.city import damage as city_damage
from glowtown.city.model import FULL_HEALTH, CityModel, FloorState, Material, Rectangles, WallKind
from glowtown.core import checks
from glowtown.core.api import Point, Vec3, to_vec3
from glowtown.level.legend import Paint
from glowtown.level.level import OPENINGS

H = TypeVar("H")
Ground: TypeAlias = Literal["ground", "road", "park", "water", "building"]
_GROUNDS: dict[int, Ground] = {Paint.ROAD: "road", Paint.PARK: "park", Paint.WATER: "water"}


class _Rows(Sequence[H], Generic[H]):
    """A read-only list that makes its handles on demand."""

    def __init__(self, handle: Callable[[CityModel, int], H], model: CityModel, first: int, count: int) -> None:
        self._handle = handle
        self._model = model
        self._rows = range(int(first), int(first) + int(count))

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
        if self._newest().successor is False:
            raise ValueError(f"This {type(self).__name__.lower()} is of a level that has ended. Ask game.city again.")
        return self._last_seen

    def _newest(self) -> CityModel:
        while self._last_seen.successor:
            self._last_seen = self._last_seen.successor
        return self._last_seen

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and (other._newest(), other._row) == (self._newest(), self._row)

    def __hash__(self) -> int:
        return self._row


class Wall(_Handle):
    """A wall piece: one cell's length of a building's wall, one floor high."""

    __slots__ = ()

    @property
    def kind(self) -> str:
        """The piece's shape: "horizontal", "vertical", "north_west", "north_east", "south_west" or "south_east"."""
        return WallKind(self._model.walls.kind[self._row]).name.lower()

    @property
    def material(self) -> str:
        """What the wall piece is made of: "brick", "plaster", "concrete", "glass" or "metal"."""
        return Material(self._model.walls.material[self._row]).name.lower()

    @property
    def opening(self) -> str:
        """The opening in the wall piece: "window", "door", or "plain" for none."""
        return OPENINGS[self._model.walls.opening[self._row]]

    @property
    def health(self) -> int:
        """The health that the wall piece has left, from `wall.max_health` down to 0, where it is gone."""
        return int(self._model.walls.health[self._row])

    @property
    def max_health(self) -> int:
        """The health of the wall piece when undamaged, by its material: from 60 for glass to 160 for concrete."""
        return int(FULL_HEALTH[self._model.walls.material[self._row]])

    def damage(self, amount: float) -> bool:
        """Take `amount` of health from this wall piece alone. Returns whether that brought it down."""
        points = np.ceil([checks.amount(amount, "amount")])
        return bool(city_damage.damage_walls(self._model, np.array([self._row]), points))

    def repair(self, amount: float | None = None) -> bool:
        """Restore `amount` of the piece's health, or all, even if it is gone. Returns false if its floor has fallen."""
        amount = self.max_health if amount is None else checks.amount(amount, "amount")
        return city_damage.repair_wall(self._model, self._row, amount)

    def barricade(self, health: float = 100) -> bool:
        """Board up the piece's doorway or hole with `health` up to 30,000; 0 clears it. Returns whether it could."""
        health = checks.number(health, "health", 0, city_damage.MOST_BARRICADE_HEALTH)
        return city_damage.board_up(self._model, self._row, health)

    @property
    def barricade_health(self) -> int:
        """The health of the wall piece's barricade, which takes damage first. At 0, there is none."""
        return int(self._model.walls.boards[self._row])

    @property
    def floor(self) -> "Floor":
        """The floor that the wall piece is part of."""
        return Floor(self._model, int(self._model.walls.floor[self._row]))

    @property
    def position(self) -> Vec3:
        """The middle of the wall piece, in metres."""
        return to_vec3(self._model.wall_positions(np.array([self._row]))[0].tolist())

    def __repr__(self) -> str:
        return f"<Wall {self.kind}, {self.material}, health {self.health}>"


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
        """The floor's wall pieces, in order round it from its north-west corner, down the west side first."""
        floors = self._model.floors
        return _Rows(Wall, self._model, floors.first_wall[self._row], floors.wall_count[self._row])


class Building(_Rectangle):
    """A stack of floors on a rectangular lot. Its place and size are in cells of the map."""

    __slots__ = ()

    def _table(self) -> Rectangles:
        return self._model.buildings

    @property
    def type(self) -> str:
        """The name of the building's type in the map's legend."""
        return str(self._model.level.legend.building_types[self._model.buildings.type[self._row]].name)

    @property
    def floors(self) -> Sequence[Floor]:
        """The building's floors from the ground up, those that have fallen included."""
        buildings = self._model.buildings
        return _Rows(Floor, self._model, buildings.first_floor[self._row], buildings.floor_count[self._row])


class City(_Handle):
    """The map and buildings of the level in play. Its size is in cells, and positions and radii are in metres."""

    __slots__ = ()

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
    def buildings(self) -> Sequence[Building]:
        """Every building, ruins included: type by type, and within a type in the order of the map's rows."""
        return _Rows(Building, self._model, 0, len(self._model.buildings))

    @property
    def spawn_marks(self) -> list[Vec3]:
        """The middle of each cell that is painted as a spawn mark, in metres. A map may have none."""
        cells = (np.argwhere(self._model.level.paint == Paint.SPAWN) + 0.5) * self.cell_metres
        return [to_vec3((x, 0.0, z)) for z, x in cells.tolist()]

    def building_at(self, position: Point) -> Building | None:
        """The building on whose lot a position lies, at any height, or nothing."""
        row = self._model.building_at.item(cell) if (cell := self._cell_at(position)) else -1
        return Building(self._model, row) if row >= 0 else None

    def ground_at(self, position: Point) -> Ground | None:
        """What the map has at a place, or nothing beyond its edge. A bridge is road, and a ruin is still a building."""
        if not (cell := self._cell_at(position)):
            return None
        model = self._model
        return "building" if model.building_at.item(cell) >= 0 else _GROUNDS.get(model.surface.item(cell), "ground")

    def walls_near(self, position: Point, radius: float) -> list[Wall]:
        """The wall pieces whose middles are within `radius` metres, nearest first, those that are gone included."""
        centre = checks.point(position, "position")
        radius = checks.amount(radius, "radius")
        walls, distance = city_damage.walls_within(self._model, centre, radius)
        return [Wall(self._model, row) for row in walls[np.argsort(distance, kind="stable")].tolist()]

    def blast(self, position: Point, radius: float, damage: float) -> int:
        """Hurt only walls, by `damage` fading to nothing at `radius` metres. Returns how many wall pieces fell."""
        centre = checks.point(position, "position")
        return city_damage.blast(self._model, centre, checks.amount(radius, "radius"), checks.amount(damage, "damage"))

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
