"""The project's models, loaded in the background for as long as something shows them."""

import dataclasses
import posixpath
import time
import weakref
from collections.abc import Callable
from pathlib import Path

import numpy as np

import glowtown
from glowtown import archive
from glowtown.assets.desktop_converter import DesktopConverter
from glowtown.assets.manager import Asset, AssetManager
from glowtown.assets.requests import Imported, ImportOptions, ModelRequest
from glowtown.core.arrays import Floats
from glowtown.core.jobs import Pending, ThreadPerJob, drain
from glowtown.editor.document import Document
from glowtown.editor.viewport.solids import Solid, make_solid
from glowtown.level.legend import BUNDLED_KIT_PREFIX
from glowtown.mesh.model import Model
from glowtown.mesh.shapes import SHAPES, make_shape
from glowtown.render.city.kit_walls import KitAssets

PLACEHOLDER_BOX = np.array([(-0.5, 0.0, -0.5), (0.5, 1.0, 0.5)])
_KIT_PRIORITY = 100


class Library:
    def __init__(self, document: Document, warn: Callable[[str], None]) -> None:
        self._document, self._warn, self._jobs = document, warn, ThreadPerJob()
        self._manager = AssetManager(DesktopConverter(), self._jobs, warn)
        self._assets = weakref.WeakValueDictionary[str, Asset]()
        self._solids = weakref.WeakKeyDictionary[Asset, tuple[Model, Solid]]()
        self._making = weakref.WeakKeyDictionary[Asset, tuple[Model, Pending[Solid]]]()
        self._shapes = {name: self._shape(name) for name in SHAPES}
        self._bundled = archive.locate(str(Path(glowtown.__file__).with_name("data") / "kits"), archive.Settings())
        self._failed: set[str] = set()
        self.revision = 0
        """Rises when a model arrives, changes or fails."""

    def named(self, name: str) -> Asset:
        """A built-in shape, or a file."""
        if (asset := self._shapes.get(name) or self._assets.get(name)) is None:
            asset = self._assets[name] = self._manager.load(self._request(name))
        return asset

    def forget_options(self) -> None:
        """Models whose import options have changed load afresh when they are next named."""
        for name, asset in list(self._assets.items()):
            if asset.request != self._request(name):
                del self._assets[name]

    def kits(self) -> KitAssets:
        legend, folder = self._document.legend, posixpath.dirname(self._document.settings.legend.replace("\\", "/"))
        return {
            index: {piece: self._kit_piece(folder, path) for piece, path in kind.kit.items()}
            for index, kind in enumerate(legend.building_types)
            if kind.kit and legend.colour_of(kind.name)
        }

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
        self._manager.update()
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
        self._manager.close()
        self._bundled.mount.close()

    def _request(self, name: str) -> ModelRequest:
        path = posixpath.normpath(name.replace("\\", "/"))
        options = ImportOptions(*dataclasses.astuple(self._document.import_options(path)))
        return ModelRequest(f"game:{path.lower()}", options, self._document.mount, path)

    def _kit_piece(self, folder: str, path: str) -> Asset:
        if not path.startswith(BUNDLED_KIT_PREFIX):
            return self.named(posixpath.join(folder, path))
        request = ModelRequest(path, ImportOptions(), self._bundled.mount, path.removeprefix(BUNDLED_KIT_PREFIX))
        return self._manager.load(request, _KIT_PRIORITY)

    def _shape(self, name: str) -> Asset:
        asset = Asset(ModelRequest(f"shape:{name}", ImportOptions(), self._document.mount, name), 0, self._manager)
        asset.imported = Imported(model := make_shape(name))
        self._solids[asset] = model, drain(make_solid(model))
        return asset
