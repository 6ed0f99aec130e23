"""Turns AnimationSet objects into right-handed animations, timed in seconds."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from glowtown.assets.formats.context import ReadContext
from glowtown.assets.formats.directx.mesh import MIRROR, right_handed
from glowtown.assets.formats.directx.objects import Cursor, DataObject
from glowtown.assets.formats.hierarchy import nearest_poses
from glowtown.core.arrays import Floats
from glowtown.mesh.model import Animation, Channel
from glowtown.mesh.pose import COLUMNS

_Path = Literal["translation", "rotation", "scale"]
_ROTATION, _SCALE, _POSITION = 0, 1, 2
_WIDTH_OF_KEY_TYPE = {_ROTATION: 4, _SCALE: 3, _POSITION: 3, 3: 16, 4: 16}
_DIRECT3D_TICKS_PER_SECOND = 4800
_FRAMES_PER_SECOND = 30


def target_of(track: DataObject) -> str:
    """The name of the frame that an Animation object moves."""
    return next((child.name for child in track.children if not child.kind or child.is_a("Frame")), "")


def read_animations(root: DataObject, node_of: dict[str, int], context: ReadContext) -> tuple[Animation, ...]:
    animations: dict[str, Animation] = {}
    rate = 0.0
    for source in [*root.descendants(), DataObject("AnimationSet", children=root.all("Animation"))]:
        if source.is_a("AnimTicksPerSecond"):
            rate = float(Cursor(source, context).floats(1, "rate")[0])
        elif source.is_a("AnimationSet") and (channels := _channels(source, node_of, context)):
            name = source.name or "animation"
            while name in animations:
                name += f" {len(animations) + 1}"
            animations[name] = Animation(name, _in_seconds(channels, rate))
    return tuple(animations.values())


def _channels(source: DataObject, node_of: dict[str, int], context: ReadContext) -> list[Channel]:
    """Still timed in ticks."""
    channels = {}
    for track in source.all("Animation"):
        if (node := node_of.get(target_of(track))) is None:
            context.warn(f'an animation of "{target_of(track)}" is left out, because no frame has that name.')
            continue
        for keys in track.all("AnimationKey"):
            for path, ticks, values in _curves(Cursor(keys, context)):
                channels[node, path] = Channel(node, path, ticks, np.clip(values, -1e38, 1e38).astype(np.float32))
    return list(channels.values())


def _curves(cursor: Cursor) -> Iterator[tuple[_Path, Floats, Floats]]:
    key_type = cursor.count("type")
    if (width := _WIDTH_OF_KEY_TYPE.get(key_type)) is None:
        raise cursor.error(f"is of type {key_type}, and only 0 to 4 exist")
    keys = cursor.rows(2 + width, "keys")
    if (keys[:, 1] != width).any():
        raise cursor.error(f"is of type {key_type}, so each key must have {width} values")
    if not len(keys):
        return
    ticks, values = keys[:, 0], keys[:, 2:]
    if key_type == _ROTATION:
        # The file has W first and turns the opposite way. Inverting that and mirroring it negates only Z.
        yield "rotation", ticks, _unit_quaternions(values[:, [1, 2, 3, 0]] * MIRROR)
    elif key_type == _SCALE:
        yield "scale", ticks, values
    elif key_type == _POSITION:
        yield "translation", ticks, values * MIRROR[:3]
    else:
        poses = nearest_poses(right_handed(values))
        yield "translation", ticks, poses[:, COLUMNS["translation"]]
        yield "rotation", ticks, _unit_quaternions(poses[:, COLUMNS["rotation"]])
        yield "scale", ticks, poses[:, COLUMNS["scale"]]


def _unit_quaternions(values: Floats) -> Floats:
    """Each has the sign that puts it nearest the one before, so that blending goes the short way round."""
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    values = np.where(lengths > 1e-12, values / np.maximum(lengths, 1e-12), (0, 0, 0, 1))
    values[1:] *= np.cumprod(np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    return values


def _in_seconds(channels: list[Channel], ticks_per_second: float) -> tuple[Channel, ...]:
    if ticks_per_second < 1:
        # Exporters that declare no rate count either in frames or in Direct3D's ticks, of which a frame has 80 or more.
        steps = np.concatenate([np.diff(channel.times) for channel in channels])
        in_frames = steps[steps > 0].min(initial=np.inf) < 80
        ticks_per_second = _FRAMES_PER_SECOND if in_frames else _DIRECT3D_TICKS_PER_SECOND
    timed = []
    for channel in channels:
        seconds = (np.maximum(channel.times, 0) / ticks_per_second).astype(np.float32)
        times, keys = np.unique(seconds, return_index=True)
        timed.append(replace(channel, times=times, values=channel.values[keys]))
    return tuple(timed)
