"""Meshes floors: runs of wall, doorways, roofs, ruins, and the inside of any floor that can be seen into.

This is greedy meshing along one axis: neighbouring bays that look alike become one quad, so an undamaged side costs two
triangles. A floor's mesh depends only on its own pieces and on whether the next floor stands, so it is rebuilt alone.
"""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from glowtown.city import model
from glowtown.city.damage import GONE, damage_stages, planks_of
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, WALL_METRES, CityModel, FloorState, Opening
from glowtown.city.roofs import PARAPET_DROP_METRES, PARAPET_METRES, roof_slopes
from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, expand, runs, starts_of
from glowtown.core.variety import fraction, pick
from glowtown.mesh.quads import Quads, can_face, join, make_quads, take

Corner = tuple[ArrayLike, ArrayLike, ArrayLike]
_NO_KEY_COLOUR = (200, 200, 200)
_ALONG, _OUTWARD = model.ALONG.T.astype(np.float32), model.OUTWARD.T.astype(np.float32)

_BOARDS_METRES = 0.03  # clear of the ground or terrace under them
_WHITE = (255, 255, 255)
_CUT_EDGE = (96, 92, 96)

_TILE_TINTS = np.array([(208, 112, 80), (178, 92, 74), (214, 142, 100), (112, 124, 146), (150, 108, 92)])
_DECK_TINTS = np.array([(214, 210, 202), (168, 174, 184), (206, 190, 168), (150, 168, 164), (138, 140, 150)])

SLAB_METRES = 0.3

_POINTS = np.linspace(0, 1, 7, dtype=np.float32)
# The four rims go anticlockwise round a bay: bottom, right, top, left. These are (along, up), in bays.
_STARTS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
_STEPS = np.roll(_STARTS, -1, axis=0) - _STARTS
# How far each point of a rim reaches into the hole, in metres: at least, and at most this much more.
# The top and bottom end at set heights, so that they meet those of the next bay. The sides round off the hole.
_SIDE_REACH = [0.6, 0.25, 0.06, 0.02, 0.06, 0.25, 0.7]
_LEAST = np.array([[0.06] * 7, _SIDE_REACH, [0.5] + [SLAB_METRES + 0.02] * 5 + [0.5], _SIDE_REACH[::-1]])
_EXTRA = np.array([[0] + [0.16] * 5 + [0], [0.32] * 7, [0] + [0.36] * 5 + [0], [0.32] * 7])

_DUST = np.array([212, 222, 232])
_LUMPS_PER_CELL = 2
_SPILL_METRES = 0.9
_PLANK_HEIGHTS = np.array([0.38, 0.16, 0.6, 0.27, 0.7, 0.49])  # as shares of a floor, in the order that they stay


@dataclass(frozen=True, eq=False)
class FloorMeshes:
    quads: Quads
    """Floor after floor."""
    counts: Ints


def floor_of(side: Ints) -> Ints:
    """Which of the floors of `Sides` each side belongs to."""
    return side >> 2


def facing_of(side: Ints) -> Ints:
    """Which `Side` of its floor each is."""
    return side & 3


