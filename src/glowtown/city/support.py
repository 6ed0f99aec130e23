"""What holds a building up. These only answer questions: `sim.collapse` acts on them."""

import numpy as np

from glowtown.city.model import CityModel, FloorState
from glowtown.core.arrays import Ints

# By Material: how many pieces to each side a wall can lean on, and the least share of its wall that a floor needs.
_REACH = np.array([1, 1, 2, 1, 2])
_NEEDED = np.array([0.55, 0.6, 0.45, 0.5, 0.4])


def has_failed(city: CityModel, floor: int) -> bool:
    """Whether it has lost too much of its wall to carry what stands on it."""
    health = city.walls.health[pieces := city.floors.pieces(floor)]
    return bool(np.count_nonzero(health) < _NEEDED[city.walls.material[pieces.start]] * len(health))


def unsupported_above(city: CityModel, floor: int) -> Ints:
    """The pieces of the next floor that have no wall below them, nor near enough beside that."""
    floors = city.floors
    above = floor + 1
    is_top = city.is_top(floor)
    # A floor that stands back rests on the slab.
    if is_top or floors.state[above] != FloorState.STANDING or floors.wall_count[above] != floors.wall_count[floor]:
        return np.empty(0, np.intp)
    lower, upper = city.walls_of(np.array([floor, above])).reshape(2, -1)
    stands = city.walls.health[lower] > 0
    reach = int(_REACH[city.walls.material[upper[0]]])
    held = np.logical_or.reduce([np.roll(stands, shift) for shift in range(-reach, reach + 1)])
    pieces: Ints = upper[~held & (city.walls.health[upper] > 0)]
    return pieces
