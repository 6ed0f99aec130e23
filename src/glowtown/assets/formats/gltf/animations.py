"""Reads animations of nodes. Cubic splines become runs of straight pieces."""

from collections.abc import Sequence

import numpy as np

from glowtown.assets.formats.gltf.accessors import Accessors
from glowtown.assets.formats.gltf.entry import Entry
from glowtown.assets.formats.gltf.tree import Tree
from glowtown.core.arrays import Floats, expand
from glowtown.mesh.glb import rising_keys, unit_rotations
from glowtown.mesh.model import Animation, Channel, ChannelPath, Node

_PATHS: tuple[ChannelPath, ...] = ("translation", "rotation", "scale", "weights")
_SAMPLES_A_SECOND = 60
_FEWEST_PIECES = 2
_MOST_PIECES = 32


def read_animations(root: Entry, tree: Tree, nodes: Sequence[Node], accessors: Accessors) -> tuple[Animation, ...]:
    animations: dict[str, Animation] = {}
    for number, entry in enumerate(root.children("animations")):
        samplers = entry.children("samplers")
        channels = {}
        for channel in entry.children("channels"):
            target = channel.child("target")
            path = next((path for path in _PATHS if path == target.get("path", "")), None)
            if path is None or "node" not in target:
                continue
            node = tree.place_of[target.index("node", tree.entries)]
            sampler = samplers[channel.index("sampler", samplers)]
            if path == "weights" and not nodes[node].morph_names:
                root.context.warn("its animation of morph targets that it doesn't hold is left out.")
                continue
            times, values = _keys(sampler, accessors, path, len(nodes[node].morph_names))
            if len(times):
                channels[node, path] = Channel(node, path, times, values, sampler.get("interpolation", "") == "STEP")
        if channels:
            name = entry.name or f"animation_{number}"
            while name in animations:
                name += f"_{number}"
            animations[name] = Animation(name, tuple(channels.values()))
    return tuple(animations.values())


def _keys(sampler: Entry, accessors: Accessors, path: ChannelPath, morphs: int) -> tuple[Floats, Floats]:
    times = accessors.finite(sampler, "input", "SCALAR")[:, 0]
    values = accessors.finite(sampler, "output", {"rotation": "VEC4", "weights": "SCALAR"}.get(path, "VEC3"))
    if path == "weights":
        values = values[: len(values) // morphs * morphs].reshape(-1, morphs)
    cubic = sampler.get("interpolation", "") == "CUBICSPLINE"
    if len(values) != len(times) * (3 if cubic else 1):
        raise sampler.error(f"has {len(times):,} times, which doesn't fit its {len(values):,} values")
    if cubic and len(times):
        times, values = _sampled(times, values)
        if not (np.isfinite(times).all() and np.isfinite(values).all()):
            raise sampler.error("has a curve that leaves the range of finite numbers")
    times, values = rising_keys(times, values)
    return times, unit_rotations(values) if path == "rotation" else values


def _sampled(times: Floats, triples: Floats) -> tuple[Floats, Floats]:
    arriving, values, leaving = triples[0::3], triples[1::3], triples[2::3]
    seconds = np.diff(times.astype(np.float64))
    pieces = np.clip(np.ceil(seconds * _SAMPLES_A_SECOND), _FEWEST_PIECES, _MOST_PIECES).astype(np.intp)
    key, piece = expand(pieces)
    t = (piece / pieces[key])[:, None]
    span = seconds[key, None]
    curve = (
        values[key]
        + t * t * (3 - 2 * t) * (values[key + 1] - values[key])
        + span * t * (1 - t) * ((1 - t) * leaving[key] - t * arriving[key + 1])
    )
    sampled_times = np.concatenate([times[key] + (t * span)[:, 0], times[-1:]], dtype=np.float32)
    return sampled_times, np.concatenate([curve, values[-1:]], dtype=np.float32)
