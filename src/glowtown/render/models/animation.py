"""Turns what an entity is playing into the joint matrices with which the GPU skins it."""

from collections.abc import Sequence

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats, Ints
from glowtown.core.errors import suggest
from glowtown.mesh.model import Channel, Model
from glowtown.mesh.pose import COLUMNS, rest_pose, world_matrices
from glowtown.world.playback import Playback

_SAMPLES_PER_SECOND = 60
_MOST_SAMPLES = 1800
_ROTATION = COLUMNS["rotation"]


class Animator:
    """An animation is sampled evenly when it is first played. After that, a pose is one blend of two arrays.

    Every vertex of an animated model is skinned. A rigid part has one joint: its own node.
    """

    def __init__(self, model: Model, joint_nodes: Ints, inverse_bind: Floats) -> None:
        # The store frees a model once nothing else holds it, so only its skeleton is kept here.
        self._skeleton = Model((), (), model.nodes)
        self._joint_nodes = joint_nodes
        self._inverse_bind = inverse_bind
        self._rest = rest_pose(model).astype(np.float32)
        self.animations = {animation.name: animation for animation in model.animations}
        self._sampled: dict[str, tuple[float, Floats]] = {}

    def joint_rows(self, playbacks: Sequence[Playback | None], seconds: float) -> Floats:
        """(entities, joints, 3, 4): the top three rows of each matrix."""
        return self._joint_rows(np.array([self._pose(playback, seconds) for playback in playbacks]))

    def cycle(self, name: str, phases: int) -> Floats:
        """The same for evenly spaced moments of one loop."""
        playback = Playback(name, 0.0)
        step = self.animations[name].seconds / phases
        return self._joint_rows(np.array([self._pose(playback, phase * step) for phase in range(phases)]))

    def _joint_rows(self, poses: Floats) -> Floats:
        return np.asarray(world_matrices(self._skeleton, poses)[:, self._joint_nodes, :3] @ self._inverse_bind)

    def _pose(self, playback: Playback | None, seconds: float) -> Floats:
        if playback is None or playback.name not in self.animations:
            return self._rest
        if playback.name not in self._sampled:
            self._sampled[playback.name] = self._sample(playback.name)
        length, samples = self._sampled[playback.name]
        elapsed = max(seconds - playback.start_seconds, 0.0)
        share = (elapsed / length % 1 if playback.loop else min(elapsed / length, 1)) if length else 0
        place = share * (len(samples) - 1)
        first = min(int(place), len(samples) - 2)
        pose = _blend(samples[first], samples[first + 1], place - first)
        if elapsed < playback.fade_seconds:
            return _blend(self._pose(playback.before, seconds), pose, elapsed / playback.fade_seconds)
        return pose

    def _sample(self, name: str) -> tuple[float, Floats]:
        animation = self.animations[name]
        count = min(round(animation.seconds * _SAMPLES_PER_SECOND), _MOST_SAMPLES) + 2
        times = np.linspace(0, animation.seconds, count)
        samples = np.repeat(self._rest[None], len(times), axis=0)
        for channel in animation.channels:
            samples[:, channel.node, COLUMNS[channel.path]] = _values_at(channel, times)
        return animation.seconds, samples


def warn_if_missing(name: str, asset: Asset, animator: Animator | None) -> None:
    """A name can't be checked when a script gives it, if the model is still loading then."""
    if name not in (known := animator.animations if animator else {}):
        place = asset.request.mount.describe(asset.request.path)
        asset.warn_once(f'{place}: there is no animation "{name}". {suggest(name, known)}')


def _values_at(channel: Channel, times: Floats) -> Floats:
    before = np.maximum(channel.times.searchsorted(times, "right") - 1, 0)
    start = channel.values[before]
    if channel.step or len(channel.times) == 1:
        return start
    after = np.minimum(before + 1, len(channel.times) - 1)
    gap = np.maximum(channel.times[after] - channel.times[before], 1e-9)
    share = np.clip((times - channel.times[before]) / gap, 0, 1)[:, None]
    stop = channel.values[after]
    if channel.path != "rotation":
        return np.asarray(start + (stop - start) * share)
    # Keys may be far apart, so this turns at an even speed, and by the short way.
    cosine = (start * stop).sum(axis=1, keepdims=True)
    angle = np.arccos(np.minimum(np.abs(cosine), 0.9999))
    turned = start * np.sin((1 - share) * angle) + np.copysign(1, cosine) * stop * np.sin(share * angle)
    return np.asarray(turned / np.sin(angle))


def _blend(start: Floats, stop: Floats, share: float) -> Floats:
    """Rotations take the short way. They come out a little short of unit length, which `matrices_of` allows."""
    stop = stop.copy()
    stop[:, _ROTATION] *= np.copysign(1, (start[:, _ROTATION] * stop[:, _ROTATION]).sum(axis=1, keepdims=True))
    return start + (stop - start) * np.float32(share)
