"""Where each facade has glass, on which its texture, the view from inside and shots all agree.

A piece's windows break as soon as it is damaged, and are whole again when it is.
"""

from typing import NamedTuple

import numpy as np

from glowtown.city.canvas import BAY, Rect
from glowtown.city.facades import FACADES
from glowtown.city.model import SLAB_METRES, WALL_METRES, CityModel
from glowtown.core.arrays import Floats, Ints, expand
from glowtown.core.variety import pick


class Glazing(NamedTuple):
    """That of one bay, in the pixels of its texture."""

    panes: tuple[Rect, ...]
    """One or two."""
    mullions: tuple[int, ...] = ()
    transoms: tuple[int, ...] = ()
    is_dark: bool = False
    """Of its frame."""


_SASH = ((41, 34, 87, 89),)
_SHOP = Glazing(((10, 35, 118, 103),), (30, 97), is_dark=True)


def _lobby(margin: int, is_dark: bool) -> Glazing:
    return Glazing(((margin + 3, 17, BAY - margin - 3, 117),), (30, 97), (28,), is_dark)


# By facade: the ground floor's even bays, its odd ones, and those upstairs.
_GLAZING = {
    "red brick house": [Glazing(_SASH, (64,), (61,))] * 3,
    "shuttered house": [*[Glazing(_SASH, (64,), (52, 70))] * 2, Glazing(((45, 33, 83, 91),), (64,), (52, 71))],
    "buff brick house": [Glazing(_SASH, (56, 71), (61,))] * 3,
    "brick shop": [_SHOP, _SHOP, Glazing(_SASH, (64,))],
    "painted shop": [_SHOP, _SHOP, Glazing(_SASH, (56, 71))],
    "glass office": [*[_lobby(0, False)] * 2, Glazing(((1, 2, 127, 94),), (64,))],
    "ribbon office": [*[_lobby(10, True)] * 2, Glazing(((1, 30, 127, 88),), (32, 64, 96), is_dark=True)],
    "stone office": [*[_lobby(16, True)] * 2, Glazing(((19, 15, 57, 93), (71, 15, 109, 93)), (), (54,), True)],
    "metal factory": [
        Glazing(((37, 35, 91, 69),), (55, 73), (52,), True),
        Glazing(()),
        Glazing(((11, 31, 117, 63),), (37, 64, 90), is_dark=True),
    ],
    "brick factory": [
        *[Glazing(((35, 33, 93, 96),), (49, 64, 78), (48, 64, 80), True)] * 2,
        Glazing(((24, 26, 104, 96),), (40, 56, 72, 88), (43, 61, 78), True),
    ],
}
GLAZINGS = [glazing for facade in FACADES for glazing in _GLAZING[facade.name]]
PANE_COUNTS = np.array([len(glazing.panes) for glazing in GLAZINGS])
_PANES = np.array([[*glazing.panes, (0, 0, 0, 0), (0, 0, 0, 0)][:2] for glazing in GLAZINGS], np.float32) / BAY
_MARGIN_METRES = 0.12
"""At each side of a bay, where a partition may meet the wall."""
_LOWEST_HOLE = 0.27
"""As a share of a floor. The glass below stays, so a broken window is no doorway."""


class Panes(NamedTuple):
    """In metres: from the left end of their side of a floor, as seen from outside, and above its base."""

    bay: Ints
    left: Floats
    right: Floats
    sill: Floats
    top: Floats
    broken_sill: Floats


def first_bays(city: CityModel, floors: Ints) -> Ints:
    """Whether each floor's sides begin with an even bay or an odd one."""
    table = city.floors
    return pick(2, "bay", city.level.seed, table.x[floors], table.y[floors], table.storey[floors])


def glazings_of(city: CityModel, floors: Ints, place: Ints) -> Ints:
    """An index into `GLAZINGS` for each bay, given its floor and its place along its side."""
    variant = np.where(city.floors.storey[floors] > 0, 2, (place + first_bays(city, floors)) % 2)
    return np.asarray(city.buildings.facade[city.floors.building[floors]].astype(np.intp) * 3 + variant)


def panes_of(city: CityModel, glazings: Ints, place: Ints, side_cells: Ints) -> Panes:
    bay, index = expand(PANE_COUNTS[glazings])
    left, top, right, bottom = _PANES[glazings[bay], index].T
    cell, height = city.level.cell_metres, city.level.floor_metres
    start = place[bay] * cell
    least = np.maximum(start + _MARGIN_METRES, WALL_METRES + _MARGIN_METRES)
    most = np.minimum(start + cell - _MARGIN_METRES, side_cells[bay] * cell - WALL_METRES - _MARGIN_METRES)
    return Panes(
        bay,
        np.maximum(start + left * cell, least),
        np.minimum(start + right * cell, most),
        (1 - bottom) * height,
        np.minimum((1 - top) * height, height - SLAB_METRES - 0.05),
        np.maximum(1 - bottom, _LOWEST_HOLE) * height,
    )
