"""Where a model's nodes are, and how far its morph targets are applied, at a moment of what its entity is playing."""

import math
import weakref
from collections.abc import Callable, Iterable

import numpy as np

from glowtown.core.arrays import Floats
from glowtown.core.poses import IDENTITY, POSITION, ROTATION, SCALE, Pose, to_world
from glowtown.mesh.model import Animation, Model
from glowtown.mesh.pose import COLUMNS, rest_pose, values_at
from glowtown.world.playback import Playback


class Skeleton:
    """An animation is sampled evenly when it is first played. After that, a state is one blend of two arrays.

    A state is ten numbers for each node, within its parent, and then the weights of all the morph targets.
    """

    def __init__(self, model: Model) -> None:
        """It keeps none of the model's meshes, which are freed once nothing else holds them."""
        self.nodes = model.nodes
        self.animations = {animation.name: animation for animation in model.animations}
        self.morph_names = [name for node in model.nodes for name in node.morph_names]
        weights = [weight for node in model.nodes for weight in node.morph_weights]
        self._rest = np.concatenate([rest_pose(model).ravel(), weights], dtype=np.float32)
        self._first_weights = 10 * len(self.nodes) + np.cumsum([0, *(len(node.morph_names) for node in self.nodes)])
        self._sampled = weakref.WeakKeyDictionary[Animation, Floats]()

    def learn(self, names: Iterable[str], find: Callable[[str], Animation | None]) -> None:
        """Takes in any of these that come from other files, as they arrive or change."""
        for name in names:
            if animation := find(name):
                self.animations[name] = animation

    def state(self, playback: Playback | None, seconds: float) -> Floats:
        if playback is None or not (animation := self.animations.get(playback.name)):
            return self._rest
        samples = self.samples(animation)
        turns = max(playback.clip_seconds(seconds), 0) / animation.seconds if animation.seconds else 0
        place = (turns % 1 if playback.loop else min(turns, 1)) * (len(samples) - 1)
        first = min(int(place), len(samples) - 2)
        state = self._blend(samples[first], samples[first + 1], place - first)
        elapsed = max(seconds - playback.start_seconds, 0.0)
        if elapsed < playback.fade_seconds:
            return self._blend(self.state(playback.before, seconds), state, elapsed / playback.fade_seconds)
        return state

    def poses_in(self, states: Floats) -> Floats:
        """(..., nodes, 10). It is a view."""
        return states[..., : 10 * len(self.nodes)].reshape(*states.shape[:-1], -1, 10)

    def weights_in(self, states: Floats) -> Floats:
        return states[..., 10 * len(self.nodes) :]

    def samples(self, animation: Animation | None) -> Floats:
        """Evenly spaced states, from its start to its end. With None, there is only the state at rest."""
        if animation is None:
            return self._rest[None]
        if animation not in self._sampled:
            times = animation.sample_times()
            samples = self._sampled[animation] = np.repeat(self._rest[None], len(times), axis=0)
            for channel in animation.channels:
                is_weights = channel.path == "weights"
                first = (
                    self._first_weights[channel.node] if is_weights else 10 * channel.node + COLUMNS[channel.path].start
                )
                samples[:, first : first + channel.values.shape[1]] = values_at(channel, times)
        return self._sampled[animation]

    def bone(self, node: int, state: Floats) -> Pose:
        """One node's place and rotation in the model. Scale is left out, since rigs often keep their units there."""
        chain = []
        while node >= 0:
            chain.append(self.poses_in(state)[node].tolist())
            node = self.nodes[node].parent
        found = IDENTITY
        for local in reversed(chain):
            length = math.hypot(*local[ROTATION]) or 1.0
            local[ROTATION] = [part / length for part in local[ROTATION]]
            found = to_world(found, local)
        return *found[POSITION], *found[ROTATION], *IDENTITY[SCALE]

    def _blend(self, start: Floats, stop: Floats, share: float) -> Floats:
        """Rotations take the short way. They come out a little short of unit length, which `matrices_of` allows."""
        stop = stop.copy()
        leaving, arriving = self.poses_in(start)[:, ROTATION], self.poses_in(stop)[:, ROTATION]
        arriving *= np.copysign(1, (leaving * arriving).sum(axis=1, keepdims=True))
        return start + (stop - start) * np.float32(share)