class Sides:
    """The four sides of each of some floors. Side `4 * i + s` is Side `s` of the i-th floor.

    It collects quads in the frames of the sides, and puts them all in the world at once. A frame is (along, up, in):
    metres from the side's left end as seen from outside, above its slab, and behind its outer face. One frame serves
    all four sides, so each shape is written once.
    """

    def __init__(self, city: CityModel, floors: Ints) -> None:
        self.city = city
        self.floors = floors
        self.building = city.floors.building[floors]
        self.storey = city.floors.storey[floors]
        self.cell = city.level.cell_metres
        self.height = city.level.floor_metres
        self._base = city.level.base_of(self.storey).astype(np.float32)
        self._size = np.stack([city.floors.width[floors], city.floors.height[floors]], axis=1)
        self.cells = self._size[:, [1, 0, 1, 0]].ravel()
        self.length = self.cells * np.float32(self.cell)
        self._tints = city.buildings.tint.take(self.building, axis=0)
        self._corners: list[Floats] = []
        self._looks: list[Ints] = []

    def add(
        self,
        side: Ints,
        corners: tuple[Corner, Corner, Corner, Corner],
        tile: ArrayLike,
        *,
        tint: ArrayLike | None = None,
        cracks: ArrayLike = 0,
        indoors: bool = False,
        mitre: bool = True,
    ) -> None:
        """One quad on each of `side`. With no `tint` it takes its building's.

        `mitre` trims it along the diagonals at the side's ends, where it would cross the next side's.
        """
        if not len(side):
            return
        local = np.empty((3, 4, len(side)), np.float32)
        for index, (along, up, inward) in enumerate(corners):
            local[0, index], local[1, index], local[2, index] = along, up, inward
        if mitre:
            np.minimum(np.maximum(local[0], local[2]), self.length[side] - local[2], out=local[0])
        look = np.empty((7, len(side)), np.intp)
        look[0], look[1], look[2], look[3] = side, tile, cracks, indoors
        look[4:].T[:] = self._tints.take(floor_of(side), axis=0) if tint is None else tint
        self._corners.append(local)
        self._looks.append(look)

    def add_slabs(self, side: Ints, middle: Floats, axes: Floats, tile: ArrayLike, **looks: Any) -> None:
        """A box on each of `side`, about an (n, 3) `middle`. `axes` is (n, 3, 3): its half-edges, unmirrored."""
        for axis, way in itertools.product(range(3), (1, -1)):
            out, first, second = (axes[:, (axis + step) % 3] for step in range(3))
            square = [(-1, -1), (-1, 1), (1, 1), (1, -1)][::way]
            a, b, c, d = ((*(middle + way * out + u * first + v * second).T,) for u, v in square)
            self.add(side, (a, b, c, d), tile, mitre=False, **looks)

    def finish(self) -> FloorMeshes:
        if not self._looks:
            return FloorMeshes(join([]), np.zeros(len(self.floors), np.intp))
        look = np.concatenate(self._looks, axis=1)
        order = np.argsort(floor_of(look[0]), kind="stable")
        # Unlike an index, `take` keeps each row in one piece, which all that follows is quicker for.
        look = look.take(order, axis=1)
        side, tile, cracks, indoors = look[:4]
        along, up, inward = np.concatenate(self._corners, axis=2).take(order, axis=2)
        floor, facing = floor_of(side), facing_of(side)

        cell = np.float32(self.cell)
        height = np.float32(self.height)
        place = self.city.floors.x[self.floors], self.city.floors.y[self.floors]
        world = np.empty((3, 4, len(floor)), np.float32)
        for axis in (0, 1):
            start = ((place[axis][:, None] + model.SIDE_START[:, axis] * self._size[:, axis, None]) * cell).take(side)
            world[2 * axis] = start + _ALONG[axis].take(facing) * along - _OUTWARD[axis].take(facing) * inward
        storey = self.storey[floor]
        world[1] = self._base[floor] + up

        # Depth runs across the texture on the ends of walls, and up it on slabs and roofs.
        depth = inward - np.minimum(inward[0], inward[2])
        is_end = np.abs(along[0] - along[2]) < np.abs(up[0] - up[2])
        first_bay = pick(2, "bay", self.city.level.seed, *place, self.storey).astype(np.float32)[floor]
        uv = np.empty((2, 4, len(floor)), np.float32)
        uv[0] = ((along + depth * is_end) / cell + first_bay) / 2
        uv[1] = ((storey == 0) + np.float32(1) - (up + depth * ~is_end) / height) / 2

        legend = self.city.level.legend
        key_colours = np.array([legend.colour_of(kind.name) or _NO_KEY_COLOUR for kind in legend.building_types])
        keys = key_colours[self.city.buildings.type[self.building]].T.astype(np.uint8).take(floor, axis=1).T
        quads = make_quads(world.T, uv.T, tile, tint=look[4:].T, cracks=cracks, indoors=indoors, key_colour=keys)
        return FloorMeshes(quads, np.bincount(floor, minlength=len(self.floors)))


