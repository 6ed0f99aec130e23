"""Reads a DAE mesh: its polygons, and the weights and morph targets that its controllers give it."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from glowtown.assets.formats.collada.document import Document, name_of, words_of
from glowtown.assets.formats.polygons import MAX_BONES, Points, Polygons, morphs_fit, singles, strongest_bones
from glowtown.core.arrays import Floats, Ints, expand, starts_of

_FACES = "triangles", "polylist", "polygons", "trifans", "tristrips"
_WIDTHS = {"NORMAL": 3, "COLOR": 3, "TEXCOORD": 2}


@dataclass(frozen=True, eq=False)
class Bones:
    names: list[str]
    inverse_bind: Floats
    bind_shape: Floats
    """(4, 4): where the mesh was when it was bound."""


def read_points(mesh: Element, document: Document) -> Points:
    source = document.inputs(mesh.find("vertices")).get("POSITION")
    table = np.zeros((0, 3)) if source is None else document.table(source)
    if table.shape[1] < 3 and len(table):
        raise document.error(mesh, "has positions of fewer than three numbers")
    return Points(table[:, :3].reshape(-1, 3))


def read_polygons(mesh: Element, document: Document) -> Iterator[tuple[str, Polygons]]:
    """Each group of faces, with the symbol of its material."""
    for group in mesh:
        if group.tag in ("lines", "linestrips") and group.findtext("p", "").strip():
            document.context.warn("its points and lines are left out.")
        if group.tag not in _FACES:
            continue
        inputs = [(each, document.whole(each, "offset", 0)) for each in group.findall("input")]
        rows, sizes = _corners(group, 1 + max((offset for _, offset in inputs), default=0), document)
        if not len(rows):
            continue
        vertex = next((offset for each, offset in inputs if each.get("semantic") == "VERTEX"), 0)
        polygons = Polygons(rows[:, vertex], sizes, np.zeros(len(sizes), np.intp))
        for each, offset in [*inputs, *((each, vertex) for each in mesh.iterfind("vertices/input"))]:
            _add_attribute(polygons, each, rows[:, offset], document)
        yield group.get("material", ""), polygons


def _corners(group: Element, width: int, document: Document) -> tuple[Ints, Ints]:
    """A row of indices for each corner, and how many corners each polygon has."""
    if group.find("ph/h") is not None:
        document.context.warn("the holes in its polygons are filled. Export it as triangles.")
    lists = [document.indices(each) for each in group.iter("p")]
    if any(len(each) % width for each in lists):
        raise document.error(group, "has a list of indices that is cut short")
    rows = np.concatenate([np.zeros(0, np.intp), *lists]).reshape(-1, width)
    sizes: Ints = np.array([len(each) // width for each in lists], np.intp)
    if group.tag == "triangles":
        sizes = np.full(len(rows) // 3, 3)
    elif group.tag == "polylist":
        sizes = document.indices(group.find("vcount"))
    elif group.tag in ("trifans", "tristrips"):
        strip, step = expand(np.maximum(sizes - 2, 0))
        odd = step % 2
        corners = (step * 0, step + 1, step + 2) if group.tag == "trifans" else (step + odd, step + 1 - odd, step + 2)
        rows = rows[(starts_of(sizes)[strip] + corners).T.ravel()]
        sizes = np.full(len(strip), 3)
    if sizes.sum() != len(rows) or (sizes < 0).any():
        raise document.error(group, f"has {len(rows):,} corners, which doesn't fit its faces")
    return rows, sizes


def _add_attribute(polygons: Polygons, given: Element, rows: Ints, document: Document) -> None:
    if (meaning := given.get("semantic", "")) not in _WIDTHS:
        return
    source = document.find(given.get("source"), "source")
    table = np.zeros((0, 0)) if source is None else document.table(source)
    if table.shape[1] < _WIDTHS[meaning] or rows.max() >= len(table) or not len(table):
        document.context.warn(f"some of its {meaning} data is left out, because it doesn't match its faces.")
        return
    values = singles(table).take(rows, axis=0, mode="clip")
    if meaning == "TEXCOORD":
        polygons.uv_sets.setdefault(given.get("set", "0"), values[:, :2])
    elif meaning == "NORMAL" and polygons.normals is None:
        polygons.normals = values[:, :3]
    elif meaning == "COLOR" and polygons.colours is None:
        polygons.colours = values[:, :4]


def add_weights(skin: Element, points: Points, document: Document) -> Bones:
    """The points that no joint moves are given the one after the last."""
    joints = document.inputs(skin.find("joints"))
    weights = skin.find("vertex_weights")
    strengths = document.inputs(weights).get("WEIGHT")
    if weights is None or strengths is None or "INV_BIND_MATRIX" not in joints:
        raise document.error(skin, "lacks its weights or its bind pose")
    names = words_of(joints.get("JOINT"))
    matrices = document.table(joints["INV_BIND_MATRIX"]).ravel()
    shape = document.numbers(skin.find("bind_shape_matrix"))
    shape = shape.reshape(4, 4) if len(shape) == 16 else np.eye(4)
    if len(matrices) != 16 * len(names) or len(names) >= MAX_BONES or not np.abs([*matrices, *shape.flat]).max() < 1e15:
        raise document.error(skin, f"has no usable bind pose for its {len(names):,} joints")

    offsets = {each.get("semantic"): document.whole(each, "offset", 0) for each in weights.findall("input")}
    width = 1 + max(offsets.values())
    counts = document.indices(weights.find("vcount"))
    rows = document.indices(weights.find("v"))
    if len(counts) > len(points.positions) or (counts < 0).any() or counts.sum() * width != len(rows):
        raise document.error(skin, "has weights that don't match its mesh")
    bones, amounts = (rows[offsets.get(meaning, 0) :: width] for meaning in ("JOINT", "WEIGHT"))
    table = document.table(strengths).ravel()
    if (bones >= len(names)).any() or ((amounts < 0) | (amounts >= len(table))).any():
        raise document.error(skin, "uses a joint or a weight that it doesn't have")
    points.joints, points.weights = strongest_bones(
        expand(counts)[0], np.where(bones < 0, len(names), bones), table[amounts], len(points.positions), len(names)
    )
    return Bones(names, matrices.reshape(-1, 4, 4), shape)


def add_morphs(morph: Element, points: Points, document: Document) -> tuple[list[str], list[float]]:
    """The names of its targets, and their weights."""
    inputs = document.inputs(morph.find("targets"))
    names = words_of(inputs.get("MORPH_TARGET"))
    if not morphs_fit(len(names), len(points.positions), document.context):
        return [], []
    points.morphs = np.zeros((len(points.positions), len(names), 3))
    for number, name in enumerate(names):
        target = document.find(name, "geometry")
        mesh = None if target is None else target.find("mesh")
        shape = None if mesh is None else read_points(mesh, document).positions
        if target is None or shape is None or shape.shape != points.positions.shape:
            document.context.warn(f'the morph target "{name}" does nothing, because it doesn\'t match its mesh.')
            continue
        points.morphs[:, number] = shape if morph.get("method") == "RELATIVE" else shape - points.positions
        names[number] = name_of(target)
    weights = document.table(inputs["MORPH_WEIGHT"]).ravel() if "MORPH_WEIGHT" in inputs else np.zeros(0)
    return names, [*np.nan_to_num(weights).tolist(), *[0.0] * len(names)][: len(names)]
