"""From a source to a running simulation."""

import weakref
from dataclasses import dataclass
from pathlib import Path

from glowtown.core.quat import Quat
from glowtown.game.models import GameModels
from glowtown.game.sources import Request, Source, open_source
from glowtown.level.advice import no_buildings
from glowtown.level.cells_file import is_cells, read_cells
from glowtown.level.level import Level
from glowtown.level.map_file import read_map
from glowtown.level.project import GameSettings
from glowtown.sim.simulation import Simulation
from glowtown.world.entities import Playback


@dataclass(frozen=True, eq=False)
class Loaded:
    """What the engine's own hosts and tools use of a game."""

    simulation: Simulation
    models: GameModels
    settings: GameSettings
    legend_file: bytes | None
    warnings: list[str]
    inputs: list[Path]
    """The files that it came from, which nothing may overwrite."""


def load(request: Request) -> Loaded:
    """The source stays open, for the models that are loaded from it, until the game is dropped."""
    with open_source(request) as source:
        loaded = load_from(source)
        source.stack, source.running = source.stack.pop_all(), True
    weakref.finalize(loaded.models, source.stack.close)
    return loaded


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
    models, entities = GameModels(source, legend), simulation.world.entities
    for placed in settings.objects:
        row = entities.add(models.manager.load(models.in_game(placed.model)))
        entities.poses[row] = *placed.position, *Quat(*placed.rotation), *[placed.scale] * 3
        if placed.animation:
            entities.play(row, Playback(placed.animation, 0.0))
    return Loaded(simulation, models, source.game, legend_file, source.warnings, source.inputs)