@dataclass(frozen=True, eq=False)
class _Bays:
    """The faces of wall pieces, left to right along each side. A corner piece has two."""

    side: Ints
    place: Ints
    stage: Bytes
    windows: Bools
    door: Bools
    boards: Ints


def mesh_floors(
    city: CityModel,
    floors: Ints,
    view_rays: Floats | None = None,
    *,
    hidden_slabs: bool = False,
    cut: Bools | None = None,
    kit: Bools | None = None,
    falling: bool = False,
) -> FloorMeshes:
    """With `view_rays`, faces that such a camera can never see are left out.

    Nobody can see into an unbroken upper floor, so its slab is left out too unless `hidden_slabs` is set.
    Floors marked in `cut` are of buildings that are cut down to an open ground floor: those above get no quads.
    Those in `kit` get no standing walls, since models stand there, through whose windows the inside may show.
    Floors that no longer stand leave only rubble, unless they are wanted for the picture of their `falling`.
    """
    sides = Sides(city, floors)
    bays = _find_bays(sides)
    stands = (city.floors.state[floors] == FloorState.STANDING) | falling
    gone = (bays.stage == GONE) & stands[floor_of(bays.side)]
    kit = np.zeros(len(floors), bool) if kit is None else kit
    is_open = kit.copy()
    is_open[floor_of(bays.side[gone | bays.door])] = True
    is_open &= stands
    blank_tile = FIRST_FACADE_TILE + 2 * city.buildings.facade[sides.building]
    cut = np.zeros(len(floors), bool) if cut is None else cut

    standing = ~gone & (stands & ~kit)[floor_of(bays.side)]
    _add_walls(sides, bays, standing, blank_tile, is_open, cut)
    if (doors := bays.door & standing).any():
        _add_door_frames(sides, bays, doors)
    if gone.any():
        add_hole_rims(sides, bays.side, bays.place, gone, blank_tile)
    if (boarded := (bays.boards > 0) & (gone | (bays.door & stands[floor_of(bays.side)]))).any():
        add_barricades(sides, bays.side[boarded], bays.place[boarded], bays.boards[boarded], gone[boarded])
    _add_slabs(sides, is_open, stands & hidden_slabs)
    add_roofs(sides, stands & ~cut)
    if city.floors_lost and not falling:
        is_top = city.is_top(floors)
        buried = stands & ~cut & (city.floors.state[floors + ~is_top] != FloorState.STANDING)
        add_rubble(sides, ~stands & (sides.storey == 0), on_top=False, blank_tile=blank_tile)
        add_rubble(sides, buried, on_top=True, blank_tile=blank_tile)

    meshes = sides.finish()
    if view_rays is None and not cut.any():
        return meshes
    owner, _ = expand(meshes.counts)
    keep = ~(cut & (sides.storey > 0))[owner]
    if view_rays is not None:
        keep &= can_face(meshes.quads, view_rays)
    return FloorMeshes(take(meshes.quads, keep), np.bincount(owner[keep], minlength=len(floors)))


def _find_bays(sides: Sides) -> _Bays:
    walls = sides.city.walls
    side, place = expand(sides.cells)
    first_wall = sides.city.floors.first_wall[sides.floors]
    pieces_before = starts_of(sides.cells - 1).reshape(-1, 4)
    piece = (pieces_before + (first_wall - pieces_before[:, 0])[:, None]).take(side) + place
    # A floor's last bay is the other face of its first piece.
    piece[sides.cells.cumsum(dtype=np.intp)[3::4] - 1] = first_wall
    opening = walls.opening.take(piece)
    has_windows = sides.city.floors.blind_sides[sides.floors, None] >> np.arange(4) & 1 == 0
    return _Bays(
        side,
        place,
        stage=damage_stages(walls.health.take(piece), walls.material.take(piece)),
        windows=(opening != Opening.NONE) & has_windows.take(side),
        door=(opening == Opening.DOOR) & (walls.side.take(piece) == facing_of(side)),
        boards=walls.boards.take(piece),
    )


