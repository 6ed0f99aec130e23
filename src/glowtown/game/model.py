"""The public handle onto a model that is loading."""

from typing import TYPE_CHECKING

from glowtown.assets.manager import Asset

if TYPE_CHECKING:
    from glowtown.game.runtime import Runtime


class Model:
    """It stays loaded while a handle or an entity holds it, and reloads when its files change."""

    __slots__ = ("_asset", "_runtime")

    def __init__(self, runtime: "Runtime", asset: Asset) -> None:
        self._runtime = runtime  # a game that was collected would close the files that the model is read from
        self._asset = asset

    @property
    def state(self) -> str:
        """One of pending, ready and failed."""
        return self._current().state

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return self._current().progress

    @property
    def error(self) -> str | None:
        """Why it failed."""
        return self._current().error

    @property
    def animations(self) -> list[str]:
        """Their names, once it is ready."""
        return animation_names(self._current())

    def wait(self) -> "Model":
        """Block until it is ready. Raises `GlowtownError` if it fails, or if its game is closed first."""
        self._runtime.models.manager.require([self._asset])
        return self

    def cancel(self) -> None:
        """Stop a pending load, which then counts as failed, for every handle that shares it."""
        self._runtime.models.manager.cancel(self._asset)

    def _current(self) -> Asset:
        self._runtime.models.manager.update()
        return self._asset

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other._asset is self._asset

    def __hash__(self) -> int:
        return id(self._asset)

    def __repr__(self) -> str:
        return f"<Model {self._asset.request.path!r}, {self._asset.state}>"


def asset_of(model: Model) -> Asset:
    return model._asset


def animation_names(asset: Asset) -> list[str]:
    return [animation.name for animation in asset.imported.model.animations] if asset.imported else []
