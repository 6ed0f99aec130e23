"""A DAE node's stack of transforms, and the curves that move their numbers."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from glowtown.assets.formats.collada.document import Document, name_of, words_of
from glowtown.assets.formats.curves import Curve, straight_handles
from glowtown.core.arrays import Floats
from glowtown.mesh.pose import matrices_of

_SIZES = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9}
_MEMBERS = {"X": 0, "Y": 1, "Z": 2, "ANGLE": 3}
_TARGET = re.compile(r"(.*?)(?:\.(X|Y|Z|ANGLE)|\((\d{1,6})\)(?:\((\d)\))?)?", re.DOTALL)

Tracks = dict[Element, dict[int, Curve]]
"""For each animated transform, or source of morph weights: the curves of its numbers, by their places in it."""


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    start: float
    stop: float
    tracks: Tracks


def transforms_of(node: Element, document: Document) -> list[Element]:
    """Outermost first."""
    transforms = [each for each in node if each.tag in _SIZES]
    if document.by_blender and [each.tag for each in transforms] == ["scale", *["rotate"] * 3, "translate"]:
        return [transforms[-1], *transforms[1:-1], transforms[0]]
    return transforms


def sampled(rest: Floats, curves: dict[int, Curve], times: Floats) -> Floats:
    """(times, numbers)"""
    values = np.tile(rest, (len(times), 1))
    for place, curve in curves.items():
        if place < len(rest):
            values[:, place] = curve.at(times)
    return values


def matrices_at(node: Element, tracks: Tracks, times: Floats, document: Document) -> Floats:
    """(times, 4, 4)"""
    matrices = np.tile(np.eye(4), (len(times), 1, 1))
    for transform in transforms_of(node, document):
        rest = document.numbers(transform)
        if len(rest) != _SIZES[transform.tag]:
            raise document.error(node, f"has a <{transform.tag}> of {len(rest)} numbers")
        matrices = matrices @ _matrices(transform.tag, sampled(rest, tracks.get(transform, {}), times))
    if not np.abs(matrices).max() < 1e30:
        raise document.error(node, "has a transform with a value that is not a finite number")
    return matrices


def _matrices(kind: str, values: Floats) -> Floats:
    if kind == "matrix":
        return values.reshape(-1, 4, 4)
    pose = np.tile([0.0, 0, 0, 0, 0, 0, 1, 1, 1, 1], (len(values), 1))
    if kind == "rotate":
        half = np.radians(values[:, 3:]) / 2
        pose[:, 3:7] = np.hstack([_directions(values[:, :3]) * np.sin(half), np.cos(half)])
    elif kind == "scale":
        pose[:, 7:] = values
    else:
        pose[:, :3] = values[:, :3]
    matrices = matrices_of(pose)
    if kind == "lookat":
        back = _directions(values[:, :3] - values[:, 3:6])
        right = _directions(np.cross(values[:, 6:], back))
        matrices[:, :3, :3] = np.stack([right, np.cross(back, right), back], axis=2)
    return matrices


def _directions(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30))


def read_clips(document: Document) -> Iterator[Clip]:
    """A file that lists no clips is one clip."""
    everything = document.root.findall("library_animations/animation")
    listed = document.root.findall("library_animation_clips/animation_clip")
    for clip in listed or [Element("animation_clip", name=name_of(everything[0]) if len(everything) == 1 else "")]:
        named = (document.find(each.get("url"), "animation") for each in clip.findall("instance_animation"))
        tracks: Tracks = {}
        for animation in [each for each in named if each is not None] if listed else everything:
            for channel in animation.iter("channel"):
                _add_channel(channel, tracks, document)
        if ends := [curve.times[[0, -1]] for curves in tracks.values() for curve in curves.values()]:
            start, stop = (_seconds(clip.get(key, "0")) for key in ("start", "end"))
            if not start < stop:
                start, stop = float(np.min(ends)), float(np.max(ends))
            yield Clip(name_of(clip), start, stop, tracks)


def _seconds(text: str) -> float:
    return float(text) if re.fullmatch(r"\s*-?\d{1,9}(\.\d*)?(e-\d+)?\s*", text) else 0.0


def _add_channel(channel: Element, tracks: Tracks, document: Document) -> None:
    target = _TARGET.fullmatch(channel.get("target", ""))
    assert target
    owner, *path = target[1].split("/")
    moved = document.find(owner, "node", "controller", "source", "float_array")
    # Blender writes the keys of a bone's angle in degrees, and their handles in radians.
    in_radians = document.by_blender and target[2] == "ANGLE" and moved is not None and moved.get("type") == "JOINT"
    curves = _curves(document.need(channel, "source", "sampler"), math.degrees(1) if in_radians else 1.0, document)
    if moved is not None and moved.tag == "node" and path:
        moved = next((each for each in transforms_of(moved, document) if each.get("sid") == path[-1]), None)
    elif moved is not None:
        morphs = (document.inputs(each).get("MORPH_WEIGHT") for each in document.root.iterfind(".//morph/targets"))
        within = {*moved.iter()}
        moved = next((each for each in morphs if each is not None and not within.isdisjoint(each.iter())), None)
    if moved is None:
        if any(np.ptp(curve.values) > 0 for curve in curves):
            document.context.warn("its animation of anything but transforms and morph weights is left out.")
        return
    first = _MEMBERS[target[2]] if target[2] else int(target[3] or 0) + 4 * int(target[4] or 0)
    if moved.tag == "rotate" and len(curves) == 1 and not target[3]:
        first = _MEMBERS[target[2] or "ANGLE"]
    if curves:
        tracks.setdefault(moved, {}).update(enumerate(curves, first))


def _curves(sampler: Element, handle_unit: float, document: Document) -> list[Curve]:
    """One for each number of its output."""
    inputs = document.inputs(sampler)
    tables = {meaning: document.table(inputs[meaning]) for meaning in inputs if meaning != "INTERPOLATION"}
    times = tables.get("INPUT", np.zeros(0)).ravel()
    values = tables.get("OUTPUT", np.zeros(0))
    if not len(times):
        return []
    if not values.size or values.size % len(times) or not np.abs(times).max() < 1e9:
        raise document.error(sampler, f"has {len(times):,} times, which doesn't fit its {values.size:,} numbers")
    times = np.maximum.accumulate(times)
    values = values.reshape(len(times), -1)
    kinds = np.array(words_of(inputs.get("INTERPOLATION")) or ["LINEAR"]).take(np.arange(len(times) - 1), mode="clip")
    curved = kinds == "BEZIER"
    tangents = [tables.get(meaning, np.zeros(0)) for meaning in ("OUT_TANGENT", "IN_TANGENT")]
    # A handle is a time and a value, or in older files only a value.
    size = tangents[0].size // values.size
    usable = curved.any() and size in (1, 2) and all(each.size == size * values.size for each in tangents)
    curves = []
    for number, column in enumerate(values.T):
        handles = None
        if usable:
            leaving, arriving = (each.reshape(len(times), -1, size)[:, number] for each in tangents)
            handles = straight_handles(times, column)
            handles[curved, :, 2 - size :] = np.stack([leaving[:-1], arriving[1:]], axis=1)[curved]
            handles[curved, :, 1] *= handle_unit
        curves.append(Curve(times, column, kinds == "STEP", handles))
    return curves
