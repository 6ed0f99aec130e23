"""The models that the view shows, each with a shape to aim at. They are loaded as a game loads them."""

import posixpath
import time
import weakref
from collections.abc import Callable

import numpy as np

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Pending, ThreadPerJob, drain
from glowtown.editor.document import Document
from glowtown.editor.viewport.solids import Solid, make_solid
from glowtown.level.components import SHAPES
from glowtown.mesh.model import Model
from glowtown.project.models import ModelLibrary
from glowtown.render.city.kit_walls import KitAssets

PLACEHOLDER_BOX = np.array([(-0.5, 0.0, -0.5), (0.5, 1.0, 0.5)])


class PreviewModels:
    def __init__(self, document: Document, warn: Callable[[str], None]) -> None:
        self._document = document
        self._jobs = ThreadPerJob()
        self._library = ModelLibrary(document.mount, document.game.models, warn)
        self.manager = self._library.manager
        self._assets = weakref.WeakValueDictionary[str, Asset]()
        self._solids = weakref.WeakKeyDictionary[Asset, tuple[Model, Solid]]()
        self._making = weakref.WeakKeyDictionary[Asset, tuple[Model, Pending[Solid]]]()
        for shape in map(self.named, SHAPES):
            assert shape.imported
            self._solids[shape] = shape.imported.model, drain(make_solid(shape.imported.model))
        self._failed: set[str] = set()
        self.revision = 0
        """Rises when a model arrives, changes or fails."""

    def named(self, name: str) -> Asset:
        """A built-in shape, or a file. One that has failed isn't tried again while it is shown."""
        if (asset := self._assets.get(name)) is None:
            asset = self._assets[name] = self._library.named(name)
        return asset

    def forget_options(self) -> None:
        """Models whose import options have changed load afresh when they are next named."""
        self._library.use_settings(self._document.game.models)
        for name, asset in list(self._assets.items()):
            if name not in SHAPES and asset.request != self._library.request_for(name):
                del self._assets[name]

    def kits(self) -> KitAssets:
        folder = posixpath.dirname(self._document.settings.legend.replace("\\", "/"))
        return self._library.load_kits(self._document.legend, self._document.mount, folder)

    def solid(self, asset: Asset) -> Solid | None:
        made = self._solids.get(asset)
        return made[1] if made else None

    def bounds(self, asset: Asset) -> Floats:
        solid = self.solid(asset)
        return solid.bounds if solid else PLACEHOLDER_BOX

    def is_settled(self, asset: Asset) -> bool:
        return asset in self._solids or asset.state == "failed"

    @property
    def busy(self) -> bool:
        return not all(map(self.is_settled, self._assets.values()))

    def wait(self, assets: list[Asset], seconds: float) -> None:
        """Until they have settled, or for that long."""
        deadline = time.monotonic() + seconds
        while not all(map(self.is_settled, assets)) and time.monotonic() < deadline:
            self.update()
            time.sleep(0.002)

    def update(self) -> None:
        self._library.manager.update()
        for asset, (model, making) in list(self._making.items()):
            if making.done():
                del self._making[asset]
                self._solids[asset] = model, making.result()
                self.revision += 1
        for asset in list(self._assets.values()):
            latest = self._making.get(asset) or self._solids.get(asset)
            if asset.imported and not (latest and latest[0] is asset.imported.model):
                self._making[asset] = asset.imported.model, self._jobs.submit(make_solid(asset.imported.model))
        if (failed := {name for name, asset in self._assets.items() if asset.state == "failed"}) != self._failed:
            self._failed = failed
            self.revision += 1

    def close(self) -> None:
        self._library.manager.close()
