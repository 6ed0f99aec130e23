"""What gives a near facade its depth: cornices, eaves, sills, shutters, shop fronts, doors and drainpipes.

It lies over the same things in the facade's texture, and follows from the seed and the lot. None of it is solid.
"""

from collections.abc import Iterator

import numpy as np

from glowtown.city.canvas import BAY
from glowtown.city.facades import FACADES
from glowtown.city.geometry.mouldings import BOLD, FINE, OUTLINE, PLAIN, Bays, FloorTrim
from glowtown.city.liveries import joinery_colours, roof_colours, shop_colours, unlike_neighbours
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, CityModel
from glowtown.city.roofs import PITCH
from glowtown.city.windows import glazings_of, panes_of
from glowtown.core.arrays import Bools, Floats, Ints
from glowtown.core.jobs import Job
from glowtown.core.variety import pick

_STONES = np.array([(250, 247, 238), (226, 214, 190), (206, 204, 200), (244, 228, 196), (232, 226, 216)])
_METALS = np.array([(214, 220, 226), (84, 90, 100), (176, 150, 112), (240, 240, 236), (132, 142, 154)])
_BLOOMS = np.array([(226, 72, 88), (246, 150, 176), (248, 204, 84), (176, 120, 206), (250, 244, 236)])
_IRON = 66, 70, 78
_ZINC = 150, 156, 164
_PLINTH = 150, 146, 140
_LEAVES = 76, 136, 66
_GLASS = 108, 148, 178
_BRASS = 232, 196, 110
_DARK_BRICK = 128, 78, 66
_ROOF_TEXTURE = 0.87  # how much its texture darkens a tiled roof
_EAVES_METRES = 0.5
_SWING = np.array([0.94, 0.34])
"""Doors stand open almost against the wall, where they are in nobody's way."""


def trim_floors(city: CityModel, floors: Ints) -> Job[list[FloorTrim]]:
    trimmer = _Trimmer(city, floors)
    steps = (
        trimmer.add_courses,
        trimmer.add_roof_edges,
        trimmer.add_ribbon_sills,
        trimmer.add_window_dressings,
        trimmer.add_piers,
        trimmer.add_shop_fronts,
        trimmer.add_porches,
        trimmer.add_doors,
        trimmer.add_drainpipes,
    )
    for done, step in enumerate(steps):
        yield done / len(steps)
        step()
    return trimmer.bays.finish()


