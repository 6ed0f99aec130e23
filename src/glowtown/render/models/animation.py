"""Turns what an entity is playing into the joint matrices and morph weights with which the GPU deforms it."""

from collections.abc import Iterable, Sequence

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.mesh.model import Animation, Model
from glowtown.mesh.pose import world_matrices
from glowtown.world.playback import Playback
from glowtown.world.skeleton import Skeleton

_FADE_MARGIN = 1.15  # a pose between two may reach further than either
_POSES_AT_ONCE = 256


class Animator:
    """Every vertex of a model that deforms is skinned. A rigid part has one joint: its own node."""

    def __init__(self, model: Model, joint_nodes: Ints, inverse_bind: Floats, reaches: Floats) -> None:
        """`reaches` says how far each joint's vertices lie from it."""
        self.skeleton = Skeleton(model)
        self.joint_texels = 3 * len(joint_nodes)
        self._nodes = Model((), (), model.nodes)
        self._joint_nodes = joint_nodes
        self._inverse_bind = inverse_bind
        self._reaches = reaches
        self._radii: dict[Animation | None, float] = {}

    def texels(self, playbacks: Sequence[Playback | None], seconds: float) -> Floats:
        """(entities, texels, 4): the top three rows of each joint's matrix, and then one for each morph's weight."""
        return self._texels(np.array([self.skeleton.state(playback, seconds) for playback in playbacks]))

    def cycle(self, name: str | None, phases: int, loop: bool) -> Floats:
        """The same for evenly spaced moments of one animation, or of rest. Unless it loops, the last is its end."""
        playback = Playback(name, 0.0, loop) if name else None
        moments = np.linspace(
            0, self.skeleton.animations[name].seconds if name else 0, phases, endpoint=not loop
        ).tolist()
        return self._texels(np.array([self.skeleton.state(playback, moment) for moment in moments]))

    def radius(self, names: Iterable[str]) -> float:
        """Of a sphere about the origin that holds it at rest, and all through these animations."""
        animations = [None, *map(self.skeleton.animations.get, names)]
        for animation in set(animations) - self._radii.keys():
            states = self.skeleton.samples(animation)
            batches = np.split(states, range(_POSES_AT_ONCE, len(states), _POSES_AT_ONCE))
            self._radii[animation] = max(map(self._radius_of, batches))
        return _FADE_MARGIN * max(self._radii[animation] for animation in animations)

    def _radius_of(self, states: Floats) -> float:
        matrices = self._joint_matrices(states)
        stretches = np.linalg.norm(matrices[..., :3], axis=-2).max(axis=-1)
        radii = np.linalg.norm(matrices[..., 3], axis=-1) + self._reaches * stretches
        return float(radii.max(initial=0, where=self._reaches > 0))

    def _joint_matrices(self, states: Floats) -> Floats:
        return world_matrices(self._nodes, self.skeleton.poses_in(states))[:, self._joint_nodes, :3]

    def _texels(self, states: Floats) -> Floats:
        joints = (self._joint_matrices(states) @ self._inverse_bind).reshape(len(states), -1, 4)
        weights = self.skeleton.weights_in(states)
        return np.concatenate([joints, weights[..., None].repeat(4, axis=2)], axis=1) if weights.size else joints
