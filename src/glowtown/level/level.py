"""A level: everything that a city is generated from."""

from dataclasses import dataclass

from glowtown.core.arrays import Bytes
from glowtown.level.legend import Legend
from glowtown.level.pins import Pin


@dataclass(frozen=True, eq=False)
class Level:
    paint: Bytes
    """[y, x]: each cell's `Paint` value, or `FIRST_BUILDING` plus the index of its building type."""
    legend: Legend
    seed: int = 0
    cell_metres: float = 3.0
    floor_metres: float = 3.0
    pins: tuple[Pin, ...] = ()
