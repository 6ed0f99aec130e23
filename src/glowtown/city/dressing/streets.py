"""Lamps on kerbs and parapets, and cars parked beside them."""

import math

import numpy as np

from glowtown.city.dressing.site import Site
from glowtown.city.dressing.things import Kind, Things, facing, make_things
from glowtown.city.model import CityModel
from glowtown.city.tables import ALONG, OUTWARD, Side
from glowtown.core.arrays import Floats, Ints

LAMP_ARM_METRES = 1.1
_LAMP_INSET_METRES = 0.14
_WIDEST_ROAD_CELLS = 8
_CAR_HALF_LENGTH, _CAR_INSET_METRES, _BAY_METRES = 2.3, 1.2, 5.4
_ONE_ROW_METRES, _TWO_ROWS_METRES = 5.5, 8.5  # the narrowest roads that have room for them
_PARKED_PERCENT = 46
_BODIES = (Kind.SALOON,) * 3 + (Kind.HATCHBACK,) * 3 + (Kind.VAN,)
_PAINTWORK = (
    (214, 62, 52), (242, 240, 232), (58, 116, 196), (244, 194, 62), (186, 194, 202),
    (70, 164, 156), (236, 130, 58), (150, 196, 226), (150, 186, 96), (242, 240, 232),
)  # fmt: skip


def kerbs(site: Site, side: int) -> tuple[Ints, Ints]:
    """The road cells that have a kerb on one side, and each one's x or y: whichever counts along it."""
    cells = site.cells(site.road, unless_beyond=(site.road, side))
    return cells, cells[:, 1 - side % 2]


def lamp_spacing(site: Site) -> int:
    """In cells, along one kerb. It divides by four: the lamps opposite stand half-way, and trees at the quarters."""
    return 4 * max(round(6 / site.cell), 1)


def place_lamps(site: Site) -> list[Things]:
    parts, spacing = [], lamp_spacing(site)
    for side in Side:
        cells, along = kerbs(site, side)
        cells = cells[along % spacing == side // 2 * spacing // 2]
        cells = cells[~site.read(site.kept_clear, cells)]
        # At the end of its cell, a post passes between two awnings.
        offset = (OUTWARD[side] + ALONG[side]) * (site.cell / 2 - _LAMP_INSET_METRES)
        parts.append(make_things(Kind.LAMP, site.middles(cells) + offset, turn=facing(side + 2)))
    return parts


def lanterns(city: CityModel, top: int, rows: int) -> Floats:
    """(n, 2): the x and z of the light of each lamp in a band across the map."""
    by_side = place_lamps(Site(city, 0, top, city.surface.shape[1], rows))
    return np.concatenate([by_side[side]["position"][:, ::2] - OUTWARD[side] * LAMP_ARM_METRES for side in Side])


def place_cars(site: Site) -> list[Things]:
    parts = []
    for side in Side:
        cells, along = kerbs(site, side)
        is_bay = along % math.ceil(_BAY_METRES / site.cell) == 0
        cells = cells[is_bay & (site.pick(100, f"parked {side:d}", cells) < _PARKED_PERCENT)]
        cells = cells[_has_room_to_park(site, cells, side)]
        shuffle = (site.pick(5, "shuffle", cells)[:, None] - 2) * 0.1
        place = site.middles(cells) + OUTWARD[side] * (site.cell / 2 - _CAR_INSET_METRES) + ALONG[side] * shuffle
        kind, colour = site.choose(_BODIES, "body", cells), site.choose(_PAINTWORK, "paintwork", cells)
        parts.append(make_things(kind, place, turn=facing(side + 1), colour=colour))
    return parts


def _has_room_to_park(site: Site, cells: Ints, side: int) -> Ints:
    """Both kerbs must run straight past the car and two cells more, which rules out junctions and their crossings."""
    covered = math.ceil(_CAR_HALF_LENGTH / site.cell - 0.5)
    stretch = cells[:, None] + np.arange(-covered - 2, covered + 3)[:, None] * ALONG[side]
    across = stretch[:, :, None] - np.arange(_WIDEST_ROAD_CELLS + 1)[:, None] * OUTWARD[side]
    widths = np.logical_and.accumulate(site.read(site.road, across), axis=2).sum(axis=2)
    width, verge = widths[:, 0], stretch + OUTWARD[side]
    straight = (widths == width[:, None]).all(axis=1) & ~site.read(site.road | site.water, verge).any(axis=1)
    in_the_way = site.read(site.kept_clear, stretch[:, 2:-2]).any(axis=1)

    # Both kerbs of a narrow road must agree on which of them it is, so they go by the road's middle.
    middle = (2 * cells - OUTWARD[side] * (width[:, None] - 1)) * np.abs(OUTWARD[side])
    is_parking_side = site.pick(2, "parking side", middle) == side // 2
    wide_enough = width * site.cell >= np.where(is_parking_side, _ONE_ROW_METRES, _TWO_ROWS_METRES)
    return np.flatnonzero(straight & ~in_the_way & wide_enough & (width <= _WIDEST_ROAD_CELLS))