class _Trimmer:
    """Its arrays have a row for each bay."""

    def __init__(self, city: CityModel, floors: Ints) -> None:
        self.bays = bays = Bays(city, floors)
        self._city = city
        self._facade = city.buildings.facade[bays.building]
        self._is_ground = bays.storey == 0
        self._is_top = city.is_top(bays.floor)
        self._is_pitched = np.array([facade.pitched_roof for facade in FACADES])[self._facade]
        self._is_shop_front = self._is("shop") & self._is_ground
        self._is_domestic = self._is("house", "shop")
        stone, metal = (table[self._choice(len(table), "stone")] for table in (_STONES, _METALS))
        self._stone = np.where(self._is("glass office", "metal factory")[:, None], metal, stone)
        shop, joinery = shop_colours(city, bays.building), joinery_colours(city, bays.building)
        self._paint = np.where(self._is("shop")[:, None], shop, joinery)
        self._door_left = (1 - DOOR_WIDTH) / 2 * bays.cell
        self._door_right = bays.cell - self._door_left
        self._door_top = DOOR_HEIGHT * bays.height

    def add_courses(self) -> None:
        """A plinth, and a band along the top of each floor."""
        bays = self.bays
        top = bays.height
        is_masonry = self._is("house", "shop", "brick factory")
        bay = np.flatnonzero(is_masonry & ~self._is_top)
        bays.add_run(bay, (top - 0.2, top), 0.12, self._stone[bay], PLAIN, front=(top - 0.12, top - 0.02))
        bay = np.flatnonzero(self._is("stone office", "glass office") & self._is_ground & ~self._is_top)
        bays.add_run(bay, (top - 0.26, top + 0.04), 0.3, self._stone[bay], BOLD)

        has_plinth = self._is_ground & self._is("house", "factory")
        tall = self._up(114)
        bays.add_run(np.flatnonzero(has_plinth & ~bays.is_door), (0, tall + 0.04), 0.05, _PLINTH, FINE, front=(0, tall))

    def add_roof_edges(self) -> None:
        bays = self.bays
        table = self._city.floors
        top = bays.height
        above = bays.floor + ~self._is_top
        is_set_back = (table.x[above] != table.x[bays.floor]) | (table.y[above] != table.y[bays.floor])
        has_eaves = self._is_top & self._is_pitched

        bay = np.flatnonzero(has_eaves)
        out = _EAVES_METRES * (0.7 + 0.15 * self._choice(3, "eaves")[bay])
        edge = top - out * PITCH
        tiles = roof_colours(self._city, bays.building[bay])[0] * _ROOF_TEXTURE
        bays.add_run(bay, (top - 0.06, top), out, tiles, OUTLINE, front=(edge - 0.03, edge))
        fascia = np.where(self._choice(5, "fascia")[bay, None] < 2, self._paint[bay], self._stone[bay])
        bays.add_run(bay, (edge - 0.1, top - 0.05), out + 0.02, fascia, OUTLINE, front=(edge - 0.13, edge - 0.02))

        is_flat = (self._is_top | is_set_back) & ~has_eaves
        is_moulded = self._is("shop", "stone office", "brick factory") & ~self._is_shop_front
        bay = np.flatnonzero(is_flat & is_moulded)
        out = 0.26 + 0.08 * self._choice(3, "eaves")[bay]
        bays.add_run(bay, (top - 0.4, top + 0.03), out, self._stone[bay], OUTLINE, front=(top - 0.14, top + 0.03))
        bay = np.flatnonzero(is_flat & ~is_moulded)
        bays.add_run(bay, (top - 0.16, top + 0.03), 0.18, self._stone[bay], OUTLINE)

        bay = np.flatnonzero((is_flat & is_moulded) & (self._choice(3, "brackets") > 0))
        for middle in np.array([1, 3, 5]) / 6 * bays.cell:
            along = middle - 0.08, middle + 0.08
            bays.add(bay, along, (top - 0.52, top - 0.1), 0.24, self._stone[bay], FINE, front=(top - 0.3, top - 0.1))

    def add_ribbon_sills(self) -> None:
        """And on most such offices, sunshades."""
        bays = self.bays
        is_upstairs = bays.is_glazed & ~self._is_ground
        bay = np.flatnonzero(is_upstairs & self._is("ribbon office"))
        bays.add_run(bay, (self._up(94), self._up(89)), 0.16, self._stone[bay], PLAIN)
        bay = bay[self._choice(3, "sunshades")[bay] > 0]
        head = self._up(28)
        bays.add_run(bay, (head, head + 0.14), 0.5, self._stone[bay], BOLD, front=(head, head + 0.05))

    def add_window_dressings(self) -> None:
        bays = self.bays
        punched = np.flatnonzero(bays.is_glazed & self._is("house", "shop", "factory") & ~self._is_shop_front)
        glazings = glazings_of(self._city, bays.floor[punched], bays.place[punched])
        panes = panes_of(self._city, glazings, bays.place[punched], bays.side_cells[punched])
        bay = punched[panes.bay]
        # Round the painted frames, and not the glass.
        frame = 3 / BAY
        left = panes.left - (bays.place[bay] + frame) * bays.cell
        right = panes.right - (bays.place[bay] - frame) * bays.cell
        sill = panes.sill - frame * bays.height
        head = panes.top + frame * bays.height
        stone = self._stone[bay]
        bays.add(
            bay,
            (left - 0.11, right + 0.11),
            (sill - 0.12, sill + 0.02),
            0.15,
            stone,
            PLAIN,
            front=(sill - 0.1, sill - 0.01),
        )

        style = self._choice(5, "windows")[bay]
        is_domestic = self._is_domestic[bay]
        at = np.flatnonzero(is_domestic & (style % 2 == 0))
        along, up = (left[at] - 0.2, right[at] + 0.2), (head[at], head[at] + 0.22)
        bays.add(bay[at], along, up, 0.16, stone[at], PLAIN, front=(head[at] + 0.13, head[at] + 0.21))

        is_painted_on = self._is("shuttered house")[bay] & ~self._is_ground[bay]
        has_shutters = is_painted_on | is_domestic & (style == 1)
        wide = 20 / BAY * bays.cell
        for edge in left - wide - 0.01, right + 0.01:
            at = np.flatnonzero(has_shutters)
            paint = self._paint[bay[at]]
            bays.add(bay[at], (edge[at], edge[at] + wide), (sill[at], head[at]), 0.05, paint, BOLD)
            along, up = (edge[at] + 0.08, edge[at] + wide - 0.08), (sill[at] + 0.1, head[at] - 0.1)
            bays.add(bay[at], along, up, 0.062, paint * 0.8, FINE)
            at = np.flatnonzero(is_domestic & ~has_shutters & (style == 2))
            jamb = np.clip(edge[at], left[at] - 0.13, None)
            bays.add(bay[at], (jamb, jamb + 0.12), (sill[at], head[at]), 0.06, stone[at], FINE)

        chance = pick(
            15, "window box", self._city.level.seed, bays.place[bay], bays.facing[bay], bays.storey[bay], style
        )
        at = np.flatnonzero(is_domestic & (self._choice(7, "gardener")[bay] < 3) & (chance < 7))
        self._add_window_boxes(bay[at], left[at], right[at], sill[at], _BLOOMS[chance[at] % len(_BLOOMS)])

    def _add_window_boxes(self, bay: Ints, left: Floats, right: Floats, sill: Floats, blooms: Ints) -> None:
        bays = self.bays
        box = self._paint[bay] * 0.85
        bays.add(bay, (left, right), (sill - 0.2, sill + 0.04), 0.28, box, PLAIN, front=(sill - 0.16, sill + 0.04))
        bays.add(
            bay,
            (left + 0.04, right - 0.04),
            (sill + 0.04, sill + 0.2),
            0.25,
            _LEAVES,
            PLAIN,
            front=(sill + 0.04, sill + 0.13),
        )
        for share, rise in (0.1, 0.12), (0.33, 0.08), (0.56, 0.14), (0.79, 0.09):
            start = left + share * (right - left)
            bays.add(bay, (start, start + 0.14), (sill + rise, sill + rise + 0.11), 0.27, blooms, FINE, back=0.1)

    def add_piers(self) -> None:
        """Whatever runs up a wall: piers, fins, and the stones at a corner."""
        bays = self.bays
        top = bays.height
        tint = self._city.buildings.tint[bays.building] / 255
        is_inner = bays.is_inner
        bay = np.flatnonzero(self._is("brick factory") & is_inner)
        bays.add(bay, self._across(-9, 9), (0, top), 0.16, tint[bay] * _DARK_BRICK, BOLD)
        bay = np.flatnonzero(self._is("metal factory") & is_inner & (bays.place % 2 == 0))
        bays.add(bay, self._across(-4, 4), (0, top), 0.14, self._paint[bay], BOLD)
        bay = np.flatnonzero(self._is("stone office") & is_inner)
        bays.add(bay, self._across(-9, 9), (0, top), 0.2, tint[bay] * (228, 208, 176), BOLD)
        bay = np.flatnonzero(self._is("glass office") & is_inner)
        bays.add(bay, self._across(-2, 2), (0, top), 0.2, self._stone[bay], PLAIN)
        bay = np.flatnonzero(self._is("ribbon office") & is_inner & self._is_ground)
        bays.add(bay, self._across(-8, 8), (0, top), 0.16, self._stone[bay], PLAIN)

        has_quoins = self._is_domestic & ~self._is_shop_front & (self._choice(3, "quoins") == 0)
        out = 0.04
        for course in range(5):
            up = (0.37 + course * (top - 0.6) / 5, 0.35 + (course + 1) * (top - 0.6) / 5)
            for is_left, turns in (True, bays.turns_left), (False, bays.turns_right):
                bay = np.flatnonzero(has_quoins & turns)
                wide = (0.26, 0.44)[(course + is_left) % 2] * min(bays.cell / 3, 1)
                along = (-out, wide) if is_left else (bays.cell - wide, bays.cell)
                bays.add(bay, along, up, out, self._stone[bay], PLAIN)

    def add_shop_fronts(self) -> None:
        bays = self.bays
        is_front = self._is_shop_front & (bays.is_glazed | bays.is_door)
        bay = np.flatnonzero(is_front)
        foot = self._door_top + 0.02
        bays.add_run(bay, (foot, self._up(7)), 0.1, self._paint[bay], BOLD)
        bay = np.flatnonzero(is_front & ~bays.is_door)
        riser = self._up(106)
        bays.add_run(bay, (0, riser + 0.04), 0.07, self._paint[bay] * 0.68, BOLD, front=(0, riser))
        pilasters = np.where(self._choice(5, "pilasters")[:, None] < 3, self._stone, self._paint)
        bay = np.flatnonzero(is_front & bays.is_inner)
        bays.add(bay, self._across(-7, 7), (0, foot), 0.12, pilasters[bay], BOLD)
        bay = np.flatnonzero(is_front & ~bays.is_inner)
        bays.add(bay, (-0.12 * bays.turns_left[bay], self._across(0, 8)[1]), (0, foot), 0.12, pilasters[bay], BOLD)
        bay = np.flatnonzero(is_front & ~np.roll(bays.is_inner, -1))
        bays.add(bay, self._across(BAY - 8, BAY), (0, foot), 0.12, pilasters[bay], BOLD)

    def add_porches(self) -> None:
        """What is round a doorway, and over it. A shop has its sign there."""
        bays = self.bays
        left, right, top = self._door_left, self._door_right, self._door_top
        bay = np.flatnonzero(bays.is_door)
        frame = np.where(self._is("factory")[bay, None], _IRON, self._stone[bay])
        for along in (left - 0.14, left + 0.01), (right - 0.01, right + 0.14):
            bays.add(bay, along, (0, top), 0.06, frame, PLAIN)
        bays.add(bay, (left - 0.14, right + 0.14), (top - 0.01, top + 0.2), 0.07, frame, PLAIN)
        bays.add(bay, (left - 0.14, right + 0.14), (0, 0.045), 0.4, _PLINTH, FINE)

        bay = np.flatnonzero(bays.is_door & self._is("house"))
        along = left - 0.36, right + 0.36
        is_tiled = self._choice(3, "porch")[bay] > 0
        at = bay[is_tiled]
        tiles = roof_colours(self._city, bays.building[at])[0] * _ROOF_TEXTURE
        bays.add(at, along, (top + 0.27, top + 0.62), 0.68, tiles, BOLD, front=(top + 0.27, top + 0.3))
        bays.add(bay, along, (top + 0.18, top + 0.27), 0.66, self._stone[bay], BOLD)
        for start in left - 0.28, right + 0.18:
            bays.add(
                bay,
                (start, start + 0.1),
                (top - 0.14, top + 0.18),
                0.5,
                self._stone[bay],
                FINE,
                front=(top + 0.12, top + 0.18),
            )

        bay = np.flatnonzero(bays.is_door & self._is("office"))
        bays.add(
            bay,
            (0.1, bays.cell - 0.1),
            (top + 0.1, top + 0.34),
            1.5,
            self._paint[bay],
            OUTLINE,
            front=(top + 0.2, top + 0.38),
        )
        bay = np.flatnonzero(bays.is_door & self._is("factory"))
        bays.add(bay, (0.2, bays.cell - 0.2), (top + 0.38, top + 0.46), 1.0, _ZINC, BOLD, front=(top + 0.14, top + 0.2))

    def add_doors(self) -> None:
        bays = self.bays
        bay = np.flatnonzero(bays.is_door)
        wide = min(DOOR_WIDTH * bays.cell / 2, 1.2) - 0.06
        top = self._door_top - 0.03
        is_office = self._is("office")[bay, None]
        paint = np.where(is_office, _IRON, self._paint[bay])
        upper = np.where(self._is("factory")[bay, None], paint * 0.8, _GLASS)
        lower = np.where(is_office, _GLASS, paint * 0.8)
        for hinge, swing in self._hinges():
            bays.add_hinged(bay, hinge, swing, 0.05, (0.05, top), 0.08 + wide, paint, BOLD, back=0.06)
            for up, colour in ((0.52 * top, top - 0.14), upper), ((0.22, 0.44 * top), lower):
                bays.add_hinged(bay, hinge, swing, 0.07, up, wide - 0.05, colour, BOLD, back=0.2)
            bays.add_hinged(
                bay, hinge, swing, 0.14, (0.46 * top, 0.5 * top), wide + 0.03, _BRASS, FINE, back=wide - 0.08
            )

    def add_drainpipes(self) -> None:
        """Near one end of each side, from a hopper under the roof's edge."""
        bays = self.bays
        table, lots = self._city.floors, self._city.buildings
        is_flush = (table.x[bays.floor] == lots.x[bays.building]) & (table.y[bays.floor] == lots.y[bays.building])
        at_left = (self._choice(3, "pipes") + bays.facing) % 2 == 0
        # On the joint between two bays, it clears their shutters and their awnings.
        place = np.where(at_left, 1, bays.side_cells - 1)
        has_pipe = self._is("house", "shop", "factory") & is_flush & bays.is_over_ground & (bays.place == place)
        has_pipe &= bays.is_inner & np.roll(bays.is_over_ground, 1)
        bay = np.flatnonzero(has_pipe & ~self._is_shop_front)
        start = np.where(self._is("factory")[bay], 0.24, -0.05) * bays.cell / 3
        colour = np.where(self._choice(5, "pipe colour")[bay, None] < 3, _IRON, _ZINC)
        high = bays.height - 0.3 * self._is_top[bay]
        bays.add(bay, (start, start + 0.1), (0.1 * self._is_ground[bay], high), 0.17, colour, PLAIN, back=0.04)
        bays.add(bay, (start - 0.03, start + 0.13), (1.2, 1.26), 0.19, colour, FINE)
        at = np.flatnonzero(self._is_top[bay])
        along, up = (start[at] - 0.08, start[at] + 0.18), (high[at] - 0.34, high[at])
        bays.add(bay[at], along, up, 0.26, colour[at], PLAIN, front=(high[at] - 0.2, high[at]))

    def _hinges(self) -> Iterator[tuple[float, Floats]]:
        yield self._door_left, _SWING * (-1, 1)
        yield self._door_right, _SWING

    def _is(self, *names: str) -> Bools:
        """Whether each bay's facade has one of these names or styles."""
        return np.asarray(np.array([each.name in names or each.style in names for each in FACADES])[self._facade])

    def _choice(self, choices: int, purpose: str) -> Ints:
        """One for each bay's building."""
        return unlike_neighbours(self._city, self.bays.building, choices, purpose)

    def _up(self, row: int) -> float:
        """The height of a row of a bay's texture."""
        return (1 - row / BAY) * self.bays.height

    def _across(self, left: int, right: int) -> tuple[float, float]:
        """Likewise, for two of its columns."""
        return left / BAY * self.bays.cell, right / BAY * self.bays.cell
