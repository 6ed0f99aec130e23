"""The colours in which each building's roof, joinery and shop front are painted, by its seed and its lot."""

import numpy as np

from glowtown.city.model import CityModel
from glowtown.core.arrays import Ints
from glowtown.core.variety import pick

_SHOPS = np.array([
    (206, 58, 54), (44, 132, 104), (52, 104, 176), (226, 142, 40), (140, 56, 92), (40, 146, 164), (150, 48, 44),
    (112, 148, 62), (46, 66, 118), (214, 96, 112), (112, 84, 160), (136, 92, 58), (72, 142, 196),
])  # fmt: skip
_JOINERY = np.array([
    (176, 52, 48), (62, 122, 104), (58, 98, 156), (214, 160, 62), (122, 62, 78), (70, 140, 150), (128, 84, 58),
    (118, 146, 96), (52, 66, 98), (196, 104, 72), (112, 140, 170), (48, 92, 72), (142, 112, 150),
])  # fmt: skip
_TILES = np.array([(208, 112, 80), (178, 92, 74), (214, 142, 100), (112, 124, 146), (150, 108, 92)])
_DECKS = np.array([(214, 210, 202), (168, 174, 184), (206, 190, 168), (150, 168, 164), (138, 140, 150)])
RIDGE_COLOUR = _DECKS[-1]


def _places(city: CityModel, buildings: Ints, by_group: bool) -> tuple[Ints, Ints]:
    """`by_group` gives the lots of one building the same, as `pins.chance_of` does."""
    x, y = (column[buildings].astype(np.intp) for column in (city.buildings.x, city.buildings.y))
    if not (by_group and city.level.groups):
        return x, y
    corners = zip(x.ravel().tolist(), y.ravel().tolist(), strict=True)
    groups = np.array([city.level.groups.get(corner, 0) for corner in corners], np.intp).reshape(x.shape)
    return np.where(groups, groups % 10_000, x), np.where(groups, -1, y)


def unlike_neighbours(city: CityModel, buildings: Ints, choices: int, purpose: str, by_group: bool = False) -> Ints:
    """With a prime number of `choices`, lots in a row differ unless they are a multiple of that many cells apart."""
    start, across, down = pick([choices, choices - 1, choices - 1], purpose, city.level.seed, np.arange(3)).tolist()
    x, y = _places(city, buildings, by_group)
    return np.asarray((start + x * (across + 1) + y * (down + 1)) % choices)


def shop_colours(city: CityModel, buildings: Ints) -> Ints:
    """(n, 3), for the sign, the awnings and the woodwork."""
    return np.asarray(_SHOPS[unlike_neighbours(city, buildings, len(_SHOPS), "shop colour")])


def joinery_colours(city: CityModel, buildings: Ints) -> Ints:
    """(n, 3), for doors and shutters."""
    return np.asarray(_JOINERY[unlike_neighbours(city, buildings, len(_JOINERY), "joinery", by_group=True)])


def roof_colours(city: CityModel, buildings: Ints) -> tuple[Ints, Ints]:
    """(n, 3) each: of its tiles if it has them, and otherwise of its deck."""
    shade = pick(len(_TILES), "roof", city.level.seed, *_places(city, buildings, by_group=True))
    return _TILES[shade], _DECKS[shade]
