"""The public handle onto a model that is loading."""

from collections.abc import Iterable

from glowtown.assets.manager import Asset, NameKind
from glowtown.assets.requests import clip_path
from glowtown.core.api import Vec3, to_vec3
from glowtown.mesh.pose import bounds_of
from glowtown.runtime.runtime import Runtime


class Model:
    """A 3D model. It stays loaded while a handle or an entity holds it, and reloads when its files change."""

    __slots__ = ("_asset", "_runtime")

    def __init__(self, runtime: Runtime, asset: Asset) -> None:
        self._runtime = runtime  # a game that was collected would close the files that the model is read from
        self._asset = asset

    @property
    def state(self) -> str:
        """The load's state: "pending", "ready" or "failed". A script sees "pending" for a second on any machine."""
        return self._runtime.state_of(self._asset)

    @property
    def progress(self) -> float:
        """How much of the model has loaded, from 0 to 1. It is 0 after a failure."""
        if self.state == "pending" and self._runtime.scripts.current:
            return self._runtime.models.scripted_progress(self._asset)
        return self._asset.progress if self.state != "failed" else 0.0

    @property
    def error(self) -> str | None:
        """The reason that the model failed to load, or nothing if it hasn't failed."""
        return self._asset.error if self.state == "failed" else None

    @property
    def animations(self) -> list[str]:
        """The names of the model's animations. The list is empty until the model is ready."""
        return self._names("animation")

    @property
    def parts(self) -> list[str]:
        """The names of the model's parts and bones, for `hidden_parts` and `bone`. It is empty until it is ready."""
        return self._names("part")

    @property
    def morphs(self) -> list[str]:
        """The names of the model's morph targets, or shape keys. The list is empty until the model is ready."""
        return self._names("morph")

    @property
    def size(self) -> Vec3:
        """The box round the model at rest, in metres along X, Y and Z. It waits for the load, and is 0 if it fails."""
        if not (imported := self._asset.loaded()):
            return Vec3()
        low, high = bounds_of(imported.model)
        return to_vec3((high - low).tolist())

    def wait(self) -> "Model":
        """Block until the model is ready, and return it. Raises `GlowtownError` if it fails or its game is closed."""
        self._runtime.models.settle(self._asset)
        self._runtime.models.manager.require([self._asset])
        return self

    def cancel(self) -> None:
        """Stop a pending load, which then counts as failed, for every handle that shares it."""
        if self.state == "pending":
            self._asset.imported = self._asset.error = None  # it may have finished sooner than a script may know
            self._runtime.models.manager.cancel(self._asset)
            self._runtime.models.settle(self._asset)

    def _names(self, kind: NameKind) -> list[str]:
        return list(self._asset.names_of(kind)) if self.state == "ready" else []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other._asset is self._asset

    def __hash__(self) -> int:
        return id(self._asset)

    def __repr__(self) -> str:
        return f"<Model {self._asset.request.path!r}, {self._asset.state}>"


def asset_of(model: Model) -> Asset:
    return model._asset


def check_names(runtime: Runtime, model: object, kind: NameKind, names: Iterable[str]) -> None:
    """If the model is still loading, a wrong name gets a warning later instead. Another file's clip starts to load."""
    if not isinstance(model, Asset):
        return
    for name in names:
        if kind == "animation" and clip_path(name):
            runtime.allow_outside(clip_path(name))
            model.clip_file(name)
        elif runtime.state_of(model) == "ready" and (lack := model.lack_of(kind, name)):
            raise ValueError(lack)
