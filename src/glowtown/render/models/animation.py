"""Turns what an entity is playing into the joint matrices with which the GPU skins it."""

from collections.abc import Sequence

import numpy as np

from glowtown.core.arrays import Floats, Ints
from glowtown.mesh.model import Model
from glowtown.mesh.pose import world_matrices
from glowtown.world.playback import Playback
from glowtown.world.skeleton import Skeleton


class Animator:
    """Every vertex of an animated model is skinned. A rigid part has one joint: its own node."""

    def __init__(self, model: Model, joint_nodes: Ints, inverse_bind: Floats) -> None:
        self.skeleton = Skeleton(model)
        self._nodes = Model((), (), model.nodes)
        self._joint_nodes = joint_nodes
        self._inverse_bind = inverse_bind

    def joint_rows(self, playbacks: Sequence[Playback | None], seconds: float) -> Floats:
        """(entities, joints, 3, 4): the top three rows of each matrix."""
        return self._joint_rows(np.array([self.skeleton.pose(playback, seconds) for playback in playbacks]))

    def cycle(self, name: str, phases: int, loop: bool) -> Floats:
        """The same for evenly spaced moments of one animation. Unless it loops, the last is its end."""
        playback = Playback(name, 0.0, loop)
        moments = np.linspace(0, self.skeleton.seconds[name], phases, endpoint=not loop).tolist()
        return self._joint_rows(np.array([self.skeleton.pose(playback, moment) for moment in moments]))

    def _joint_rows(self, poses: Floats) -> Floats:
        return np.asarray(world_matrices(self._nodes, poses)[:, self._joint_nodes, :3] @ self._inverse_bind)
