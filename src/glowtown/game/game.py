"""A running game."""

import os
import warnings
from collections.abc import Iterable

from glowtown.core.arrays import Vec3
from glowtown.core.errors import GlowtownWarning
from glowtown.game import checks
from glowtown.game.city import City
from glowtown.game.entities import Entity, Model, asset_of
from glowtown.game.loading import Loaded, load
from glowtown.game.sources import Request
from glowtown.world.actions import IDLE
from glowtown.world.world import World


class Player:
    __slots__ = ("_row", "_world")

    def __init__(self, world: World, row: int) -> None:
        self._world, self._row = world, row

    @property
    def position(self) -> Vec3:
        """Their feet, in metres."""
        x, y, z = self._world.players.position[self._row].tolist()
        return x, y, z


class Game:
    """A city and a player, from a map, a project folder, a zip or a URL. It needs no display or GPU.

    `seed`, `legend` (a legend file) and `pixel_size` (how many pixels wide a cell is painted) override the
    project's own. `mods` are folders or zips whose files replace the game's. A problem with a file raises
    `GlowtownError`; anything that was worked around is reported as a `GlowtownWarning`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        seed: int | None = None,
        *,
        legend: str | os.PathLike[str] | None = None,
        pixel_size: int | None = None,
        mods: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        self._loaded = load(
            Request(
                os.fspath(source),
                [os.fspath(mod) for mod in ([mods] if isinstance(mods, str | os.PathLike) else mods)],
                None if seed is None else checks.whole(seed, "seed"),
                None if legend is None else os.fspath(legend),
                None if pixel_size is None else checks.whole(pixel_size, "pixel_size", least=1),
            )
        )
        for message in self._loaded.warnings:
            warnings.warn(message, GlowtownWarning, stacklevel=2)
        self._city = City(self._loaded.simulation.city)
        self._player = Player(self._loaded.simulation.world, 0)

    @property
    def city(self) -> City:
        return self._city

    @property
    def player(self) -> Player:
        return self._player

    @property
    def ticks(self) -> int:
        """How many have passed. There are 30 to a second."""
        return self._loaded.simulation.world.tick

    def step(self, ticks: int = 1) -> None:
        """Advance the game with no input, as fast as it will go."""
        for _ in range(checks.whole(ticks, "ticks", least=0)):
            self._loaded.simulation.tick([IDLE])
        self._loaded.models.manager.update()

    def load_model(self, source: str | os.PathLike[str], *, priority: float = 0) -> Model:
        """Start loading a model, and return at once. A relative path is from the game's folder.

        A higher `priority` starts sooner. Asking again for the same model shares its load.
        """
        models = self._loaded.models
        return Model(models, models.manager.load(models.anywhere(os.fspath(source)), float(priority)))

    def spawn(
        self,
        model: Model | str | os.PathLike[str],
        *,
        position: Iterable[float] = (0, 0, 0),
        rotation: Iterable[float] = (0, 0, 0, 1),
        scale: float = 1,
    ) -> Entity:
        """Place a model in the world. A box stands in for it until it has loaded."""
        pose = *checks.point(position, "position"), *checks.rotation(rotation), *[checks.amount(scale, "scale")] * 3
        world = self._loaded.simulation.world
        row = world.entities.add(asset_of(model if isinstance(model, Model) else self.load_model(model)))
        world.entities.poses[row] = pose
        return Entity(world, row)


def internals(game: Game) -> Loaded:
    return game._loaded
