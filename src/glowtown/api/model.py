"""The public handle onto a model that is loading."""

from glowtown.assets.manager import Asset
from glowtown.runtime.runtime import Runtime


class Model:
    """It stays loaded while a handle or an entity holds it, and reloads when its files change."""

    __slots__ = ("_asset", "_runtime")

    def __init__(self, runtime: Runtime, asset: Asset) -> None:
        self._runtime = runtime  # a game that was collected would close the files that the model is read from
        self._asset = asset

    @property
    def state(self) -> str:
        """One of pending, ready and failed. To a script it is pending for a second, however long it really takes."""
        return self._runtime.state_of(self._asset)

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        if self.state == "pending" and self._runtime.scripts.current:
            return self._runtime.models.scripted_progress(self._asset)
        return self._asset.progress if self.state != "failed" else 0.0

    @property
    def error(self) -> str | None:
        """Why it failed."""
        return self._asset.error if self.state == "failed" else None

    @property
    def animations(self) -> list[str]:
        """Their names, once it is ready."""
        return animation_names(self._asset) if self.state == "ready" else []

    def wait(self) -> "Model":
        """Block until it is ready. Raises `GlowtownError` if it fails, or if its game is closed first."""
        self._runtime.models.settle(self._asset)
        self._runtime.models.manager.require([self._asset])
        return self

    def cancel(self) -> None:
        """Stop a pending load, which then counts as failed, for every handle that shares it."""
        if self.state == "pending":
            self._asset.imported = self._asset.error = None  # it may have finished sooner than a script may know
            self._runtime.models.manager.cancel(self._asset)
            self._runtime.models.settle(self._asset)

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
