"""Meshes everything that isn't a building: land, water, kerbs, banks and bridges. None of it ever changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from glowtown.city.geometry.chunks import CHUNK_CELLS, group_by_chunk
from glowtown.city.geometry.markings import mesh_markings
from glowtown.city.model import CityModel
from glowtown.city.surface import find_bridges
from glowtown.city.tables import ALONG, OUTWARD, SIDE_START
from glowtown.city.tiles import Tile
from glowtown.core.arrays import Bools, Bytes, Floats, Ints, differs_from_previous, row_runs, runs
from glowtown.core.jobs import Job
from glowtown.level.legend import Paint
from glowtown.mesh.quads import Quads, can_face, face_normals, join, make_quads, take

WATER_LEVEL = -1.3
_NOTHING = 255
_TILE_OF_SURFACE = np.array([Tile.MEADOW, Tile.ASPHALT, Tile.WATER, Tile.LAWN], np.uint8)
_PAVED_CELLS = 2

# Cross-sections as (metres in from the edge, height), from outside to inside.
_Profile = Sequence[tuple[float, float]]
_KERB: _Profile = ((0, 0), (0, 0.12), (0.25, 0.12), (0.25, 0))
_BANK: _Profile = ((0, WATER_LEVEL), (0, 0))
_PARAPET: _Profile = ((-0.1, -0.45), (-0.1, 0.85), (0.3, 0.85), (0.3, 0))


def mesh_ground(city: CityModel, view_rays: Floats | None = None) -> Job[list[Quads]]:
    """The map's ground, by the chunk. With `view_rays`, faces that such a camera never sees are left out."""
    cell = city.level.cell_metres
    road, water = city.surface == Paint.ROAD, city.surface == Paint.WATER
    bridge = find_bridges(city.surface)
    tiles = _TILE_OF_SURFACE[city.surface]
    tiles[(city.surface == Paint.GROUND) & _grow(road | (city.building_at >= 0), _PAVED_CELLS)] = Tile.PAVING
    parts = [_flat(tiles, cell, CHUNK_CELLS), _under_bridges(bridge, cell)]
    yield 0.3
    for side in range(4):
        parts += _extrude(_Edges.find(road, ~road, side), _KERB, cell, Tile.TRIM, mitre_within=road)
        parts += _extrude(_Edges.find(~water & ~bridge, water | bridge, side), _BANK, cell, Tile.QUAY)
        parts += _extrude(_Edges.find(road, water, side), _PARAPET, cell, Tile.QUAY, capped=True)
        yield 0.4 + side / 10
    parts.append(mesh_markings(road, cell))
    yield 0.9
    quads = join(parts)
    if view_rays is not None:
        quads = take(quads, can_face(quads, view_rays))
    middle = (quads["position"][:, 0] + quads["position"][:, 2]) / np.float32(2 * cell)
    height, width = road.shape
    x, y = middle[:, 0].astype(np.intp).clip(0, width - 1), middle[:, 2].astype(np.intp).clip(0, height - 1)
    return [take(quads, members) for members in group_by_chunk(x, y)]


def mesh_surroundings(city: CityModel) -> Quads:
    """Meadow from the map's edge to the horizon, through which its rivers run on."""
    cell = city.level.cell_metres
    water = np.pad(city.surface == Paint.WATER, 1, "edge")
    outside = np.ones(water.shape, bool)
    outside[1:-1, 1:-1] = False
    tiles = np.where(water, np.uint8(Tile.WATER), np.uint8(Tile.MEADOW))
    tiles[~outside] = _NOTHING
    parts = [_flat(tiles, cell, max(water.shape))]
    for side in range(4):
        parts += _extrude(_Edges.find(outside & ~water, water, side, max(water.shape)), _BANK, cell, Tile.QUAY)
    quads = join(parts)

    # That meshed a border one cell wide. Move it into place, and pull its outer edge away.
    corners = quads["position"].copy()
    horizon = 4000 + 4 * max(water.shape) * cell
    for axis, cells in ((0, water.shape[1]), (2, water.shape[0])):
        line = corners[..., axis]
        line += horizon * ((line > (cells - 0.5) * cell).astype(np.float32) - (line < cell / 2)) - cell
    return _textured(corners, cell, quads["tile"][:, 0])


def _grow(mask: Bools, cells: int) -> Bools:
    grown = mask.copy()
    for view in (grown, grown.T):
        for _ in range(cells):
            before = view.copy(order="K")
            view[1:] |= before[:-1]
            view[:-1] |= before[1:]
    return grown


def _textured(corners: Floats, cell: float, tile: ArrayLike, tint: ArrayLike = 255) -> Quads:
    """Textures are laid by world position, so neighbours match and overlaps don't flicker."""
    x, y, z = corners[..., 0], corners[..., 1], corners[..., 2]
    level = np.abs(face_normals(corners)[:, 1:2]) > 0.5
    uv = np.stack([np.where(level, x, x + z), np.where(level, z, -y)], axis=-1) / np.float32(2 * cell)
    return make_quads(corners, uv, tile, tint)