def _add_walls(sides: Sides, bays: _Bays, standing: Bools, blank_tile: Ints, is_open: Bools, cut: Bools) -> None:
    # A door's bay is cut in three, so that the strips beside the opening merge with the runs next to them.
    bay, third = expand(1 + 2 * bays.door)
    part = third + bays.door[bay]
    beside = (1 - DOOR_WIDTH) / 2
    lefts = np.array([0, 0, beside, 1 - beside])
    rights = np.array([1, beside, 1 - beside, 1])
    first, last = runs(differs_from_previous(bays.side[bay], bays.stage[bay], bays.windows[bay], part == 2))
    first, last = first[standing[bay[first]]], last[standing[bay[first]]]

    run = bay[first]
    side, windows, cracks = bays.side[run], bays.windows[run], bays.stage[run]
    left = (bays.place[run] + lefts[part[first]]) * sides.cell
    right = (bays.place[bay[last]] + rights[part[last]]) * sides.cell
    foot = (part[first] == 2) * (DOOR_HEIGHT * sides.height)
    top = sides.height
    back = WALL_METRES
    outer = (left, foot, 0), (right, foot, 0), (right, top, 0), (left, top, 0)
    sides.add(side, outer, blank_tile[floor_of(side)] + windows, cracks=cracks)

    if (bare := cut[floor_of(side)]).any():
        start, stop = left[bare], right[bare]
        cap = (start, top, 0), (stop, top, 0), (stop, top, back), (start, top, back)
        sides.add(side[bare], cap, Tile.TRIM, tint=_CUT_EDGE)

    seen = is_open[floor_of(side)]
    left, right = left[seen], right[seen]
    foot = foot[seen]
    under = top - SLAB_METRES * ~bare[seen]
    inner = (right, foot, back), (left, foot, back), (left, under, back), (right, under, back)
    sides.add(side[seen], inner, Tile.ROOM + windows[seen], tint=_WHITE, cracks=cracks[seen], indoors=True)


def _add_door_frames(sides: Sides, bays: _Bays, door: Bools) -> None:
    side = bays.side[door]
    middle = (bays.place[door] + 0.5) * sides.cell
    left, right = middle - DOOR_WIDTH * sides.cell / 2, middle + DOOR_WIDTH * sides.cell / 2
    top = DOOR_HEIGHT * sides.height
    back = WALL_METRES
    sides.add(side, ((left, 0, 0), (left, 0, back), (left, top, back), (left, top, 0)), Tile.TRIM)
    sides.add(side, ((right, 0, back), (right, 0, 0), (right, top, 0), (right, top, back)), Tile.TRIM)
    sides.add(side, ((left, top, 0), (left, top, back), (right, top, back), (right, top, 0)), Tile.TRIM)


def _add_slabs(sides: Sides, is_open: Bools, hidden_slabs: Bools) -> None:
    def outline(which: Bools) -> tuple[Ints, float, Floats, Floats]:
        side = np.flatnonzero(which) * 4
        inset = WALL_METRES / 2  # inside the walls, where no edge can show through
        return side, inset, sides.length[side] - inset, sides.length[side + 1] - inset

    side, near, right, far = outline(is_open | hidden_slabs)
    up = _BOARDS_METRES
    boards = (near, up, near), (right, up, near), (right, up, far), (near, up, far)
    sides.add(side, boards, Tile.FLOORBOARDS, tint=_WHITE, indoors=True, mitre=False)

    side, near, right, far = outline(is_open)
    up = sides.height - SLAB_METRES
    ceiling = (near, up, near), (near, up, far), (right, up, far), (right, up, near)
    sides.add(side, ceiling, Tile.CEILING, tint=_WHITE, indoors=True, mitre=False)


