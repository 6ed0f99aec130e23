"""From a source to a running simulation."""

from dataclasses import dataclass
from pathlib import Path

from glowtown.game.sources import Request, Source, open_source
from glowtown.level.advice import no_buildings
from glowtown.level.cells_file import is_cells, read_cells
from glowtown.level.level import Level
from glowtown.level.map_file import read_map
from glowtown.level.project import GameSettings
from glowtown.sim.simulation import Simulation


@dataclass(frozen=True, eq=False)
class Loaded:
    """What the engine's own hosts and tools use of a game."""

    simulation: Simulation
    settings: GameSettings
    legend_file: bytes | None
    warnings: list[str]
    inputs: list[Path]
    """The files that it came from, which nothing may overwrite."""


def load(request: Request) -> Loaded:
    with open_source(request) as source:
        return load_from(source)


def load_from(source: Source) -> Loaded:
    settings = source.level
    legend, legend_file = source.read_legend()
    data, name = source.read(settings.map)
    painted = None if is_cells(data) else read_map(data, name, legend, settings.pixel_size)
    paint = painted.paint if painted else read_cells(data, name, legend)
    simulation = Simulation(Level(paint, legend, settings.seed, settings.cell_metres, settings.floor_metres))
    if painted:
        source.warnings += painted.warnings
        if not len(simulation.city.buildings):
            source.warnings.append(f"{name}: {no_buildings(painted.rgba, paint, legend)}")
    return Loaded(simulation, source.game, legend_file, source.warnings, source.inputs)
