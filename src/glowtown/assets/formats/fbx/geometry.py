"""Reads an FBX mesh: its polygons, its skin's weights and its blend shapes."""

from dataclasses import dataclass

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.fbx.document import Object
from glowtown.assets.formats.fbx.syntax import Record
from glowtown.assets.formats.polygons import MAX_BONES, Points, Polygons, morphs_fit, singles, strongest_bones
from glowtown.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Points
    polygons: Polygons
    bones: list[tuple[Object, Floats]]
    """Each with its matrix from the space of the mesh's node to its own. The joint after the last is that node."""
    morphs: list[Object]
    """Its blend shapes' channels."""


def read_mesh(geometry: Object, context: ReadContext) -> Mesh:
    points = Points(_rows(geometry.record.array("Vertices"), 3))
    bones = _add_weights(geometry, points, context)
    morphs = _add_morphs(geometry, points, context)
    if geometry.inputs("Deformer", "VertexCacheDeformer"):
        context.warn("its vertex caches are left out. Animate it with bones or blend shapes.")
    return Mesh(points, _polygons(geometry, context), bones, morphs)


def _rows(numbers: Floats, width: int) -> Floats:
    return numbers[: len(numbers) // width * width].reshape(-1, width)


def _polygons(geometry: Object, context: ReadContext) -> Polygons:
    record = geometry.record
    stored = record.array("PolygonVertexIndex").astype(np.int32, copy=False)
    # A polygon's last index is stored with its bits inverted.
    is_last = stored < 0
    is_last[-1:] = True
    sizes = np.diff(np.flatnonzero(is_last), prepend=-1)
    corners = np.where(stored < 0, ~stored, stored)

    def layer(element: Record, name: str, index_name: str, width: int) -> Floats | None:
        table = _rows(element.array(name), width)
        if not len(table) or not len(corners):
            return None
        rows = _rows_for_corners(element, element.array(index_name).astype(np.int32, copy=False), corners, sizes)
        if rows is None or rows.max() >= len(table):
            context.warn(f'the {name} of "{geometry.name}" are left out, because they don\'t match its faces.')
            return None
        values = singles(table).take(rows, axis=0, mode="clip")
        values[rows < 0] = 0
        return values

    listed = record.child("LayerElementMaterial")
    slots = listed.indices("Materials")
    slots = slots[:1] if listed.text("MappingInformationType") == "AllSame" else slots
    polygons = Polygons(
        corners,
        sizes,
        slots.take(np.arange(len(sizes)), mode="clip") if len(slots) else np.zeros(len(sizes), np.intp),
        layer(record.child("LayerElementNormal"), "Normals", "NormalsIndex", 3),
        layer(record.child("LayerElementColor"), "Colors", "ColorIndex", 4),
    )
    for element in record.all("LayerElementUV"):
        if (uvs := layer(element, "UV", "UVIndex", 2)) is not None:
            polygons.uv_sets.setdefault(element.text("Name"), uvs)
    return polygons


def _rows_for_corners(element: Record, indices: Ints, corners: Ints, sizes: Ints) -> Ints | None:
    mapping = element.text("MappingInformationType")
    rows: Ints
    if mapping == "ByPolygonVertex":
        rows = np.arange(len(corners), dtype=np.int32)
    elif mapping in ("ByVertice", "ByVertex", "ByControlPoint"):
        rows = corners
    elif mapping == "ByPolygon":
        rows = np.arange(len(sizes)).repeat(sizes)
    elif mapping == "AllSame":
        rows = np.zeros(len(corners), np.intp)
    else:
        return None
    if element.text("ReferenceInformationType") == "Direct" or not len(indices):
        return rows
    return indices[rows] if rows.max() < len(indices) else None


def _points_moved_by(record: Record, values: Floats, count: int, context: ReadContext) -> Ints:
    indices = record.indices("Indexes")
    if len(indices) != len(values) or ((indices < 0) | (indices >= count)).any():
        raise context.error("a bone or a blend shape moves vertices that its mesh doesn't have. Export it again.")
    return indices


def _add_weights(geometry: Object, points: Points, context: ReadContext) -> list[tuple[Object, Floats]]:
    bones: list[tuple[Object, Floats]] = []
    moved = []
    strengths = []
    for skin in geometry.inputs("Deformer", "Skin")[:1]:
        if skin.record.text("SkinningType") == "DualQuaternion":
            context.warn("its dual quaternion skinning is drawn as linear, so twisted joints look thinner.")
        for cluster in skin.inputs("Deformer", "Cluster"):
            weights = cluster.record.array("Weights")
            matrix = cluster.record.array("Transform")
            if not len(weights) or not (linked := cluster.inputs("Model")):
                continue
            if len(matrix) != 16 or not np.abs(matrix).max() < 1e30 or len(bones) == MAX_BONES:
                raise context.error(f'the bone "{linked[0].name}" has no usable bind pose. Export it again.')
            bones.append((linked[0], matrix.reshape(4, 4).T))
            moved.append(_points_moved_by(cluster.record, weights, len(points.positions), context))
            strengths.append(weights)
    if bones:
        numbers = np.arange(len(bones)).repeat([len(each) for each in moved])
        points.joints, points.weights = strongest_bones(
            np.concatenate(moved), numbers, np.concatenate(strengths), len(points.positions), len(bones)
        )
    return bones


def _add_morphs(geometry: Object, points: Points, context: ReadContext) -> list[Object]:
    channels = [each for shapes in geometry.inputs("Deformer", "BlendShape") for each in shapes.inputs("Deformer")]
    channels = [each for each in channels if each.inputs("Geometry")]
    if not morphs_fit(len(channels), len(points.positions), context):
        return []
    points.morphs = np.zeros((len(points.positions), len(channels), 3))
    for number, channel in enumerate(channels):
        *between, shape = channel.inputs("Geometry")
        if between:
            context.warn("the in-between shapes of its blend shapes are left out.")
        offsets = _rows(shape.record.array("Vertices"), 3)
        points.morphs[_points_moved_by(shape.record, offsets, len(points.positions), context), number] = offsets
    return channels
