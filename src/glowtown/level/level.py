"""A level: everything that a city is generated from.

Its pins are edits to buildings and wall pieces. They go by place, since one pixel can renumber every lot.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from glowtown.core.arrays import Bytes
from glowtown.core.fields import setting, to_table
from glowtown.core.limits import MAX_CELLS
from glowtown.level.legend import FLOOR_LIMITS, SIDE_LIMITS, Legend
from glowtown.level.settings_file import SettingsFile, Values

MATERIALS = ("brick", "plaster", "concrete", "glass", "metal")
OPENINGS = ("plain", "window", "door")
_CELLS = (0, MAX_CELLS - 1)


@dataclass(frozen=True)
class WallEdit:
    x: int = setting(0, "Its cell on the map.", _CELLS)
    y: int = setting(0, "Its cell on the map.", _CELLS)
    storey: int = setting(0, "0 on the ground.", (0, FLOOR_LIMITS[1] - 1))
    opening: str = setting("", "By default, what the generator gives it.", choices=("", *OPENINGS))
    damage: float = setting(0.0, "The share of its health that it has lost. At 1 it is a hole.", (0, 1))
    unknown: Values = field(default_factory=dict)

    @property
    def place(self) -> tuple[int, int, int]:
        return self.x, self.y, self.storey


@dataclass(frozen=True)
class Pin:
    """A building that keeps its lot, however the paint round it changes."""

    id: int = setting(0, "Tells it from the level's other pins.", (0, 10**9))
    x: int = setting(0, "Its north-west cell.", _CELLS)
    y: int = setting(0, "Its north-west cell.", _CELLS)
    width: int = setting(3, "In cells.", SIDE_LIMITS)
    height: int = setting(3, "In cells.", SIDE_LIMITS)
    type: str = setting("", "One of the legend's. By default, that of its paint.")
    floors: int = setting(0, "0 leaves it to the type and the seed.", (0, FLOOR_LIMITS[1]))
    material: str = setting("", "By default, one that suits its type.", choices=("", *MATERIALS))
    interior: bool = setting(True, "Switch it off for no rooms, stairs or furniture, whatever its type has.")
    group: int = setting(0, "Pins with the same number, other than 0, are the lots of one building.", (0, 10**9))
    walls: tuple[WallEdit, ...] = ()
    unknown: Values = field(default_factory=dict)

    @property
    def lot(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.width, self.height


def read_pins(file: SettingsFile, entries: Any) -> tuple[Pin, ...]:
    """A pin whose id is missing or taken is given a new one."""
    read: list[Values] = []
    for number, entry in enumerate(file.tables(entries, "pins")):
        keys = "pins", str(number)
        walls = file.tables(file.table(entry, *keys).get("walls", []), *keys, "walls")
        edits = [WallEdit(**file.arguments(wall, WallEdit, *keys, "walls", str(at))) for at, wall in enumerate(walls)]
        read.append(file.arguments(entry, Pin, *keys, also=("walls",)) | {"walls": tuple(edits)})
    taken = {0}
    highest = max((values.get("id", 0) for values in read), default=0)
    for values in read:
        if values.get("id", 0) in taken:
            values["id"] = highest = highest + 1
        taken.add(values["id"])
    return tuple(Pin(**values) for values in read)


def pin_values(pin: Pin) -> Values:
    """What `read_pins` reads."""
    values = {name: getattr(pin, name) for name in ("id", "x", "y", "width", "height")} | to_table(pin)
    walls = [{"x": wall.x, "y": wall.y, "storey": wall.storey} | to_table(wall) for wall in pin.walls]
    return values | ({"walls": walls} if walls else {})


class Density(IntEnum):
    """How much dressing a cell has."""

    USUAL = 0
    CLEAR = 1
    THICK = 2


class DressingArea(NamedTuple):
    """A rectangle of cells. Where two overlap, the later counts."""

    density: Density
    x: int
    y: int
    width: int
    height: int


def read_dressing_areas(file: SettingsFile, entries: Any) -> tuple[DressingArea, ...]:
    densities = {density.name.lower(): density for density in Density}
    example = '["clear", 4, 2, 10, 6]'
    if not isinstance(entries, list):
        raise file.error(("dressing_areas",), f"dressing_areas must be a list, such as [{example}].")
    areas = []
    for number, entry in enumerate(entries):
        match entry:
            case [str(name), *numbers] if name in densities and _is_rectangle(numbers):
                areas.append(DressingArea(densities[name], *numbers))
            case _:
                raise file.error(
                    ("dressing_areas",),
                    f'dressing area {number + 1} must be "clear", "thick" or "usual", and then its x, y, width and '
                    f"height as whole numbers from 0 to {MAX_CELLS}. Write it like {example}.",
                )
    return tuple(areas)


def _is_rectangle(numbers: list[Any]) -> bool:
    return len(numbers) == 4 and all(type(part) is int and 0 <= part <= MAX_CELLS for part in numbers)


def dressing_area_values(area: DressingArea) -> list[Any]:
    """What `read_dressing_areas` reads."""
    return [area.density.name.lower(), *area[1:]]


@dataclass(frozen=True, eq=False)
class Level:
    paint: Bytes
    """[y, x]: each cell's `Paint` value, or `FIRST_BUILDING` plus the index of its building type."""
    legend: Legend
    seed: int = 0
    cell_metres: float = 3.0
    floor_metres: float = 3.0
    pins: tuple[Pin, ...] = ()
    dressing: float = 1.0
    """The share of it that is kept."""
    dressing_areas: tuple[DressingArea, ...] = ()

    @cached_property
    def densities(self) -> Bytes:
        """[y, x]: each cell's `Density`."""
        grid = np.zeros(self.paint.shape, np.uint8)
        for density, x, y, width, height in self.dressing_areas:
            grid[y : y + height, x : x + width] = density
        return grid

    @cached_property
    def groups(self) -> dict[tuple[int, int], int]:
        """By the x and y of each pin that has one."""
        return {(pin.x, pin.y): pin.group for pin in self.pins if pin.group}

    @cached_property
    def closed_lots(self) -> frozenset[tuple[int, int, int, int]]:
        """Those whose pins switch their interiors off."""
        return frozenset(pin.lot for pin in self.pins if not pin.interior)

    def base_of(self, storey: Any) -> Any:
        """The height at which a storey begins, for one or for an array of them. Its ceiling is the next one's base."""
        return storey * self.floor_metres

    def storey_at(self, height: float) -> int:
        return math.floor(height / self.floor_metres)
