"""Where a model's name leads, and how it is imported. Play and the editor both load their models through this."""

import dataclasses
import functools
import posixpath
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import caseless, is_zip_name, tidy_path
from glowtown.assets.manager import Asset, AssetManager
from glowtown.assets.requests import ImportOptions, ModelRequest
from glowtown.city.kits import Kit, fit_kit
from glowtown.core.jobs import SlicedRunner, ThreadPerJob, drain
from glowtown.level.components import SHAPES
from glowtown.level.legend import BUNDLED_KIT_PREFIX, Legend
from glowtown.level.level import Level
from glowtown.level.objects import ModelSettings
from glowtown.mesh.shapes import make_shape
from glowtown.project.made_models import MADE_PREFIX, MadeModels
from glowtown.project.sources import Source
from glowtown.world.crowd import CrowdView
from glowtown.world.world import TICKS_PER_SECOND, World

_BUNDLED_KITS = Path(__file__).parent.parent / "data" / "kits"
_OUTSIDE = "outside:"
_KIT_PRIORITY = 100
_PENDING_TICKS = TICKS_PER_SECOND

Kits = dict[int, dict[str, Asset]]
"""By the number of a building type: the pieces of its wall kit."""


class ModelLibrary:
    """The built-in shapes, and the files of one game. No name can lead outside it."""

    def __init__(
        self, files: archive.Mount, settings: Mapping[str, ModelSettings], warn: Callable[[str], None]
    ) -> None:
        self.manager = _make_manager(files, warn)
        self.manager.clip_loader = weakref.WeakMethod(self._load_clips)
        self._files = files
        self._shapes: dict[str, Asset] = {}
        self.use_settings(settings)

    def use_settings(self, settings: Mapping[str, ModelSettings]) -> None:
        """A model whose import settings have changed loads afresh when it is next named."""
        self._settings = {caseless(tidy_path(path)): each for path, each in settings.items()}
        self._requests: dict[str, ModelRequest] = {}

    def named(self, name: str, priority: float = 0) -> Asset:
        """A built-in shape, or a file."""
        if name not in SHAPES:
            return self.manager.load(self.request_for(name), priority)
        return self.shape(name)

    def shape(self, name: str) -> Asset:
        if name not in self._shapes:
            request = ModelRequest(f"shape:{name}", ImportOptions(), self._files, name)
            self._shapes[name] = Asset.generated(request, self.manager, make_shape(name))
        return self._shapes[name]

    def _load_clips(self, name: str) -> Asset:
        """Drawing may be what asks, so this must change nothing that a script can see."""
        return self.manager.load(self.request_for(name))

    def request_for(self, name: str) -> ModelRequest:
        if name not in self._requests:
            self._requests[name] = self._request("game", self._files, tidy_path(name), name)
        return self._requests[name]

    def load_kits(self, legend: Legend, mount: archive.Mount, folder: str) -> Kits:
        """`mount` and `folder` are where the legend lies."""

        def piece(path: str) -> Asset:
            if path.startswith(BUNDLED_KIT_PREFIX):
                request = self._request("bundled", self._bundled, path.removeprefix(BUNDLED_KIT_PREFIX), path)
            else:
                path = posixpath.join(folder, tidy_path(path))
                request = self._request("kit", mount, path, path)
            return self.manager.load(request, _KIT_PRIORITY)

        return {
            index: {name: piece(path) for name, path in kind.kit.items()}
            for index, kind in enumerate(legend.building_types)
            if kind.kit and legend.colour_of(kind.name)
        }

    @functools.cached_property
    def _bundled(self) -> archive.Mount:
        """A site holds the converted pieces instead of the engine's data folder."""
        return archive.locate(str(_BUNDLED_KITS)).mount if _BUNDLED_KITS.is_dir() else self._files

    def _request(self, origin: str, mount: archive.Mount, path: str, written: str) -> ModelRequest:
        settings = self._settings.get(caseless(tidy_path(path)), ModelSettings())
        options = ImportOptions(*dataclasses.astuple(settings))
        return ModelRequest(
            f"{origin}:{caseless(tidy_path(written))}", options, mount, posixpath.normpath(path) if path else path
        )