def add_roofs(sides: Sides, wanted: Bools) -> None:
    """A roof or a terrace is a sloping band round a flat deck: up for a tiled roof, down behind a parapet."""
    city = sides.city
    floors = sides.floors
    is_top = city.is_top(floors)
    above = np.where(is_top, floors, floors + 1)
    set_back = (city.floors.x[above] != city.floors.x[floors]) | (city.floors.y[above] != city.floors.y[floors])
    roofed = np.flatnonzero((is_top | set_back) & wanted)
    if not len(roofed):
        return
    building, is_top = sides.building[roofed], is_top[roofed]
    length, width = sides.length[roofed * 4], sides.length[roofed * 4 + 1]

    slope, rise = roof_slopes(city, floors[roofed])
    pitched = rise > 0
    inset = np.where(pitched, slope, PARAPET_METRES)
    eaves = sides.height
    # A terrace stays level, to meet the walls that stand on it.
    deck = eaves + np.where(pitched, rise, is_top * -PARAPET_DROP_METRES)
    shade = pick(len(_TILE_TINTS), "roof", city.level.seed, city.buildings.x[building], city.buildings.y[building])
    band_tint = np.where(pitched[:, None], _TILE_TINTS[shade], city.buildings.tint[building])

    side = (roofed[:, None] * 4 + np.arange(4)).ravel()
    end = sides.length[side]
    back = np.repeat(inset, 4)
    top = np.repeat(deck, 4)
    band = (0, eaves, 0), (end, eaves, 0), (end, top, back), (0, top, back)
    band_tile = np.where(pitched, Tile.ROOF_TILES, Tile.TRIM)
    sides.add(side, band, np.repeat(band_tile, 4), tint=np.repeat(band_tint, 4, axis=0))

    right, far = length - inset, width - inset
    flat = (inset, deck, inset), (right, deck, inset), (right, deck, far), (inset, deck, far)
    deck_tint = np.where(pitched[:, None], (band_tint + 2 * _DECK_TINTS[-1]) // 3, _DECK_TINTS[shade])
    sides.add(roofed * 4, flat, Tile.ROOF_DECK, tint=deck_tint, mitre=False)


def add_hole_rims(sides: Sides, bay_side: Ints, bay_place: Ints, gone: Bools, blank_tile: Ints) -> None:
    """`bay_side`, `bay_place` and `gone` describe every bay, in order; `blank_tile` every floor."""
    # A hole has a rim at its side only where a piece stands next to it.
    has_rim = np.zeros((4, len(gone)), bool)
    is_edge = (bay_side[1:] == bay_side[:-1]) & (gone[1:] != gone[:-1])
    has_rim[::2], has_rim[1, :-1], has_rim[3, 1:] = True, is_edge, is_edge
    rim, bay = np.nonzero(has_rim & gone)
    side, place = bay_side[bay], bay_place[bay]

    table = sides.city.floors
    floor = sides.floors[floor_of(side)]
    which = (table.storey[floor] * np.int32(4) + facing_of(side)) * 4 + rim
    seeds = (column[:, None] for column in (table.x[floor], table.y[floor], which, place))
    reach = _LEAST[rim] + _EXTRA[rim] * fraction("rim", sides.city.level.seed, *seeds, np.arange(len(_POINTS)))

    step_along, step_up = _STEPS[rim, :1], _STEPS[rim, 1:]
    border_along = (place[:, None] + _STARTS[rim, :1] + step_along * _POINTS) * sides.cell
    border_up = (_STARTS[rim, 1:] + step_up * _POINTS) * sides.height
    edge_along, edge_up = border_along - step_up * reach, border_up + step_along * reach
    a, b = ((border_along[:, part].ravel(), border_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))
    d, c = ((edge_along[:, part].ravel(), edge_up[:, part].ravel()) for part in (np.s_[:-1], np.s_[1:]))

    side = np.repeat(side, len(_POINTS) - 1)
    back = WALL_METRES
    worst = GONE - 1
    sides.add(side, ((*a, 0), (*b, 0), (*c, 0), (*d, 0)), blank_tile[floor_of(side)], cracks=worst)
    inner = (*d, back), (*c, back), (*b, back), (*a, back)
    sides.add(side, inner, Tile.ROOM, tint=_WHITE, cracks=worst, indoors=True)
    sides.add(side, ((*d, 0), (*c, 0), (*c, back), (*d, back)), Tile.RUBBLE, tint=_WHITE)


def add_rubble(sides: Sides, which: Bools, on_top: bool, blank_tile: Ints) -> None:
    """A low heap over each of these floors' outlines, which can be walked through, strewn with broken wall."""
    if not len(floor := np.flatnonzero(which)):
        return
    base, spill = (sides.height, 0.0) if on_top else (0.0, _SPILL_METRES)
    rows, columns = (sides.cells[4 * floor + side].astype(np.intp) * _LUMPS_PER_CELL for side in (0, 1))
    owner, place = expand(rows * columns)
    heap, rows, columns = floor[owner], rows[owner], columns[owner]
    row, column = np.divmod(place, columns)

    def point(i: Ints, j: Ints) -> tuple[Floats, Floats, Floats]:
        chance = _chances(sides, heap, "heap", i * 1024 + j, 3)
        inward = np.minimum(np.minimum(i, rows - i), np.minimum(j, columns - j))
        loose = 0.45 * ((inward > 0) | (not on_top))
        along = i / rows * (sides.length[4 * heap] + 2 * spill) - spill + (2 * chance[:, 0] - 1) * loose
        back = j / columns * (sides.length[4 * heap + 1] + 2 * spill) - spill + (2 * chance[:, 1] - 1) * loose
        return along, base + np.minimum(inward, 1) * (0.12 + chance[:, 2] ** 2 * (1.1 if on_top else 0.62)), back

    corners = point(row, column), point(row + 1, column), point(row + 1, column + 1), point(row, column + 1)
    chance = _chances(sides, heap, "wreck", place, 8)
    tint = (_DUST * 2 + sides.city.buildings.tint[sides.building[heap]]) / 3 * (0.8 + 0.2 * chance[:, :1])
    sides.add(4 * heap, corners, Tile.RUBBLE, tint=tint, mitre=False)

    inner = ((row > 0) & (column > 0) | (not on_top)) & (chance[:, 1] < 0.85)
    middle = np.stack(corners[0], axis=1)[inner]
    chance = chance[inner]
    heap = heap[inner]
    length = _unit((chance[:, 2:5] - 0.5) * (1, 0.45, 1))
    width = _unit(np.cross(length, (chance[:, 5:8] - 0.5) * (0.9, 0, 0.9) + (0, 1, 0)))
    size = 0.3 + 0.5 * chance[:, 1:2] + 0.8 * chance[:, :1] ** 4
    axes = np.stack([length * size, np.cross(width, length) * 0.19, width * size * 0.62], axis=1)
    tile = np.where(chance[:, 7] < 0.7, blank_tile[heap], np.where(chance[:, 6] < 0.5, Tile.TRIM, Tile.FLOORBOARDS))
    sides.add_slabs(4 * heap, middle + np.array([0, 0.1, 0]), axes, tile, cracks=GONE - 2)


def add_barricades(sides: Sides, bay_side: Ints, bay_place: Ints, boards: Ints, gone: Bools) -> None:
    """The arguments describe the bays that are boarded up: holes where `gone`, and otherwise doorways."""
    bay, plank = expand(planks_of(boards))
    side, place = bay_side[bay], bay_place[bay]
    chance = _chances(sides, floor_of(side), "planks", (facing_of(side) * 1024 + place) * 8 + plank, 2)
    half = np.where(gone[bay], 0.52, DOOR_WIDTH / 2 + 0.1) * sides.cell
    height = _PLANK_HEIGHTS[plank] * sides.height
    middle = np.stack([(place + 0.5) * sides.cell, height, -0.04 - 0.012 * plank], axis=1)
    axes = np.zeros((len(bay), 3, 3))
    axes[:, 0, 0], axes[:, 0, 1], axes[:, 1, 1], axes[:, 2, 2] = half, (chance[:, 0] - 0.5) * 0.45, 0.125, 0.035
    sides.add_slabs(side, middle, axes, Tile.FLOORBOARDS, tint=(255, 244, 226) * (0.8 + 0.2 * chance[:, 1:]))


def _chances(sides: Sides, floor: Ints, purpose: str, index: Ints, count: int) -> Floats:
    """Seeded by position, so that a rebuild gives the same ruins."""
    table = sides.city.floors
    row = sides.floors[floor]
    seeds = (column[:, None] for column in (table.x[row], table.y[row], table.storey[row], index))
    return fraction(purpose, sides.city.level.seed, *seeds, np.arange(count))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=1, keepdims=True) + 1e-12))
