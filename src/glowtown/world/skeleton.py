"""Where a model's nodes are at a moment of what its entity is playing."""

import math

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.poses import IDENTITY, POSITION, ROTATION, SCALE, Pose, to_world
from glowtown.mesh.model import Channel, Model
from glowtown.mesh.pose import COLUMNS, rest_pose
from glowtown.world.playback import Playback

_SAMPLES_PER_SECOND = 60
_MOST_SAMPLES = 1800


class Skeleton:
    """An animation is sampled evenly when it is first played. After that, a pose is one blend of two arrays."""

    def __init__(self, model: Model) -> None:
        """It keeps none of the model's meshes, which are freed once nothing else holds them."""
        self.nodes = model.nodes
        self.seconds = {animation.name: animation.seconds for animation in model.animations}
        """The length of each animation."""
        self._animations = {animation.name: animation for animation in model.animations}
        self._rest = rest_pose(model).astype(np.float32)
        self._sampled: dict[str, Floats] = {}

    def pose(self, playback: Playback | None, seconds: float) -> Floats:
        """(nodes, 10): each within its parent."""
        if playback is None or playback.name not in self._animations:
            return self._rest
        if playback.name not in self._sampled:
            self._sampled[playback.name] = self._sample(playback.name)
        samples = self._sampled[playback.name]
        length = self.seconds[playback.name]
        turns = max(playback.clip_seconds(seconds), 0) / length if length else 0
        place = (turns % 1 if playback.loop else min(turns, 1)) * (len(samples) - 1)
        first = min(int(place), len(samples) - 2)
        pose = _blend(samples[first], samples[first + 1], place - first)
        elapsed = max(seconds - playback.start_seconds, 0.0)
        if elapsed < playback.fade_seconds:
            return _blend(self.pose(playback.before, seconds), pose, elapsed / playback.fade_seconds)
        return pose

    def bone(self, node: int, pose: Floats) -> Pose:
        """One node's place and rotation in the model. Scale is left out, since rigs often keep their units there."""
        chain = []
        while node >= 0:
            chain.append(pose[node].tolist())
            node = self.nodes[node].parent
        found = IDENTITY
        for local in reversed(chain):
            length = math.hypot(*local[ROTATION]) or 1.0
            local[ROTATION] = [part / length for part in local[ROTATION]]
            found = to_world(found, local)
        return *found[POSITION], *found[ROTATION], *IDENTITY[SCALE]

    def _sample(self, name: str) -> Floats:
        count = min(round(self.seconds[name] * _SAMPLES_PER_SECOND), _MOST_SAMPLES) + 2
        times = np.linspace(0, self.seconds[name], count)
        samples = np.repeat(self._rest[None], len(times), axis=0)
        for channel in self._animations[name].channels:
            samples[:, channel.node, COLUMNS[channel.path]] = _values_at(channel, times)
        return samples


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
    stop[:, ROTATION] *= np.copysign(1, (start[:, ROTATION] * stop[:, ROTATION]).sum(axis=1, keepdims=True))
    return start + (stop - start) * np.float32(share)
