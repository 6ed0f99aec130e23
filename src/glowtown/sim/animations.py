"""What animations mean for play: where bones carry their children, and when a clip ends. Skinning is the GPU's."""

import weakref
from collections.abc import Iterable

from glowtown.assets.manager import Asset
from glowtown.core.poses import IDENTITY, Pose
from glowtown.mesh.model import Model
from glowtown.world.entities import Entities
from glowtown.world.playback import Playback
from glowtown.world.skeleton import Skeleton
from glowtown.world.world import TICK_SECONDS


class Animations:
    def __init__(self, entities: Entities, waits: bool = True) -> None:
        """Play `waits` for the models that it needs, so that nothing depends on how long they take to load."""
        self._entities = entities
        self._waits = waits
        self._skeletons = weakref.WeakKeyDictionary[Model, Skeleton]()

    def follow_bones(self, tick: int, rows: Iterable[int] | None = None) -> None:
        """Moves every child that is on a bone, or only those among `rows`."""
        entities = self._entities
        for row in entities.bones if rows is None else entities.bones.keys() & rows:
            if (parent := entities.parents.get(row)) is not None:
                entities.move_bone(row, self.bone_of(parent, entities.get(row, "attachment").bone, tick))

    def bone_of(self, row: int, bone: str, tick: int) -> Pose:
        """Its pose within the entity. One that isn't there is at the entity's origin."""
        if not (asset := self._loaded(row)) or not asset.imported:
            return IDENTITY
        asset.warn_of_missing("bone", [bone])
        playback = self._entities.visuals.playbacks.get(row)
        skeleton = self._skeleton(asset, asset.imported.model, playback)
        return skeleton.bone(
            asset.imported.model.node_names.get(bone, -1), skeleton.state(playback, tick * TICK_SECONDS)
        )

    def morph_weights(self, row: int, tick: int) -> dict[str, float]:
        """As its file or its animation has them."""
        if not (asset := self._loaded(row)) or not asset.imported:
            return {}
        playback = self._entities.visuals.playbacks.get(row)
        skeleton = self._skeleton(asset, asset.imported.model, playback)
        weights = skeleton.weights_in(skeleton.state(playback, tick * TICK_SECONDS))
        return dict(zip(skeleton.morph_names, weights.tolist(), strict=True))

    def ended(self, tick: int) -> list[tuple[int, str]]:
        """The entity and the name of each animation that doesn't loop, and has reached its end with this tick."""
        before, now = (tick - 1) * TICK_SECONDS, tick * TICK_SECONDS
        ended = []
        for row, playback in self._entities.visuals.playbacks.items():
            if not playback.loop and (asset := self._loaded(row)) and asset.imported:
                animation = self._skeleton(asset, asset.imported.model, playback).animations.get(playback.name)
                length = (animation.seconds if animation else 0) - 1e-6
                had_ended = before > playback.start_seconds and playback.clip_seconds(before) >= length
                if playback.clip_seconds(now) >= length and not had_ended:
                    ended.append((self._entities.ids.item(row), playback.name))
        return sorted(ended)

    def _loaded(self, row: int) -> Asset | None:
        if not isinstance(asset := self._entities.visuals.model_of(row), Asset):
            return None
        return asset if (asset.loaded() if self._waits else asset.imported) else None

    def _skeleton(self, asset: Asset, model: Model, playback: Playback | None) -> Skeleton:
        if model not in self._skeletons:
            self._skeletons[model] = Skeleton(model)
        self._skeletons[model].learn(
            playback.names() if playback else (), lambda name: asset.borrowed(name, self._waits)
        )
        return self._skeletons[model]
