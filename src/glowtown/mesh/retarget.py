"""Fits one file's animation to another model, whose bones have the same names.

It works from where the bones are in each model as a whole, so the two may differ in units, in their up axes, in the
helper nodes that their exporters added, and in their proportions.
"""

import re

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.poses import inverse, product, turned
from glowtown.mesh.model import Animation, Channel, Model
from glowtown.mesh.pose import COLUMNS, rest_pose, values_at, world_matrices

_SAME_AXES_COSINE = 0.9
_STILL_SHARE = 1e-4


def retargeted(animation: Animation, source: Model, target: Model) -> Animation | None:
    """None if it moves nothing that the target has."""
    known = {_plain(name): index for name, index in reversed(source.node_names.items())}
    pairs = {node: known[_plain(name)] for name, node in target.node_names.items() if _plain(name) in known}
    moved = source.nodes_below({channel.node for channel in animation.channels if channel.path != "weights"})
    bones = {node: twin for node, twin in sorted(pairs.items()) if twin in moved}
    channels = _morph_channels(animation, source, target)
    if bones:
        channels += _bone_channels(animation, source, target, bones)
    return Animation(animation.name, tuple(channels)) if channels else None


def _plain(name: str) -> str:
    """Exporters put the rig's own name in front, as in "mixamorig1:Hips", and some spell its colon otherwise."""
    return re.sub(r"^(.*[:|]|mixamorig\d*_?)|[\s_.]", "", name.lower())


def _bone_channels(animation: Animation, source: Model, target: Model, bones: dict[int, int]) -> list[Channel]:
    times = animation.sample_times()
    playing = np.repeat(rest_pose(source)[None], len(times) + 1, axis=0)  # the last stays at rest
    for channel in animation.channels:
        if channel.path != "weights":
            playing[:-1, channel.node, COLUMNS[channel.path]] = values_at(channel, times)
    theirs = world_matrices(source, playing)[..., :3, :]
    their_turns = _world_rotations(source, playing)
    rest = rest_pose(target)
    ours = world_matrices(target, rest)
    our_turns = _world_rotations(target, rest[None])[0]

    above = {node: parent for node in bones if (parent := _nearest_above(target, node, bones)) is not None}
    our_limbs = np.array([ours[node, :3, 3] - ours[parent, :3, 3] for node, parent in above.items()]).reshape(-1, 3)
    their_limbs = np.array(
        [theirs[-1, bones[node], :, 3] - theirs[-1, bones[parent], :, 3] for node, parent in above.items()]
    ).reshape(-1, 3)
    lengths = [float(np.linalg.norm(limbs, axis=1).sum()) for limbs in (our_limbs, their_limbs)]
    growth = lengths[0] / lengths[1] if all(lengths) else 1.0
    parents = list(above.values())
    our_local = _turned(_inverse(our_turns[parents]), our_limbs)
    their_local = _turned(_inverse(their_turns[-1, [bones[each] for each in parents]]), their_limbs)
    # A clip's file is often saved in a pose, so its rest is trusted only when the two rigs' bones have other axes.
    agreement = (our_local * their_local).sum()
    sizes = (np.linalg.norm(our_limbs, axis=1) * np.linalg.norm(their_limbs, axis=1)).sum()
    same_axes = agreement >= _SAME_AXES_COSINE * sizes

    channels = []
    turns = np.empty((len(target.nodes), len(times), 4))
    for node, each in enumerate(target.nodes):
        within = turns[each.parent] if each.parent >= 0 else np.tile((0.0, 0.0, 0.0, 1.0), (len(times), 1))
        if (twin := bones.get(node)) is None:
            turns[node] = _product(within, rest[node, 3:7])
            continue
        turns[node] = their_turns[:-1, twin]
        if not same_axes:
            turns[node] = _product(turns[node], _product(_inverse(their_turns[-1, twin]), our_turns[node]))
        channels.append(Channel(node, "rotation", times, _product(_inverse(within), turns[node])))
        place = theirs[:, twin, :, 3] * growth
        frame = ours[each.parent] if each.parent >= 0 else np.eye(4)
        if node not in above:  # such as the hips, whose place is the whole figure's
            offsets = (place[:-1] - frame[:3, 3]) @ np.linalg.pinv(frame[:3, :3]).T
            channels.append(Channel(node, "translation", times, offsets))
            continue
        limb = place - theirs[:, bones[above[node]], :, 3] * growth
        stretch = _turned(_inverse(their_turns[:, bones[above[node]]]), limb)
        stretch = _turned(their_turns[:-1, bones[above[node]]], stretch[:-1] - stretch[-1])
        if np.abs(stretch).max() > _STILL_SHARE * lengths[0]:
            units = np.maximum(np.linalg.norm(frame[:3, :3], axis=0), 1e-12)
            channels.append(
                Channel(node, "translation", times, rest[node, :3] + _turned(_inverse(within), stretch) / units)
            )
    for node, twin in bones.items():
        scales = playing[:-1, twin, 7:] / np.where(playing[-1, twin, 7:], playing[-1, twin, 7:], 1)
        if not np.allclose(scales, 1, atol=_STILL_SHARE):
            channels.append(Channel(node, "scale", times, rest[node, 7:] * scales))
    return channels


def _morph_channels(animation: Animation, source: Model, target: Model) -> list[Channel]:
    times = animation.sample_times()
    weights = {
        name: column
        for channel in animation.channels
        if channel.path == "weights"
        for name, column in zip(source.nodes[channel.node].morph_names, values_at(channel, times).T, strict=True)
    }
    channels = []
    for index, node in enumerate(target.nodes):
        if weights.keys() & node.morph_names:
            usual = zip(node.morph_names, node.morph_weights, strict=True)
            columns = [weights.get(name, np.full(len(times), weight)) for name, weight in usual]
            channels.append(Channel(index, "weights", times, np.stack(columns, axis=1)))
    return channels


def _nearest_above(model: Model, node: int, among: dict[int, int]) -> int | None:
    while (node := model.nodes[node].parent) >= 0:
        if node in among:
            return node
    return None


def _world_rotations(model: Model, poses: Floats) -> Floats:
    """(moments, nodes, 4)"""
    rotations = poses[..., 3:7] / np.maximum(np.linalg.norm(poses[..., 3:7], axis=-1, keepdims=True), 1e-12)
    for index, node in enumerate(model.nodes):
        if node.parent >= 0:
            rotations[:, index] = _product(rotations[:, node.parent], rotations[:, index])
    return np.asarray(rotations)


def _product(second: Floats, first: Floats) -> Floats:
    return np.stack(product([*second.T], [*first.T]), axis=-1)


def _inverse(rotations: Floats) -> Floats:
    return np.stack(inverse([*rotations.T]), axis=-1)


def _turned(rotations: Floats, vectors: Floats) -> Floats:
    return np.stack(turned([*rotations.T], [*vectors.T]), axis=-1)
