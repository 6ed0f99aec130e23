"""Meshes floors: runs of wall, doorways, roofs, and the inside of any floor that can be seen into.

This is greedy meshing along one axis: neighbouring bays that look alike become one quad, so an undamaged side costs two
triangles. A floor's mesh depends only on its own pieces and on whether the next floor stands, so it is rebuilt alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glowtown.city.damage import GONE, damage_stages
from glowtown.city.geometry.decor import BOARDS_METRES, CUT_EDGE, DECOR_TILES, DECOR_TINTS, decor_of, usual_decor
from glowtown.city.geometry.interiors import mesh_interior
from glowtown.city.geometry.ruins import add_barricades, add_hole_rims, add_rubble
from glowtown.city.geometry.sides import FloorMeshes, Sides, facing_of, floor_of
from glowtown.city.geometry.windows import add_windows
from glowtown.city.interior.plan import plan_of
from glowtown.city.interior.stairs import flight_of
from glowtown.city.liveries import RIDGE_COLOUR, roof_colours
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, SLAB_METRES, WALL_METRES, CityModel, FloorState, Opening
from glowtown.city.roofs import PARAPET_DROP_METRES, PARAPET_METRES, roof_slopes
from glowtown.city.solids import around
from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, expand, runs, split, starts_of
from glowtown.mesh.quads import can_face, join, take

_WHITE = (255, 255, 255)


@dataclass(frozen=True, eq=False)
class _Bays:
    """The faces of wall pieces, left to right along each side. A corner piece has two."""

    side: Ints
    place: Ints
    piece: Ints
    stage: Bytes
    windows: Bools
    door: Bools
    boards: Ints


class _Insides(NamedTuple):
    """For each bay."""

    decor: Bytes
    broken: Bools
    """Its windows are open on both faces."""
    pierced: Bools
    """Its windows are open on the inner face, at least."""


def mesh_floors(
    city: CityModel,
    floors: Ints,
    view_rays: Floats | None = None,
    *,
    hidden_slabs: bool = False,
    cut: Ints | None = None,
    kit: Bools | None = None,
    furnished: Bools | None = None,
    falling: bool = False,
) -> FloorMeshes:
    """With `view_rays`, faces that such a camera can never see are left out.

    Nobody can see into an unbroken upper floor, so its slab is left out too unless `hidden_slabs` is set.
    `cut` has the storey down to which each floor's building is cut open, or -1. Floors above that get no quads.
    Those in `kit` get no standing walls, since models stand there, through whose windows the inside may show.
    Those that are `furnished` get their rooms and stairs, and windows that can be seen out of. Others are a bare hall.
    Floors that no longer stand leave only rubble, unless they are wanted for the picture of their `falling`.
    """
    sides = Sides(city, floors)
    bays = _find_bays(sides)
    bay_floor = floor_of(bays.side)
    stands = (city.floors.state[floors] == FloorState.STANDING) | falling
    gone = (bays.stage == GONE) & stands[bay_floor]
    kit = np.zeros(len(floors), bool) if kit is None else kit
    furnished = np.zeros(len(floors), bool) if furnished is None else furnished & stands
    standing = ~gone & (stands & ~kit)[bay_floor]
    glazed = bays.windows & ~bays.door & standing
    broken = glazed & (bays.stage > 0)
    is_open = kit | furnished
    is_open[bay_floor[gone | bays.door | broken]] = True
    is_open &= stands
    blank_tile = FIRST_FACADE_TILE + 2 * city.buildings.facade[sides.building]
    cut = np.full(len(floors), -1) if cut is None else cut
    is_bare = cut == sides.storey
    is_open |= is_bare & stands

    decor = usual_decor(city, sides.building)
    bay_decor = _decor_of_bays(sides, bays, decor, furnished)
    pierced = glazed & furnished[bay_floor] | broken if furnished.any() else broken
    _add_walls(sides, bays, standing, blank_tile, is_open, is_bare, _Insides(bay_decor, broken, pierced))
    if len(bay := np.flatnonzero(pierced)):
        own = bay_floor[bay]
        add_windows(
            sides, bays.side[bay], bays.place[bay], bays.stage[bay], bay_decor[bay], blank_tile[own] + 1, is_bare[own]
        )
    if (doors := bays.door & standing).any():
        _add_door_frames(sides, bays, doors)
    if gone.any():
        add_hole_rims(sides, bays.side, bays.place, gone, blank_tile, bay_decor)
    if (boarded := (bays.boards > 0) & (gone | (bays.door & stands[bay_floor]))).any():
        add_barricades(sides, bays.side[boarded], bays.place[boarded], bays.boards[boarded], gone[boarded])
    _add_slabs(sides, is_open & ~furnished, stands & ~furnished & hidden_slabs, decor)
    add_roofs(sides, stands & ~is_bare, furnished)
    if city.floors_lost and not falling:
        is_top = city.is_top(floors)
        buried = stands & ~is_bare & (city.floors.state[floors + ~is_top] != FloorState.STANDING)
        is_ruin = ~stands & (sides.storey == 0) & (city.floors.state[floors] != FloorState.REMOVED)
        add_rubble(sides, is_ruin, on_top=False, blank_tile=blank_tile)
        add_rubble(sides, buried, on_top=True, blank_tile=blank_tile)

    meshes = sides.finish()
    if furnished.any():
        meshes = _with_interiors(city, floors, meshes, furnished, is_bare)
    if view_rays is None and (cut < 0).all():
        return meshes
    owner, _ = expand(meshes.counts)
    keep = ((cut < 0) | (sides.storey <= cut))[owner]
    if view_rays is not None:
        keep &= can_face(meshes.quads, view_rays)
    return FloorMeshes(take(meshes.quads, keep), np.bincount(owner[keep], minlength=len(floors)))


def _with_interiors(
    city: CityModel, floors: Ints, meshes: FloorMeshes, furnished: Bools, is_bare: Bools
) -> FloorMeshes:
    parts = split(meshes.quads, meshes.counts.tolist())
    for index in np.flatnonzero(furnished).tolist():
        parts[index] = join([parts[index], mesh_interior(city, floors.item(index), is_bare.item(index))])
    return FloorMeshes(join(parts), np.array([*map(len, parts)], np.intp))


def _decor_of_bays(sides: Sides, bays: _Bays, decor: Bytes, furnished: Bools) -> Bytes:
    """That of the room behind each."""
    city = sides.city
    bay_decor = decor[floor_of(bays.side)]
    for index in np.flatnonzero(furnished).tolist():
        if plan := plan_of(city, sides.floors.item(index)):
            own = np.flatnonzero(floor_of(bays.side) == index)
            cells = zip(city.walls.x[bays.piece[own]].tolist(), city.walls.y[bays.piece[own]].tolist(), strict=True)
            bay_decor[own] = [decor_of(plan, cell) for cell in cells]
    return bay_decor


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
        piece,
        stage=damage_stages(walls.health.take(piece), walls.material.take(piece)),
        windows=(opening != Opening.NONE) & has_windows.take(side),
        door=(opening == Opening.DOOR) & (walls.side.take(piece) == facing_of(side)),
        boards=walls.boards.take(piece),
    )


def _add_walls(
    sides: Sides, bays: _Bays, standing: Bools, blank_tile: Ints, is_open: Bools, cut: Bools, insides: _Insides
) -> None:
    # A door's bay is cut in three, so that the strips beside the opening merge with the runs next to them.
    bay, third = expand(1 + 2 * bays.door)
    part = third + bays.door[bay]
    beside = (1 - DOOR_WIDTH) / 2
    lefts = np.array([0, 0, beside, 1 - beside])
    rights = np.array([1, beside, 1 - beside, 1])
    looks = (bays.side[bay], bays.stage[bay], bays.windows[bay], part == 2)
    first, last = runs(differs_from_previous(*looks, insides.decor[bay], insides.pierced[bay]))
    first, last = first[standing[bay[first]]], last[standing[bay[first]]]

    run = bay[first]
    side, windows, cracks = bays.side[run], bays.windows[run], bays.stage[run]
    left = (bays.place[run] + lefts[part[first]]) * sides.cell
    right = (bays.place[bay[last]] + rights[part[last]]) * sides.cell
    foot = (part[first] == 2) * (DOOR_HEIGHT * sides.height)
    top = sides.height
    back = WALL_METRES
    whole = ~insides.broken[run] if insides.broken.any() else slice(None)
    start, stop, low = left[whole], right[whole], foot[whole]
    outer = (start, low, 0), (stop, low, 0), (stop, top, 0), (start, top, 0)
    sides.add(side[whole], outer, (blank_tile[floor_of(side)] + windows)[whole], cracks=cracks[whole])

    if (bare := cut[floor_of(side)]).any():
        start, stop = left[bare], right[bare]
        cap = (start, top, 0), (stop, top, 0), (stop, top, back), (start, top, back)
        sides.add(side[bare], cap, Tile.TRIM, tint=CUT_EDGE)

    seen = is_open[floor_of(side)] & ~insides.pierced[run]
    decor = insides.decor[run[seen]]
    left, right = left[seen], right[seen]
    foot = foot[seen]
    under = top - SLAB_METRES * ~bare[seen]
    inner = (right, foot, back), (left, foot, back), (left, under, back), (right, under, back)
    sides.add(side[seen], inner, DECOR_TILES[decor, 0], tint=DECOR_TINTS[decor, 0], cracks=cracks[seen], indoors=True)


def _add_door_frames(sides: Sides, bays: _Bays, door: Bools) -> None:
    side = bays.side[door]
    middle = (bays.place[door] + 0.5) * sides.cell
    left, right = middle - DOOR_WIDTH * sides.cell / 2, middle + DOOR_WIDTH * sides.cell / 2
    top = DOOR_HEIGHT * sides.height
    back = WALL_METRES
    sides.add(side, ((left, 0, 0), (left, 0, back), (left, top, back), (left, top, 0)), Tile.TRIM)
    sides.add(side, ((right, 0, back), (right, 0, 0), (right, top, 0), (right, top, back)), Tile.TRIM)
    sides.add(side, ((left, top, 0), (left, top, back), (right, top, back), (right, top, 0)), Tile.TRIM)


def _add_slabs(sides: Sides, is_open: Bools, hidden_slabs: Bools, decor: Bytes) -> None:
    def outline(which: Bools) -> tuple[Ints, float, Floats, Floats]:
        side = np.flatnonzero(which) * 4
        inset = WALL_METRES / 2  # inside the walls, where no edge can show through
        return side, inset, sides.length[side] - inset, sides.length[side + 1] - inset

    side, near, right, far = outline(is_open | hidden_slabs)
    up = BOARDS_METRES
    boards = (near, up, near), (right, up, near), (right, up, far), (near, up, far)
    own = decor[floor_of(side)]
    sides.add(side, boards, DECOR_TILES[own, 1], tint=DECOR_TINTS[own, 1], indoors=True, mitre=False)

    side, near, right, far = outline(is_open)
    up = sides.height - SLAB_METRES
    ceiling = (near, up, near), (near, up, far), (right, up, far), (right, up, near)
    sides.add(side, ceiling, Tile.CEILING, tint=_WHITE, indoors=True, mitre=False)


def add_roofs(sides: Sides, wanted: Bools, furnished: Bools) -> None:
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
    tile_tint, deck_tint = roof_colours(city, building)
    band_tint = np.where(pitched[:, None], tile_tint, city.buildings.tint[building])

    side = (roofed[:, None] * 4 + np.arange(4)).ravel()
    end = sides.length[side]
    back = np.repeat(inset, 4)
    top = np.repeat(deck, 4)
    band = (0, eaves, 0), (end, eaves, 0), (end, top, back), (0, top, back)
    band_tile = np.where(pitched, Tile.ROOF_TILES, Tile.TRIM)
    sides.add(side, band, np.repeat(band_tile, 4), tint=np.repeat(band_tint, 4, axis=0))

    right, far = length - inset, width - inset
    deck_tint = np.where(pitched[:, None], (band_tint + 2 * RIDGE_COLOUR) // 3, deck_tint)
    owner, (left, near, right, far) = _round_wells(sides, roofed, np.array([inset, inset, right, far]), furnished)
    deck = deck[owner]
    flat = (left, deck, near), (right, deck, near), (right, deck, far), (left, deck, far)
    sides.add(roofed[owner] * 4, flat, Tile.ROOF_DECK, tint=deck_tint[owner], mitre=False)


def _round_wells(sides: Sides, roofed: Ints, decks: Floats, furnished: Bools) -> tuple[Ints, Floats]:
    """Cuts furnished floors' stairwells out of (4, n) rectangles. Returns each part's rectangle, and the parts."""
    is_whole = np.ones(len(roofed), bool)
    owners, parts = [], []
    for index in np.flatnonzero(furnished[roofed]).tolist():
        floor = sides.floors.item(roofed[index])
        if flight := flight_of(sides.city, floor):
            x, z, _, _ = sides.city.floors.area(floor).in_metres(sides.cell)
            left, back, right, front = flight.stairs.well
            rest = around(tuple(decks[:, index].tolist()), (back - z, left - x, front - z, right - x))
            is_whole[index] = False
            owners += [index] * len(rest)
            parts += rest
    owner = np.append(np.flatnonzero(is_whole), np.array(owners, np.intp))
    return owner, np.concatenate([decks[:, is_whole], np.reshape(parts, (-1, 4)).T], axis=1)