def _rectangles(tiles: Bytes, cell: float, longest: int) -> tuple[Floats, Bytes]:
    """Covers a grid with level rectangles of one tile each, which cross no multiple of `longest`."""
    width = tiles.shape[1]
    begins = np.ones(tiles.shape, bool)
    begins[:, 1:] = tiles[:, 1:] != tiles[:, :-1]
    begins[:, ::longest] = True
    first, last = runs(begins.ravel())
    tile = tiles.ravel()[first]
    first, last, tile = first[tile != _NOTHING], last[tile != _NOTHING], tile[tile != _NOTHING]
    row, left = np.divmod(first, width)
    right = left + last - first + 1

    # Equal runs in consecutive rows stack.
    shape = (left.astype(np.int64) * (width + 1) + right) * 256 + tile
    order = np.argsort(shape, kind="stable")
    row = row[order]
    top, bottom = runs(differs_from_previous(shape[order], row - np.arange(len(row)), row // longest))
    corners = np.zeros((len(top), 4, 3), np.float32)
    corners[:, :2, 0], corners[:, 2:, 0] = left[order[top], None], right[order[top], None]
    corners[:, ::3, 2], corners[:, 1:3, 2] = row[top, None], row[bottom, None] + 1
    return corners * np.float32(cell), tile[order[top]]


def _flat(tiles: Bytes, cell: float, longest: int) -> Quads:
    corners, tile = _rectangles(tiles, cell, longest)
    corners[tile == Tile.WATER, :, 1] = WATER_LEVEL
    return _textured(corners, cell, tile)


def _under_bridges(bridge: Bools, cell: float) -> Quads:
    """Shaded water, and the underside of the deck."""
    water, _ = _rectangles(np.where(bridge, np.uint8(Tile.WATER), np.uint8(_NOTHING)), cell, CHUNK_CELLS)
    underside = water[:, ::-1].copy()
    water[..., 1], underside[..., 1] = WATER_LEVEL, _PARAPET[0][1]
    return join([_textured(water, cell, Tile.WATER, tint=140), _textured(underside, cell, Tile.QUAY)])


@dataclass(frozen=True, eq=False)
class _Edges:
    """Straight runs of cells that have the same kind of neighbour on one side."""

    side: int
    first: Ints
    """(n, 2): the (x, y) of the cell at the left end, as seen from that side."""
    cells: Ints

    @staticmethod
    def find(inside: Bools, outside: Bools, side: int, longest: int = CHUNK_CELLS) -> "_Edges":
        (dx, dy), (height, width) = OUTWARD[side].tolist(), inside.shape
        edge = inside & np.pad(outside, 1)[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]
        edge = edge.T if dx else edge
        # Folding the rows cuts each run where it would leave its chunk.
        folds = -(-edge.shape[1] // longest)
        folded = np.pad(edge, ((0, 0), (0, folds * longest - edge.shape[1]))).reshape(-1, longest)
        row, start, stop = row_runs(folded)
        line, fold = np.divmod(row, folds)
        end = fold * longest + (start if ALONG[side].sum() > 0 else stop - 1)
        return _Edges(side, np.stack([line, end] if dx else [end, line], axis=1), stop - start)

    def turns(self, region: Bools) -> tuple[Ints, Ints]:
        """At the left and right end: -1 where the region's outline turns inward, 1 outward, or else 0."""
        limit = np.array(region.shape[::-1]) - 1

        def turn(next_cell: Ints) -> Ints:
            ahead, diagonal = (region[tuple(at.clip(0, limit).T[::-1])] for at in (next_cell, next_cell + out))
            return np.where(ahead, diagonal, -1)

        out, along = OUTWARD[self.side], ALONG[self.side]
        return turn(self.first - along), turn(self.first + along * self.cells[:, None])


def _extrude(
    edges: _Edges, profile: _Profile, cell: float, tile: Tile, mitre_within: Bools | None = None, capped: bool = False
) -> list[Quads]:
    """Sweeps a cross-section along edges. `capped` closes the ends of one that has four points."""
    if not len(edges.cells):
        return []
    inward, up = np.array(profile, np.float32).T
    along = np.zeros((len(edges.cells), 2, len(profile)), np.float32)
    along[:, 1] = edges.cells[:, None] * cell
    if mitre_within is not None:
        left, right = edges.turns(mitre_within)
        along[:, 0] -= left[:, None] * inward
        along[:, 1] += right[:, None] * inward

    points = np.empty((*along.shape, 3), np.float32)
    points[..., 1] = up
    for axis in (0, 1):
        start = (edges.first[:, axis, None, None] + SIDE_START[edges.side, axis]) * cell
        points[..., 2 * axis] = start + ALONG[edges.side, axis] * along - OUTWARD[edges.side, axis] * inward
    lefts, rights = points[:, 0], points[:, 1]
    strips = np.stack([lefts[:, :-1], rights[:, :-1], rights[:, 1:], lefts[:, 1:]], axis=2).reshape(-1, 4, 3)
    return [_textured(np.concatenate([strips, lefts, rights[:, ::-1]]) if capped else strips, cell, tile)]
