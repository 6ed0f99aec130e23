"""The models that a game's scripts have made. Each is named by its contents, and lasts while something holds it."""

import hashlib
import weakref
from collections.abc import Iterable

from glowtown.archive import Mount
from glowtown.assets.manager import Asset, AssetManager
from glowtown.assets.requests import Imported, ImportOptions, ModelRequest
from glowtown.mesh.made import MadeMesh

MADE_PREFIX = "made:"
MOST_BYTES = 256 << 20
_OVERHEAD_BYTES = 4096
_EMPTY = MadeMesh.checked((), (), None, None, "")


class MadeModels:
    def __init__(self, files: Mount, manager: AssetManager) -> None:
        self._files = files
        self._manager = manager
        self._assets = weakref.WeakValueDictionary[str, Asset]()
        self._meshes = weakref.WeakKeyDictionary[Asset, MadeMesh]()
        self._texts = weakref.WeakKeyDictionary[Asset, str]()
        self._bytes = 0

    @property
    def is_empty(self) -> bool:
        return not self._meshes

    def add(self, mesh: MadeMesh) -> Asset:
        """The same mesh gives the same model, so that its entities are drawn together."""
        data = mesh.to_bytes()
        asset = self.named(MADE_PREFIX + hashlib.sha256(data).hexdigest()[:20])
        if asset not in self._meshes:
            if self._bytes + (cost := len(data) + _OVERHEAD_BYTES) > MOST_BYTES:
                raise ValueError(f"Made models may take {MOST_BYTES >> 20} MiB between them. Let go of some first.")
            self._bytes += cost
            weakref.finalize(asset, MadeModels._refund, weakref.ref(self), cost)
            self._meshes[asset] = mesh
            asset.imported = Imported(mesh.model())
            asset.texture = mesh.texture
        return asset

    def named(self, name: str) -> Asset:
        """It is empty until its mesh is added, as it is while a server is still sending it."""
        if (asset := self._assets.get(name)) is None:
            request = ModelRequest(name, ImportOptions(), self._files, name)
            asset = self._assets[name] = Asset.generated(request, self._manager, _EMPTY.model())
        return asset

    def is_awaited(self, asset: Asset) -> bool:
        return asset.request.key in self._assets and asset not in self._meshes

    def texts_of(self, models: Iterable[object]) -> dict[str, str]:
        """By name, for those among them that were made, in the form that `add_text` takes."""
        made = [model for model in models if isinstance(model, Asset) and model in self._meshes]
        for asset in made:
            if asset not in self._texts:
                self._texts[asset] = self._meshes[asset].to_text()
        return dict(sorted((asset.request.key, self._texts[asset]) for asset in made))

    def add_text(self, text: str) -> Asset:
        return self.add(MadeMesh.from_text(text))

    @staticmethod
    def _refund(owner: "weakref.ref[MadeModels]", cost: int) -> None:
        if models := owner():
            models._bytes -= cost
