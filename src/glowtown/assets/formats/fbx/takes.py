"""Reads an FBX file's animation stacks, as curves for the properties of its objects."""

from dataclasses import dataclass

import numpy as np

from glowtown.assets.formats.curves import Curve
from glowtown.assets.formats.fbx.document import Document, Object
from glowtown.assets.formats.fbx.transforms import ROTATION, SCALING, TRANSLATION, at_rest
from glowtown.core.arrays import Floats, Ints

MORPH_WEIGHT = "DeformPercent"
_AXES = "d|X", "d|Y", "d|Z"
# KeyAttrFlags
_CONSTANT = 0x2
_CUBIC = 0x8
_AUTOMATIC = 0x100 | 0x200
_NO_OVERSHOOT = 0x4000
_WEIGHTED = 0x1000000, 0x2000000


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    start: float
    stop: float
    tracks: dict[tuple[Object, str], list[Curve | float]]
    """For each animated property: a curve or a constant for each of its numbers."""

    def curves(self, owner: Object, *names: str) -> list[Curve]:
        return [each for name in names for each in self.tracks.get((owner, name), ()) if isinstance(each, Curve)]

    def values(self, owner: Object, name: str, times: Floats) -> Floats:
        """(times, numbers)"""
        track = self.tracks.get((owner, name)) or _unanimated(owner, name)
        return np.stack([each.at(times) if isinstance(each, Curve) else np.full(len(times), each) for each in track], 1)


def read_takes(document: Document) -> list[Take]:
    return [take for stack in document.all("AnimationStack") if (take := _read_take(stack, document))]


def _unanimated(owner: Object, name: str) -> list[float]:
    return [owner.number(name, 0.0)] if name == MORPH_WEIGHT else at_rest(owner, name)[0].tolist()


def _read_take(stack: Object, document: Document) -> Take | None:
    layers = [_tracks(layer, document) for layer in stack.inputs("AnimationLayer") if not layer.number("Mute", 0)]
    layers = [each for each in layers if any(isinstance(curve, Curve) for track in each.values() for curve in track)]
    if not layers:
        return None
    if len(layers) > 1:
        document.context.warn("only the first layer of each animation is played. Bake the layers into one.")
    start, stop = (stack.number(name, 0) / document.ticks_a_second for name in ("LocalStart", "LocalStop"))
    if not start < stop:
        ends = [each.times[[0, -1]] for track in layers[0].values() for each in track if isinstance(each, Curve)]
        start, stop = float(np.min(ends)), float(np.max(ends))
    return Take(stack.name, start, stop, layers[0])


def _tracks(layer: Object, document: Document) -> dict[tuple[Object, str], list[Curve | float]]:
    tracks = {}
    for node in layer.inputs("AnimationCurveNode"):
        given = {axis: each for each, axis in node.sources if len(each.record.array("KeyTime"))}
        for owner, name in node.targets:
            if name in (TRANSLATION, ROTATION, SCALING, MORPH_WEIGHT):
                axes = [f"d|{name}"] if name == MORPH_WEIGHT else _AXES
                tracks[owner, name] = [
                    _curve(given[axis], document) if axis in given else node.number(axis, rest)
                    for axis, rest in zip(axes, _unanimated(owner, name), strict=True)
                ]
            elif (name == "Visibility" or owner.record.name in ("Material", "Texture")) and any(
                len(np.unique(each.record.array("KeyValueFloat"))) > 1 for each in given.values()
            ):
                document.context.warn(
                    f"its animation of {'visibility' if name == 'Visibility' else 'materials'} is left out."
                )
    return tracks


def _curve(source: Object, document: Document) -> Curve:
    record = source.record
    times = record.array("KeyTime") / document.ticks_a_second
    values = record.array("KeyValueFloat").astype(np.float64)
    if len(values) != len(times) or not np.isfinite(times).all():
        raise document.context.error(f"a curve has {len(times):,} times and {len(values):,} values. Export it again.")
    times = np.maximum.accumulate(times)
    flags = record.indices("KeyAttrFlags")
    shapes = record.array("KeyAttrDataFloat")
    # Runs of keys share their attributes.
    run = np.searchsorted(record.indices("KeyAttrRefCount").cumsum(), np.arange(len(times) - 1), "right")
    if len(times) < 2 or run.max() >= len(flags) or len(shapes) != 4 * len(flags):
        return Curve(times, values, np.zeros(len(times) - 1, bool))
    flags = flags[run]
    if not (flags & _CUBIC).any():
        return Curve(times, values, flags & _CONSTANT != 0)
    if not document.is_binary and document.version >= 7200:  # text has the floats' bits, as whole numbers
        shapes = shapes.astype(np.int64).astype(np.uint32).view(np.float32)
    shapes = shapes.astype(np.float32).reshape(-1, 4)[run]
    return Curve(times, values, flags & _CONSTANT != 0, _handles(times, values, flags, shapes))


def _handles(times: Floats, values: Floats, flags: Ints, shapes: Floats) -> Floats:
    """Each span's row of `shapes` has its two slopes, and then the lengths of its handles packed into one float."""
    seconds = np.maximum(np.diff(times), 1e-12)
    straight = np.diff(values) / seconds
    slopes = np.nan_to_num(shapes[:, :2].astype(np.float64), posinf=0, neginf=0)
    # Automatic slopes aren't stored.
    key_flags = np.append(flags, flags[-1])
    before, after = np.append(straight[0], straight), np.append(straight, straight[-1])
    smooth = np.gradient(values) / np.maximum(np.gradient(times), 1e-12)
    limit = np.where(before * after > 0, 3 * np.minimum(np.abs(before), np.abs(after)), 0)
    limit[[0, -1]] = 0
    smooth = np.where(key_flags & _NO_OVERSHOOT, np.clip(smooth, -limit, limit), smooth)
    slopes = np.where(flags[:, None] & _AUTOMATIC, np.stack([smooth[:-1], smooth[1:]], axis=1), slopes)
    slopes = np.where(flags[:, None] & _CUBIC, slopes, straight[:, None])
    weights = np.where(flags[:, None] & _WEIGHTED, shapes.view(np.uint16)[:, 4:6] / 9999, 1 / 3)
    reach = weights * seconds[:, None] * (1, -1)
    ends = np.stack([times[:-1], times[1:]], axis=1), np.stack([values[:-1], values[1:]], axis=1)
    return np.stack([ends[0] + reach, ends[1] + reach * slopes], axis=2)
