"""Dressing for the glTF export: a node for each thing, and a mesh for each kind in each of its colours."""

from collections import defaultdict

import numpy as np

from glowtown.city.dressing import dress
from glowtown.city.dressing.shapes import shape_of
from glowtown.city.dressing.shapes.modelling import NEAR, Shape
from glowtown.city.dressing.things import Kind, Things, are_held_up
from glowtown.city.model import CityModel
from glowtown.core.jobs import drain
from glowtown.mesh.glb import Node
from glowtown.mesh.model import Material, Model, Part

_ROWS_AT_ONCE = 256
_MATERIAL = Material("dressing")


def dressing_nodes(city: CityModel, first_model: int) -> tuple[list[Model], dict[int, list[Node]]]:
    """The models, which are numbered from `first_model`; and the nodes, by the floor that carries them or else -1."""
    if not city.surface.size:
        return [], {}
    things = _on_the_map(city)
    looks, model_of = np.unique(
        things["colour"] @ np.array([1 << 16, 1 << 8, 1]) * 32 + things["kind"], return_inverse=True
    )
    shapes = {kind: shape_of(Kind(kind), NEAR) for kind in np.unique(things["kind"]).tolist()}
    models = [_model(shapes[look % 32], (look // 32).to_bytes(3, "big")) for look in looks.tolist()]

    half_angles = np.arange(256) * np.pi / 256
    turns = [(0.0, y, 0.0, w) for y, w in np.stack([np.sin(half_angles), np.cos(half_angles)], 1).round(6).tolist()]
    names, nodes = [kind.name.lower() for kind in Kind], defaultdict(list)
    places, scales = (things[column].astype(float).round(3).tolist() for column in ("position", "scale"))
    numbers = np.stack([things["kind"], things["floor"], things["turn"], model_of + first_model], axis=1).tolist()
    for (kind, floor, turn, model), (x, y, z), scale in zip(numbers, places, scales, strict=True):
        # Named by position, in centimetres, which a change elsewhere on the map doesn't alter.
        name = f"{names[kind]}_{x * 100:.0f}_{z * 100:.0f}"
        nodes[floor].append(Node(name, model=model, translation=(x, y, z), rotation=turns[turn], scale=tuple(scale)))
    return models, dict(nodes)


def _on_the_map(city: CityModel) -> Things:
    """The woods round it are left out, as is the ground that they stand on."""
    height, width = city.surface.shape
    tops = range(0, height, _ROWS_AT_ONCE)
    things = np.concatenate([drain(dress(city, 0, top, width, min(_ROWS_AT_ONCE, height - top))) for top in tops])
    there = things["floor"] < 0
    there[~there] = are_held_up(city, things[~there])
    return np.asarray(things[there])


def _model(shape: Shape, paint: bytes) -> Model:
    vertices = shape.vertices
    colours = np.full((len(vertices), 4), 255, np.uint8)
    colours[:, :3] = np.where(vertices["painted"][:, None], list(paint), 255) * vertices["colour"] // 255
    normals = vertices["normal"].astype(np.float32)
    normals /= np.sqrt((normals * normals).sum(axis=1, keepdims=True))
    return Model((Part(vertices["position"], shape.triangles, 0, normals, colours=colours),), (_MATERIAL,), ())
