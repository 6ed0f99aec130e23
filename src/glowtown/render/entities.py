"""Draws entities: their models once those are on the GPU, and placeholders until then."""

import math
import weakref

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats
from glowtown.core.errors import suggest
from glowtown.mesh.model import Model
from glowtown.render.model_batches import ModelBatches, instance_rows
from glowtown.render.model_store import GpuModel, ModelStore
from glowtown.render.props import props
from glowtown.render.view import visible_boxes
from glowtown.world.entities import Group
from glowtown.world.snapshot import Snapshot

_FAILED, _LOADING = (1.0, 0.1, 0.8), np.array([0.75, 0.8, 0.88])
_ANIMATED_REACH = 3  # how far beyond its rest pose an animation is assumed to go, for culling


class EntityPainter:
    def __init__(self, store: ModelStore) -> None:
        self._store = store
        self._rows = weakref.WeakKeyDictionary[Group, Floats]()
        # Holding a model keeps it on the GPU, and so on show while its replacement is sent.
        self._shown = weakref.WeakKeyDictionary[Asset, Model]()

    def request(self, snapshot: Snapshot) -> None:
        """Start sending the models that have loaded."""
        for group in snapshot.entities:
            self._gpu_model(group)

    def paint(self, snapshot: Snapshot, matrix: Floats, batches: ModelBatches) -> list[Floats]:
        """Adds the models in view to `batches`, and returns the placeholders' boxes."""
        placeholders = []
        for group in snapshot.entities:
            if (model := self._gpu_model(group)) is None:
                placeholders.append(_placeholders(group, snapshot.seconds))
                continue
            reach = group.poses[:, 7:8] * model.radius * (_ANIMATED_REACH if model.animator else 1)
            boxes = np.stack([group.poses[:, :3] - reach, group.poses[:, :3] + reach], axis=1)
            if not len(seen := np.flatnonzero(visible_boxes(matrix, boxes))):
                continue
            if group not in self._rows:
                self._rows[group] = instance_rows(group.poses)
                _check_animations(group, model)
            playbacks = [group.playbacks[index] for index in seen.tolist()] if model.animator else []
            joints = model.animator.joint_rows(playbacks, snapshot.seconds) if model.animator else None
            batches.add(model, self._rows[group][seen], joints)
        return placeholders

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


def _check_animations(group: Group, model: GpuModel) -> None:
    """A name can't be checked when it is played, if the model is still loading then."""
    asset, known = _asset_of(group), model.animator.animations if model.animator else {}
    for name in {playback.name for playback in group.playbacks if playback} - known.keys():
        fix = suggest(name, known) if known else "It has none at all."
        asset.warn_once(f'{asset.request.mount.describe(asset.request.path)}: there is no animation "{name}". {fix}')