class GameModels(ModelLibrary):
    """Adds what play needs: the clock by which scripts see models load, made models, and those from outside."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.files, source.game.models, source.warn)
        source.stack.callback(self.manager.close)
        self.ticks = 0
        self.outside: dict[str, ModelRequest] = {}
        """The absolute paths and URLs that may be loaded."""
        self.kits: Kits = {}
        """Those of the level in play."""
        self.made = MadeModels(source.files, self.manager)
        self._source = source
        self._due: dict[str, int] = {}

    def allow_outside(self, name: str) -> None:
        """Only for a name from the user's own Python."""
        if name in self.outside or not ("://" in name or Path(name).is_absolute()):
            return
        is_plain = "://" not in name and not any(map(is_zip_name, Path(name).parts))
        if is_plain and (relative := self._source.relative_name(name)):
            # A path from `__file__` then means the same model in a page, a save and another player's copy.
            self.outside[name] = super().request_for(relative)
        else:
            self.outside[name] = ModelRequest(_OUTSIDE + name, ImportOptions(), *self._source.locate_model(name))

    def request_for(self, name: str) -> ModelRequest:
        return self.outside.get(name) or super().request_for(name)

    def named(self, name: str, priority: float = 0) -> Asset:
        if name.startswith(MADE_PREFIX):
            return self.made.named(name)
        asset = super().named(name, priority)
        if name not in SHAPES:
            self._due.setdefault(asset.request.key, self.ticks + _PENDING_TICKS)
        return asset

    def scripted_progress(self, asset: Asset) -> float:
        """As scripts see it: it takes a fixed time on every machine. At 1, the load has been waited for."""
        if (left := self._due.get(asset.request.key, 0) - self.ticks) > 0:
            return 1 - left / _PENDING_TICKS
        asset.loaded()
        return 1.0

    def settle(self, asset: Asset) -> None:
        """Scripts see how it has turned out from now on."""
        self._due[asset.request.key] = 0

    def kit_assets(self) -> list[Asset]:
        return [asset for pieces in self.kits.values() for asset in pieces.values()]

    def on_show(self, world: World, crowds: Iterable[CrowdView] = ()) -> list[Asset]:
        """With the files of the clips that they play. The hordes live outside the world."""
        users = [(group.model, group.animation_names()) for group in world.entities.groups()]
        users += [(crowd.model, set(filter(None, crowd.clips))) for crowd in crowds]
        shown = [(model, *map(model.clip_file, names)) for model, names in users if isinstance(model, Asset)]
        return self.kit_assets() + [asset for assets in shown for asset in assets if asset and not asset.is_generated]

    def fitted_kits(self, level: Level) -> dict[int, Kit]:
        """Waits for them, and raises if a piece fails."""
        self.manager.require(self.kit_assets())
        return {
            kind: drain(
                fit_kit({name: asset.imported.model for name, asset in assets.items() if asset.imported}, level)
            )
            for kind, assets in self.kits.items()
        }


def model_name(model: object) -> str:
    """What `named` takes to give this asset. The world holds models without knowing their type."""
    assert isinstance(model, Asset)
    key = model.request.key
    return key.removeprefix(_OUTSIDE) if key.startswith(_OUTSIDE) else model.request.path


def _make_manager(game_files: archive.Mount, warn: Callable[[str], None]) -> AssetManager:
    if sys.platform == "emscripten":
        from glowtown.assets.published_converter import PublishedConverter

        return AssetManager(PublishedConverter(game_files), SlicedRunner(), warn)
    from glowtown.assets.desktop_converter import DesktopConverter

    return AssetManager(DesktopConverter(), ThreadPerJob(), warn)
