"""Draws entities: their models once those are on the GPU, and placeholders until then."""

import math
import weakref
from dataclasses import dataclass, field

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats, Ints
from glowtown.mesh.model import Model
from glowtown.render.camera.view import visible_spheres
from glowtown.render.models.animation import warn_if_missing
from glowtown.render.models.batches import ModelBatches, instance_rows
from glowtown.render.models.store import GpuModel, ModelStore
from glowtown.render.passes import Pass
from glowtown.render.props import props
from glowtown.world.snapshot import Snapshot
from glowtown.world.visuals import Group

_FAILED = (1.0, 0.1, 0.8)
_LOADING = np.array([0.75, 0.8, 0.88])
_ANIMATED_REACH = 3  # how far beyond its rest pose an animation is assumed to go, for culling


@dataclass
class _LaidOut:
    radius: float
    spheres: Floats
    rows: Floats
    shown: dict[str, tuple[Ints, Floats]] = field(default_factory=dict)
    """By pass."""


class EntityPainter:
    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._laid_out = weakref.WeakKeyDictionary[Group, _LaidOut]()
        # Holding a model keeps it on the GPU, and so on show while its replacement is sent.
        self._shown = weakref.WeakKeyDictionary[Asset, Model]()

    def request(self, snapshot: Snapshot) -> None:
        """Start sending the models that have loaded."""
        for group in snapshot.entities:
            self._gpu_model(group)

    def paint(self, drawing: Pass, batches: ModelBatches) -> list[Floats]:
        """Adds the models in view to `batches`, and returns the placeholders' boxes."""
        placeholders = []
        for group in drawing.snapshot.entities:
            if (model := self._gpu_model(group)) is None:
                placeholders.append(_placeholders(group, drawing.snapshot.seconds))
                continue
            seen, rows = self._in_view(group, model, drawing)
            if len(seen):
                playbacks = [*map(group.playbacks.get, seen.tolist())] if model.animator else []
                joints = model.animator.joint_rows(playbacks, drawing.snapshot.seconds) if model.animator else None
                batches.add(model, rows, joints)
        return placeholders

    def _in_view(self, group: Group, model: GpuModel, drawing: Pass) -> tuple[Ints, Floats]:
        """The members that may be seen, and their instances. The same array comes back while they stay the same."""
        if (laid := self._laid_out.get(group)) is None or laid.radius != model.radius:
            scale = np.maximum(np.maximum(group.poses[:, 7], group.poses[:, 8]), group.poses[:, 9])
            reach = scale * model.radius * (_ANIMATED_REACH if model.animator else 1)
            spheres = np.stack([*group.poses[:, :3].T, np.ones(len(reach)), reach]).astype(np.float32)
            laid = self._laid_out[group] = _LaidOut(model.radius, spheres, instance_rows(group.poses, group.colours))
            for name in {playback.name for playback in group.playbacks.values()}:
                warn_if_missing(name, _asset_of(group), model.animator)
        seen = np.flatnonzero(visible_spheres(drawing.matrix, laid.spheres))
        if drawing.name not in laid.shown or not np.array_equal(seen, laid.shown[drawing.name][0]):
            laid.shown[drawing.name] = seen, laid.rows[seen]
        return laid.shown[drawing.name]

    def _gpu_model(self, group: Group) -> GpuModel | None:
        asset = _asset_of(group)
        if asset.imported and self._store.get(asset.imported.model):
            self._shown[asset] = asset.imported.model
        return self._store.get(self._shown[asset]) if asset in self._shown else None


def _asset_of(group: Group) -> Asset:
    assert isinstance(group.model, Asset)
    return group.model


def _placeholders(group: Group, seconds: float) -> Floats:
    """A pulsing box for a model that is on its way, and a pink one for a model that failed."""
    colour = _FAILED if _asset_of(group).state == "failed" else _LOADING * (0.9 + 0.1 * math.sin(5 * seconds))
    return props(group.poses[:, :3] + (0, 0.5, 0), 1, colour, rotation=group.poses[:, 3:7])
