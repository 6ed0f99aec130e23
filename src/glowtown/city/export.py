"""A city as glTF: a node for each building, with one for each of its floors; one for the ground; one for dressing."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from glowtown.city.areas import Area
from glowtown.city.dressing.modelling import NEAR, Shape
from glowtown.city.dressing.placement import dress
from glowtown.city.dressing.shapes import shape_of
from glowtown.city.dressing.state import as_it_stands
from glowtown.city.dressing.things import FIRST_INDOORS, Kind, Things, are_held_up
from glowtown.city.geometry.floors import mesh_floors
from glowtown.city.geometry.ground import mesh_ground
from glowtown.city.geometry.sides import FloorMeshes
from glowtown.city.interior.furniture import furniture_of
from glowtown.city.kits import Kit, Placements, faced_like, place_kit
from glowtown.city.model import CityModel
from glowtown.city.textures import paint_tiles
from glowtown.city.tiles import TILE_NAMES
from glowtown.core.arrays import Bytes, Floats
from glowtown.core.colour import pack_colours
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.jobs import drain
from glowtown.core.poses import Pose
from glowtown.mesh.glb import Node, TexturedMaterial, write_glb
from glowtown.mesh.model import Material, Model, Part
from glowtown.mesh.quads import join

MOST_FURNISHED = 5000
_FLOORS_AT_ONCE = 2000

_Pieces = list[tuple[str, Model, Placements]]

_Object = tuple[str, Model | None, Pose, dict[str, Any]]
_ROWS_AT_ONCE = 256
_DRESSING_MATERIAL = Material("dressing")


@dataclass(frozen=True, eq=False)
class BuildingMeshes(FloorMeshes):
    pieces: _Pieces
    """Each model of each kit, by the name of its piece, and where it stands."""
    has_interiors: bool = False

    @property
    def triangles(self) -> int:
        return 2 * len(self.quads) + _instanced_triangles(self.pieces)


def mesh_buildings(
    city: CityModel, view_rays: Floats | None, kits: Mapping[int, Kit] | None = None, interiors: bool = False
) -> BuildingMeshes:
    """Every floor as it is exported. That is with its slab, since another program may look inside."""
    if interiors and len(city.floors) > MOST_FURNISHED:
        raise GlowtownError(
            f"An export can have the interiors of {MOST_FURNISHED:,} floors, and this city has {len(city.floors):,}. "
            "Leave them out, or export a smaller map."
        )
    city.measure_objects(Area(0, 0, *city.surface.shape[::-1]))
    parts = list(_mesh_in_parts(city, view_rays, kits or {}, interiors))
    counts = np.concatenate([np.empty(0, np.intp), *(part.counts for part in parts)])
    return BuildingMeshes(join([part.quads for part in parts]), counts, _place_kits(city, kits or {}), interiors)


def count_triangles(city: CityModel, view_rays: Floats | None, kits: Mapping[int, Kit]) -> int:
    """Those of `mesh_buildings`, without holding them."""
    quads = sum(len(part.quads) for part in _mesh_in_parts(city, view_rays, kits))
    return 2 * quads + _instanced_triangles(_place_kits(city, kits))


def _mesh_in_parts(
    city: CityModel, view_rays: Floats | None, kits: Mapping[int, Kit], interiors: bool = False
) -> Iterator[FloorMeshes]:
    looks = faced_like(city, kits)
    is_kit = np.isin(city.buildings.type[city.floors.building], list(kits))
    for start in range(0, len(city.floors), _FLOORS_AT_ONCE):
        floors = np.arange(start, min(start + _FLOORS_AT_ONCE, len(city.floors)))
        yield mesh_floors(
            looks, floors, view_rays, hidden_slabs=True, kit=is_kit[floors], furnished=np.full(len(floors), interiors)
        )


def _place_kits(city: CityModel, kits: Mapping[int, Kit]) -> _Pieces:
    kinds = city.buildings.type[city.floors.building]
    return [
        (name, kit.models[name], placements)
        for kind, kit in kits.items()
        for name, placements in place_kit(city, np.flatnonzero(kinds == kind), kit).items()
    ]


def _instanced_triangles(pieces: _Pieces) -> int:
    return sum(len(part.triangles) * len(at.poses) for _, model, at in pieces for part in model.parts)


def export_city(
    path: Path,
    city: CityModel,
    buildings: BuildingMeshes,
    view_rays: Floats | None,
    objects: Sequence[_Object] = (),
    credit: str = "",
) -> None:
    """`objects` each have a name, any flattened model, a pose in the world, and extras."""
    ground = drain(mesh_ground(city, view_rays))
    quads = join([buildings.quads, *ground])
    counts = np.concatenate([buildings.counts, [len(chunk) for chunk in ground]])
    origins = _floor_origins(city)
    quads["position"][: len(buildings.quads)] -= np.repeat(origins, buildings.counts, axis=0)[:, None]
    pixels = drain(paint_tiles())
    used = np.flatnonzero(np.bincount(quads["tile"][:, 0])).tolist()
    materials = {tile: TexturedMaterial(TILE_NAMES[tile], _png(pixels[tile])) for tile in used}
    chunks = [Node(f"ground_{index}", len(city.floors) + index) for index in range(len(ground))]
    kit_models = [model for _, model, _ in buildings.pieces]
    on_floors = _kit_nodes(buildings)
    dressing_models = _add_dressing(city, on_floors, len(kit_models), buildings.has_interiors)
    loose = on_floors.pop(-1, [])
    roots = [
        *_building_nodes(city, origins, on_floors),
        Node("ground", children=chunks),
        Node("dressing", children=loose),
    ]
    models = kit_models + dressing_models
    if objects:
        distinct = dict.fromkeys(model for _, model, _, _ in objects if model)
        own = {model: len(models) + at for at, model in enumerate(distinct)}
        nodes = [_placed(name, own[model] if model else None, pose, extras) for name, model, pose, extras in objects]
        roots.append(Node("objects", children=nodes))
        models += own
    with atomic_file(path) as file:
        write_glb(file, roots, quads, counts, materials, models, credit)


def _placed(name: str, model: int | None, pose: Pose, extras: dict[str, Any]) -> Node:
    x, y, z, i, j, k, w, wide, tall, deep = pose
    scale = wide, tall, deep
    return Node(name, extras=extras, model=model, translation=(x, y, z), rotation=(i, j, k, w), scale=scale)


def _kit_nodes(buildings: BuildingMeshes) -> dict[int, list[Node]]:
    """By floor."""
    nodes = defaultdict(list)
    for model, (name, _, placements) in enumerate(buildings.pieces):
        for floor, pose in zip(placements.floor.tolist(), map(tuple, placements.poses.tolist()), strict=True):
            nodes[floor].append(Node(name, model=model, translation=pose[:3], rotation=pose[3:7], scale=pose[7:]))
    return nodes


def _floor_origins(city: CityModel) -> Floats:
    """(floors, 3): the middle of its building's lot, at the floor's own base."""
    table = city.buildings
    building = city.floors.building
    x = (table.x + table.width / 2) * city.level.cell_metres
    z = (table.y + table.height / 2) * city.level.cell_metres
    storeys = np.arange(len(building)) - table.first_floor[building]
    return np.stack([x[building], city.level.base_of(storeys), z[building]], axis=1).astype(np.float32)


def _moved_within(nodes: list[Node], origin: list[float]) -> list[Node]:
    for node in nodes:
        x, y, z = node.translation
        node.translation = round(x - origin[0], 5), round(y - origin[1], 5), round(z - origin[2], 5)
    return nodes


def _building_nodes(city: CityModel, origins: Floats, on_floors: dict[int, list[Node]]) -> list[Node]:
    """Named by position, which a change elsewhere on the map doesn't alter."""
    places = origins.tolist()
    table = city.buildings
    nodes = []
    columns = table.type, table.x, table.y, table.width, table.height, table.first_floor, table.floor_count
    for kind, x, y, width, height, first, count in np.stack(columns, axis=1).tolist():
        type_name = city.level.legend.building_types[kind].name
        east, foot, south = places[first]
        floors = [
            Node(
                f"floor_{floor - first}_{type_name}_{x}_{y}",
                floor,
                children=_moved_within(on_floors.get(floor, []), places[floor]),
                translation=(0, places[floor][1] - foot, 0),
            )
            for floor in range(first, first + count)
        ]
        extras = {"type": type_name, "x": x, "y": y, "width": width, "height": height}
        nodes.append(
            Node(f"building_{type_name}_{x}_{y}", children=floors, extras=extras, translation=(east, foot, south))
        )
    return nodes


