"""Writes outer walls into grids of cells, which is how routes see them."""

import numpy as np

from glowtown.city.model import CityModel, Opening, WallKind
from glowtown.core.arrays import Bytes, Ints
from glowtown.world.crowd import DOORWAY_SHIFT


def wall_cells(city: CityModel, pieces: Ints) -> tuple[Bytes, Ints]:
    """For the cell of each, as in `CityModel.collision` and `resistance`."""
    walls = city.walls
    facing = np.uint8(1) << walls.side[pieces]
    kind, health, boards = walls.kind[pieces], walls.health[pieces], walls.boards[pieces]
    bits = facing | np.where(kind < WallKind.HORIZONTAL, np.uint8(1) << (kind + 3) % 4, 0)
    bits |= np.where((walls.opening[pieces] == Opening.DOOR) & (boards == 0), facing << DOORWAY_SHIFT, 0)
    resistance = np.where(boards > 0, boards, health)
    return bits * (resistance > 0), resistance


def write_collision(city: CityModel, ground_walls: Ints) -> None:
    """Bring the cells of these ground-floor pieces up to date. A cell holds at most one piece."""
    if len(ground_walls):
        cells = city.walls.y[ground_walls], city.walls.x[ground_walls]
        city.collision[cells], city.resistance[cells] = wall_cells(city, ground_walls)
        city.ground_revision += 1
