"""Meshes floors: runs of wall, doorways, roofs, and the inside of any floor that can be seen into.

This is greedy meshing along one axis: neighbouring bays that look alike become one quad, so an undamaged side costs two
triangles. A floor's mesh depends only on its own pieces and on whether the next floor stands, so it is rebuilt alone.
"""

from dataclasses import dataclass

import numpy as np

from glowtown.city.damage import GONE, damage_stages
from glowtown.city.facades import FACADES
from glowtown.city.geometry.ruins import SLAB_METRES, add_barricades, add_hole_rims, add_rubble
from glowtown.city.geometry.sides import FloorMeshes, Sides, facing_of, floor_of
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, WALL_METRES, CityModel
from glowtown.city.tables import FloorState, Opening
from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, expand, runs, starts_of
from glowtown.core.variety import pick
from glowtown.mesh.quads import can_face, take

_BOARDS_METRES = 0.03  # clear of the ground or terrace under them
_WHITE, _CUT_EDGE = (255, 255, 255), (96, 92, 96)

_PITCHED = np.array([facade.pitched_roof for facade in FACADES])
_TILE_TINTS = np.array([(208, 112, 80), (178, 92, 74), (214, 142, 100), (112, 124, 146), (150, 108, 92)])
_DECK_TINTS = np.array([(214, 210, 202), (168, 174, 184), (206, 190, 168), (150, 168, 164), (138, 140, 150)])
_WIDEST_SLOPE_METRES = 6.0
_PITCH = 0.58
_PARAPET_METRES = 0.7
PARAPET_DROP_METRES = 0.25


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
    floors, walls = sides.city.floors, sides.city.walls
    side, place = expand(sides.cells)
    first_wall, pieces_before = floors.first_wall[sides.floors], starts_of(sides.cells - 1).reshape(-1, 4)
    piece = (pieces_before + (first_wall - pieces_before[:, 0])[:, None]).take(side) + place
    # A floor's last bay is the other face of its first piece.
    piece[sides.cells.cumsum(dtype=np.intp)[3::4] - 1] = first_wall
    opening, has_windows = walls.opening.take(piece), floors.blind_sides[sides.floors, None] >> np.arange(4) & 1 == 0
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
    lefts, rights = np.array([0, 0, beside, 1 - beside]), np.array([1, beside, 1 - beside, 1])
    first, last = runs(differs_from_previous(bays.side[bay], bays.stage[bay], bays.windows[bay], part == 2))
    first, last = first[standing[bay[first]]], last[standing[bay[first]]]

    run = bay[first]
    side, windows, cracks = bays.side[run], bays.windows[run], bays.stage[run]
    left = (bays.place[run] + lefts[part[first]]) * sides.cell
    right = (bays.place[bay[last]] + rights[part[last]]) * sides.cell
    foot, top = (part[first] == 2) * (DOOR_HEIGHT * sides.height), sides.height
    outer = (left, foot, 0), (right, foot, 0), (right, top, 0), (left, top, 0)
    sides.add(side, outer, blank_tile[floor_of(side)] + windows, cracks=cracks)

    if (bare := cut[floor_of(side)]).any():
        start, stop, back = left[bare], right[bare], WALL_METRES
        cap = (start, top, 0), (stop, top, 0), (stop, top, back), (start, top, back)
        sides.add(side[bare], cap, Tile.TRIM, tint=_CUT_EDGE)

    seen = is_open[floor_of(side)]
    left, right, foot, back = left[seen], right[seen], foot[seen], WALL_METRES
    under = top - SLAB_METRES * ~bare[seen]
    inner = (right, foot, back), (left, foot, back), (left, under, back), (right, under, back)
    sides.add(side[seen], inner, Tile.ROOM + windows[seen], tint=_WHITE, cracks=cracks[seen], indoors=True)


def _add_door_frames(sides: Sides, bays: _Bays, door: Bools) -> None:
    side, middle = bays.side[door], (bays.place[door] + 0.5) * sides.cell
    left, right = middle - DOOR_WIDTH * sides.cell / 2, middle + DOOR_WIDTH * sides.cell / 2
    top, back = DOOR_HEIGHT * sides.height, WALL_METRES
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


def roof_slopes(city: CityModel, floors: Ints) -> tuple[Floats, Floats]:
    """How far in each floor's tiled roof reaches, and how high it rises. Both are 0 if it has none."""
    is_pitched = _PITCHED[city.buildings.facade[city.floors.building[floors]]] & city.is_top(floors)
    narrowest = np.minimum(city.floors.width[floors], city.floors.height[floors]) * np.float32(city.level.cell_metres)
    # A slope stops short of the middle, which leaves a narrow ridge and no quad without area.
    slope = np.minimum(narrowest / 2 - 0.15, _WIDEST_SLOPE_METRES) * is_pitched
    return slope, slope * _PITCH


def add_roofs(sides: Sides, wanted: Bools) -> None:
    """A roof or a terrace is a sloping band round a flat deck: up for a tiled roof, down behind a parapet."""
    city, floors = sides.city, sides.floors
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
    inset = np.where(pitched, slope, _PARAPET_METRES)
    eaves = sides.height
    # A terrace stays level, to meet the walls that stand on it.
    deck = eaves + np.where(pitched, rise, is_top * -PARAPET_DROP_METRES)
    shade = pick(len(_TILE_TINTS), "roof", city.level.seed, city.buildings.x[building], city.buildings.y[building])
    band_tint = np.where(pitched[:, None], _TILE_TINTS[shade], city.buildings.tint[building])

    side = (roofed[:, None] * 4 + np.arange(4)).ravel()
    end, back, top = sides.length[side], np.repeat(inset, 4), np.repeat(deck, 4)
    band = (0, eaves, 0), (end, eaves, 0), (end, top, back), (0, top, back)
    band_tile = np.where(pitched, Tile.ROOF_TILES, Tile.TRIM)
    sides.add(side, band, np.repeat(band_tile, 4), tint=np.repeat(band_tint, 4, axis=0))

    right, far = length - inset, width - inset
    flat = (inset, deck, inset), (right, deck, inset), (right, deck, far), (inset, deck, far)
    deck_tint = np.where(pitched[:, None], (band_tint + 2 * _DECK_TINTS[-1]) // 3, _DECK_TINTS[shade])
    sides.add(roofed * 4, flat, Tile.ROOF_DECK, tint=deck_tint, mitre=False)
