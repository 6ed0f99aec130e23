"""The public handles onto a model that is loading, and onto an entity that shows one."""

from collections.abc import Iterable

from glowtown.assets.manager import Asset
from glowtown.core.arrays import Vec3
from glowtown.core.errors import suggest
from glowtown.core.quat import Quat
from glowtown.game import checks
from glowtown.game.models import GameModels
from glowtown.world.entities import Playback
from glowtown.world.world import TICK_SECONDS, World


class Model:
    """It stays loaded while a handle or an entity holds it, and reloads when its files change."""

    __slots__ = ("_asset", "_models")

    def __init__(self, models: GameModels, asset: Asset) -> None:
        self._models, self._asset = models, asset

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
        return _animation_names(self._current())

    def wait(self) -> "Model":
        """Block until it is ready. Raises `GlowtownError` if it fails."""
        self._models.manager.require([self._asset])
        return self

    def cancel(self) -> None:
        """Stop a pending load, which then counts as failed, for every handle that shares it."""
        self._models.manager.cancel(self._asset)

    def _current(self) -> Asset:
        self._models.manager.update()
        return self._asset

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other._asset is self._asset

    def __hash__(self) -> int:
        return id(self._asset)

    def __repr__(self) -> str:
        return f"<Model {self._asset.request.path!r}, {self._asset.state}>"


class Entity:
    __slots__ = ("_index", "_serial", "_world")

    def __init__(self, world: World, row: int) -> None:
        self._world, self._index, self._serial = world, row, world.entities.serials[row]

    @property
    def position(self) -> Vec3:
        """In metres."""
        x, y, z = self._world.entities.poses[self._row(), :3].tolist()
        return x, y, z

    @position.setter
    def position(self, value: Iterable[float]) -> None:
        self._write(slice(0, 3), checks.point(value, "position"))

    @property
    def rotation(self) -> Quat:
        return Quat(*self._world.entities.poses[self._row(), 3:7])

    @rotation.setter
    def rotation(self, value: Iterable[float]) -> None:
        self._write(slice(3, 7), checks.rotation(value))

    @property
    def scale(self) -> float:
        return float(self._world.entities.poses[self._row(), 7])

    @scale.setter
    def scale(self, value: float) -> None:
        self._write(slice(7, 10), (checks.amount(value, "scale"),) * 3)

    def play(self, animation: str, *, loop: bool = True, fade: float = 0.2) -> None:
        """Start an animation, cross-fading over `fade` seconds. Asking again for the one that loops does nothing."""
        entities, row, now = self._world.entities, self._row(), self._world.tick * TICK_SECONDS
        asset, before = entities.model_of(row), entities.playback_of(row)
        assert isinstance(asset, Asset)
        if asset.imported and animation not in (names := _animation_names(asset)):
            fix = suggest(str(animation), names) if names else "It has none at all."
            raise ValueError(f"{asset.request.path} has no animation {animation!r}. {fix}")
        if not (loop and before and before.loop and before.name == animation):
            before = before and before.without_finished_fades(now)
            entities.play(row, Playback(animation, now, bool(loop), checks.amount(fade, "fade"), before))

    def destroy(self) -> None:
        """Doing it twice is harmless. Any other use afterwards is an error."""
        if self._world.entities.serials[self._index] == self._serial:
            self._world.entities.remove(self._index)

    def _row(self) -> int:
        if self._world.entities.serials[self._index] != self._serial:
            raise ValueError("This entity has been destroyed.")
        return self._index

    def _write(self, columns: slice, values: tuple[float, ...]) -> None:
        self._world.entities.poses[self._row(), columns] = values
        self._world.entities.touch(self._index)


def asset_of(model: Model) -> Asset:
    return model._asset


def _animation_names(asset: Asset) -> list[str]:
    return [animation.name for animation in asset.imported.model.animations] if asset.imported else []
