"""A map as the peers take it: a list of wall faces, and a mesh of all that never breaks.

They have no reader for maps, so they borrow Glowtown's for the lots, the ground and the roofs, and are timed for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glowtown.city.generate import generate_city
from glowtown.city.geometry.floors import Sides, add_roofs
from glowtown.city.geometry.ground import mesh_ground, mesh_surroundings
from glowtown.city.model import DOOR_HEIGHT, DOOR_WIDTH, OUTWARD, SIDE_START, CityModel, Opening, WallKind
from glowtown.city.tiles import FIRST_FACADE_TILE, Tile
from glowtown.core.arrays import Floats, Ints
from glowtown.core.jobs import drain
from glowtown.core.variety import pick
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.level import Level
from glowtown.level.map_file import read_map
from glowtown.mesh.quads import Quads

CHUNK_METRES = 96
CELL = 3.0
# A vertex is 13 floats: position, texture place and layer, normal, and colour.
PLACE, NORMAL = slice(0, 3), slice(6, 9)
_ACROSS, _UP = np.array([[0, 1, 1, 0], [0, 0, 1, 1]], np.float32)


@dataclass(frozen=True, eq=False)
class PeerCity:
    city: CityModel
    faces: Floats
    """(n, 13): the bottom left vertex of each outer face of each wall piece. A corner piece has two."""
    pieces: Ints
    """The piece of each face."""
    fittings: Floats
    """(n, 4, 13): roofs and doors."""
    ground: list[Floats]
    """Chunks of quads like those."""


def read_city(path: Path) -> PeerCity:
    city = generate_city(Level(read_map(path.read_bytes(), path.name, DEFAULT_LEGEND).paint, DEFAULT_LEGEND))
    walls, floors = city.walls, city.floors
    corners = np.flatnonzero(walls.kind < WallKind.HORIZONTAL)
    piece = np.concatenate([np.arange(len(walls)), corners])
    side = np.concatenate([walls.side, (walls.side[corners] + 3) % 4])
    floor, x, y = walls.floor[piece], walls.x[piece], walls.y[piece]
    building, storey = floors.building[floor], floors.storey[floor]
    across, down = x - floors.x[floor], y - floors.y[floor]
    bay = np.choose(side, (down, across, floors.height[floor] - 1 - down, floors.width[floor] - 1 - across))
    bay = bay + pick(2, "bay", city.level.seed, floors.x, floors.y, floors.storey)[floor]
    windows = (walls.opening[piece] != Opening.NONE) & (floors.blind_sides[floor] >> side & 1 == 0)

    faces = np.zeros((len(piece), 13), np.float32)
    faces[:, PLACE] = np.column_stack([x + SIDE_START[side, 0], storey, y + SIDE_START[side, 1]]) * CELL
    faces[:, 3], faces[:, 4] = bay % 2 / 2, (1 + (storey == 0)) / 2
    faces[:, 5] = FIRST_FACADE_TILE + 2 * city.buildings.facade[building] + windows
    faces[:, 6:9:2], faces[:, 9:12], faces[:, 12] = OUTWARD[side], city.buildings.tint[building] / 255, 1

    add_roofs(sides := Sides(city, np.arange(len(floors))), np.ones(len(floors), bool), np.zeros(len(floors), bool))
    doors = _doors(faces[np.flatnonzero(walls.opening == Opening.DOOR)])
    fittings = np.concatenate([_as_floats(sides.finish().quads), doors])
    ground = [*drain(mesh_ground(city)), mesh_surroundings(city)]
    return PeerCity(city, faces, piece, fittings, [*map(_as_floats, ground)])


def face_quads(faces: Floats) -> Floats:
    """(n, 4, 13)"""
    quads = np.repeat(faces[:, None], 4, axis=1)
    quads[..., 0] += faces[:, 8, None] * (_ACROSS * CELL)
    quads[..., 2] -= faces[:, 6, None] * (_ACROSS * CELL)
    quads[..., 1] += _UP * CELL
    quads[..., 3] += _ACROSS / 2
    quads[..., 4] -= _UP / 2
    return quads


def by_chunk(*groups: Floats) -> Iterator[list[Ints]]:
    """For each chunk, the rows of each group of (n, 3) places that lie in it."""
    chunks = [(places[:, 0] // CHUNK_METRES + places[:, 2] // CHUNK_METRES * 4096).astype(int) for places in groups]
    orders = [np.argsort(chunk, kind="stable") for chunk in chunks]
    keys = np.unique(np.concatenate(chunks))
    parts = [np.split(order, chunk[order].searchsorted(keys[1:])) for chunk, order in zip(chunks, orders, strict=True)]
    return map(list, zip(*parts, strict=True))


def _doors(faces: Floats) -> Floats:
    """A dark panel stands in for the doorway and the room behind it."""
    quads = face_quads(faces)
    middle = quads[:, :2, PLACE].mean(axis=1, keepdims=True)
    quads[..., PLACE] = middle + (quads[..., PLACE] - middle) * (DOOR_WIDTH, DOOR_HEIGHT, DOOR_WIDTH)
    quads[..., PLACE] += quads[..., NORMAL] * 0.04
    quads[..., 5], quads[..., 9:12] = Tile.PLASTER, 0.3
    return quads


def _as_floats(quads: Quads) -> Floats:
    floats = np.ones((*quads.shape, 13), np.float32)
    floats[..., PLACE], floats[..., 3:5], floats[..., 5] = quads["position"], quads["uv"], quads["tile"]
    floats[..., NORMAL], floats[..., 9:12] = quads["normal"] / np.float32(127), quads["tint"] / np.float32(255)
    return floats
