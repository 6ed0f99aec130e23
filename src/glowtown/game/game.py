"""A running game, and how one is loaded."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from glowtown.archive import read_file
from glowtown.core.arrays import Vec3
from glowtown.core.errors import GlowtownWarning
from glowtown.game import checks
from glowtown.game.city import City
from glowtown.level.advice import no_buildings
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.legend_file import read_legend
from glowtown.level.level import Level
from glowtown.level.map_file import read_map
from glowtown.sim.simulation import Simulation
from glowtown.world.actions import IDLE
from glowtown.world.world import World


@dataclass(frozen=True, eq=False)
class Loaded:
    """What the engine's own hosts and tools use of a game."""

    simulation: Simulation
    title: str
    warnings: list[str]
    inputs: list[Path]
    """The files that it came from, which nothing may overwrite."""


def load(source: str, seed: int = 0, legend_source: str | None = None, pixel_size: int = 1) -> Loaded:
    legend, notes = DEFAULT_LEGEND, list[str]()
    if legend_source is not None:
        legend, notes = read_legend(read_file(legend_source), legend_source)
    painted = read_map(read_file(source), source, legend, pixel_size)
    notes += painted.warnings
    simulation = Simulation(Level(painted.paint, legend, seed))
    if not len(simulation.city.buildings):
        notes.append(f"{source}: {no_buildings(painted.rgba, painted.paint, legend)}")
    inputs = [Path(name).absolute() for name in (source, legend_source) if name is not None]
    return Loaded(simulation, Path(source).stem, notes, inputs)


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
    """A city and a player, made from a painted map. It needs no display or GPU.

    `legend` is the path of a legend file, and `pixel_size` how many pixels wide a cell is painted. A problem
    with a file raises `GlowtownError`; anything that was worked around is reported as a `GlowtownWarning`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        seed: int = 0,
        *,
        legend: str | os.PathLike[str] | None = None,
        pixel_size: int = 1,
    ) -> None:
        self._loaded = load(
            os.fspath(source),
            checks.whole(seed, "seed"),
            None if legend is None else os.fspath(legend),
            checks.whole(pixel_size, "pixel_size", least=1),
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


def internals(game: Game) -> Loaded:
    return game._loaded