def _png(rgba: Bytes) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(rgba[..., :3]).save(file, "PNG", compress_level=3)
    return file.getvalue()


def _add_dressing(city: CityModel, nodes: dict[int, list[Node]], first_model: int, furniture: bool) -> list[Model]:
    """Adds to `nodes`, by floor or else -1. Returns a model for each kind and colour, numbered from `first_model`."""
    if not city.surface.size:
        return []
    things = _dressing_on_the_map(city, furniture)
    rgb = pack_colours(things["colour"]).astype(np.int64)
    looks, model_of = np.unique(rgb * len(Kind) + things["kind"], return_inverse=True)
    shapes = {kind: shape_of(Kind(kind), NEAR) for kind in np.unique(things["kind"]).tolist()}
    models = [
        _dressing_model(shapes[look % len(Kind)], (look // len(Kind)).to_bytes(3, "big")) for look in looks.tolist()
    ]

    half_angles = np.arange(256) * np.pi / 256
    turns = [(0.0, y, 0.0, w) for y, w in np.stack([np.sin(half_angles), np.cos(half_angles)], 1).round(6).tolist()]
    names = [kind.name.lower() for kind in Kind]
    places, scales = (things[column].astype(float).round(3).tolist() for column in ("position", "scale"))
    numbers = np.stack([things["kind"], things["floor"], things["turn"], model_of + first_model], axis=1).tolist()
    for (kind, floor, turn, model), (x, y, z), scale in zip(numbers, places, scales, strict=True):
        # Named by position, in centimetres, which a change elsewhere on the map doesn't alter.
        name = f"{names[kind]}_{x * 100:.0f}_{z * 100:.0f}" + f"_{y * 100:.0f}" * (kind >= FIRST_INDOORS)
        nodes[floor].append(Node(name, model=model, translation=(x, y, z), rotation=turns[turn], scale=tuple(scale)))
    return models


def _dressing_on_the_map(city: CityModel, furniture: bool) -> Things:
    """The woods round it are left out, as is the ground that they stand on."""
    height, width = city.surface.shape
    tops = range(0, height, _ROWS_AT_ONCE)
    things = np.concatenate([drain(dress(city, 0, top, width, min(_ROWS_AT_ONCE, height - top))) for top in tops])
    things = as_it_stands(
        city, np.concatenate([things, *(furniture_of(city, floor) for floor in range(len(city.floors) * furniture))])
    )
    there = things["floor"] < 0
    there[~there] = are_held_up(city, things[~there])
    return np.asarray(things[there])


def _dressing_model(shape: Shape, paint: bytes) -> Model:
    vertices = shape.vertices
    colours = np.full((len(vertices), 4), 255, np.uint8)
    colours[:, :3] = np.where(vertices["painted"][:, None], list(paint), 255) * vertices["colour"] // 255
    normals = vertices["normal"].astype(np.float32)
    normals /= np.sqrt((normals * normals).sum(axis=1, keepdims=True))
    return Model((Part(vertices["position"], shape.triangles, 0, normals, colours=colours),), (_DRESSING_MATERIAL,), ())
