"""A city as glTF: a node for each building, with one for each of its floors, and one for the ground."""

import io
from pathlib import Path

import numpy as np

from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import mesh_ground
from glowtown.city.geometry.sides import FloorMeshes
from glowtown.city.model import CityModel
from glowtown.city.textures import paint_tiles
from glowtown.city.tiles import TILE_NAMES
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.files import atomic_file
from glowtown.core.jobs import drain
from glowtown.mesh.glb import Node, TexturedMaterial, write_glb
from glowtown.mesh.quads import join

_FLOORS_AT_ONCE = 2000


def mesh_buildings(city: CityModel, view_rays: Floats | None) -> FloorMeshes:
    """Every floor as it is exported. That is with its slab, since another program may look inside."""
    floors = np.arange(len(city.floors))
    parts = [
        mesh_floors(city, floors[start : start + _FLOORS_AT_ONCE], view_rays, hidden_slabs=True)
        for start in range(0, len(floors), _FLOORS_AT_ONCE)
    ]
    counts = np.concatenate([np.empty(0, np.intp), *(part.counts for part in parts)])
    return FloorMeshes(join([part.quads for part in parts]), counts)


def export_city(path: Path, city: CityModel, buildings: FloorMeshes, view_rays: Floats | None) -> None:
    ground = drain(mesh_ground(city, view_rays))
    quads = join([buildings.quads, *ground])
    counts = np.concatenate([buildings.counts, [len(chunk) for chunk in ground]])
    pixels = drain(paint_tiles())
    used = np.flatnonzero(np.bincount(quads["tile"][:, 0])).tolist()
    materials = {tile: TexturedMaterial(TILE_NAMES[tile], _png(pixels[tile])) for tile in used}
    chunks = [Node(f"ground_{index}", len(city.floors) + index) for index in range(len(ground))]
    with atomic_file(path) as file:
        write_glb(file, [*_building_nodes(city), Node("ground", children=chunks)], quads, counts, materials)


def _building_nodes(city: CityModel) -> list[Node]:
    """Named by position, which a change elsewhere on the map doesn't alter."""
    table, nodes = city.buildings, []
    columns = table.type, table.x, table.y, table.width, table.height, table.first_floor, table.floor_count
    for kind, x, y, width, height, first, count in np.stack(columns, axis=1).tolist():
        type_name = city.level.legend.building_types[kind].name
        name = f"building_{type_name}_{x}_{y}"
        floors = [Node(f"floor_{storey}_{type_name}_{x}_{y}", first + storey) for storey in range(count)]
        extras = {"type": type_name, "x": x, "y": y, "width": width, "height": height}
        nodes.append(Node(name, children=floors, extras=extras))
    return nodes


def _png(rgba: Bytes) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(rgba[..., :3]).save(file, "PNG", compress_level=3)
    return file.getvalue()
