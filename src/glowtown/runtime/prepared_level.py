"""A level that is built, and ready to come into play."""

from collections.abc import Callable
from typing import NamedTuple

from glowtown.core import checks
from glowtown.physics.interface import Physics
from glowtown.project.sources import OpenedLevel
from glowtown.sim.horde.hordes import HordeRegistry
from glowtown.sim.simulation import Simulation
from glowtown.world.ponds import Basin
from glowtown.world.weather import Weather


class PreparedLevel(NamedTuple):
    name: str
    opened: OpenedLevel
    simulation: Simulation


def prepare(
    name: str,
    opened: OpenedLevel,
    make_physics: Callable[[], Physics],
    horde_registry: HordeRegistry,
    warn: Callable[[str], None],
) -> PreparedLevel:
    simulation = Simulation(opened.level, make_physics, horde_registry)
    simulation.world.weather = Weather(opened.settings.time_of_day, opened.settings.fog)
    ponds = ((checks.point(pond.position, "position"), pond.radius, pond.depth) for pond in opened.settings.ponds)
    simulation.world.ponds = tuple(Basin(*pond) for pond in ponds)
    if opened.advice and not len(simulation.city.buildings):
        warn(opened.advice())
    return PreparedLevel(name, opened.without_advice(), simulation)
