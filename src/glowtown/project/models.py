"""A game's models: where a name leads, how it is imported, and the assets of its wall kits."""

import dataclasses
import posixpath
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import caseless
from glowtown.assets.manager import Asset, AssetManager
from glowtown.assets.requests import Imported, ImportOptions, ModelRequest
from glowtown.city.kits import Kit, fit_kit
from glowtown.core.jobs import SlicedRunner, ThreadPerJob, drain
from glowtown.level.legend import BUNDLED_KIT_PREFIX
from glowtown.level.level import Level
from glowtown.level.objects import ModelSettings
from glowtown.mesh.shapes import SHAPES, make_shape
from glowtown.project.sources import OpenedLevel, Source
from glowtown.world.world import TICKS_PER_SECOND, World

_BUNDLED_KITS = Path(__file__).parent.parent / "data" / "kits"
_KIT_PRIORITY = 100
_PENDING_TICKS = TICKS_PER_SECOND


class GameModels:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.ticks = 0
        """The clock by which scripts see models load."""
        self._due: dict[str, int] = {}
        self._outside: dict[str, ModelRequest] = {}
        self._settings = {_tidy(path): settings for path, settings in source.game.models.items()}
        self._shapes: dict[str, Asset] = {}
        self._requests: dict[str, ModelRequest] = {}
        self.manager = _make_manager(source.files, source.warn)
        source.stack.callback(self.manager.close)
        self.kits: dict[int, dict[str, Asset]] = {}
        """Those of the level in play."""

    def load_kits(self, opened: OpenedLevel) -> dict[int, dict[str, Asset]]:
        legend = opened.level.legend
        return {
            index: {
                piece: self.manager.load(self._kit_request(path, *opened.legend_folder), _KIT_PRIORITY)
                for piece, path in kind.kit.items()
            }
            for index, kind in enumerate(legend.building_types)
            if kind.kit and legend.colour_of(kind.name)
        }

    def named(self, name: str, anywhere: bool = False, priority: float = 0) -> Asset:
        """A built-in shape, or a file."""
        if name not in SHAPES:
            request = self.anywhere(name) if anywhere else self.in_game(name)
            self._due.setdefault(request.key, self.ticks + _PENDING_TICKS)
            return self.manager.load(request, priority)
        if name not in self._shapes:
            request = ModelRequest(f"shape:{name}", ImportOptions(), self._source.files, name)
            asset = self._shapes[name] = Asset(request, 0, self.manager)
            asset.imported, asset.progress = Imported(make_shape(name)), 1.0
        return self._shapes[name]

    def scripted_progress(self, asset: Asset) -> float:
        """As scripts see it: it takes a fixed time on every machine. At 1, the load has been waited for."""
        if (left := self._due.get(asset.request.key, 0) - self.ticks) > 0:
            return 1 - left / _PENDING_TICKS
        asset.loaded()
        return 1.0

    def settle(self, asset: Asset) -> None:
        """Scripts see how it has turned out from now on."""
        self._due[asset.request.key] = 0

    def name_of(self, asset: Asset) -> tuple[str, bool]:
        """What `named` takes: a name, and whether it may lie outside the game."""
        origin, _, name = asset.request.key.partition(":")
        return (name, True) if origin == "outside" else (asset.request.path, False)

    def kit_assets(self) -> list[Asset]:
        return [asset for pieces in self.kits.values() for asset in pieces.values()]

    def on_show(self, world: World, worn: Iterable[object] = ()) -> list[Asset]:
        """`worn` are the models of hordes, which live outside the world."""
        shown = [group.model for group in world.entities.groups() if isinstance(group.model, Asset)]
        shown += [model for model in worn if isinstance(model, Asset)]
        shown = [asset for asset in shown if asset not in self._shapes.values()]
        return self.kit_assets() + shown

    def fitted_kits(self, level: Level) -> dict[int, Kit]:
        """Waits for them, and raises if a piece fails."""
        self.manager.require(self.kit_assets())
        return {
            kind: drain(
                fit_kit({name: asset.imported.model for name, asset in assets.items() if asset.imported}, level)
            )
            for kind, assets in self.kits.items()
        }

    def in_game(self, path: str) -> ModelRequest:
        """For a file of the game's own. It can't lead outside."""
        if path not in self._requests:
            self._requests[path] = self._request("game", self._source.files, path.replace("\\", "/"), path)
        return self._requests[path]

    def anywhere(self, source: str) -> ModelRequest:
        """For the user's own Python, which may also name an absolute path or a URL."""
        if "://" not in source and not Path(source).is_absolute():
            return self.in_game(source)
        if source not in self._outside:
            self._outside[source] = ModelRequest(
                f"outside:{source}", ImportOptions(), *self._source.locate_model(source)
            )
        return self._outside[source]

    def _kit_request(self, path: str, mount: archive.Mount, folder: str) -> ModelRequest:
        if path.startswith(BUNDLED_KIT_PREFIX):
            # A site holds the converted pieces instead of the engine's data folder.
            kits = self._source.locate(str(_BUNDLED_KITS)).mount if _BUNDLED_KITS.is_dir() else self._source.files
            return self._request("bundled", kits, path.removeprefix(BUNDLED_KIT_PREFIX), path)
        path = posixpath.join(folder, path.replace("\\", "/"))
        return self._request("kit", mount, path, path)

    def _request(self, origin: str, mount: archive.Mount, path: str, written: str) -> ModelRequest:
        settings = self._settings.get(_tidy(path), ModelSettings())
        options = ImportOptions(*dataclasses.astuple(settings))
        return ModelRequest(f"{origin}:{_tidy(written)}", options, mount, posixpath.normpath(path) if path else path)


def _make_manager(game_files: archive.Mount, warn: Callable[[str], None]) -> AssetManager:
    if sys.platform == "emscripten":
        from glowtown.assets.published_converter import PublishedConverter

        return AssetManager(PublishedConverter(game_files), SlicedRunner(), warn)
    from glowtown.assets.desktop_converter import DesktopConverter

    return AssetManager(DesktopConverter(), ThreadPerJob(), warn)


def _tidy(path: str) -> str:
    return caseless(posixpath.normpath(path.replace("\\", "/")))
