"""One play of a level: a city, a world, and the tick that moves them."""

import hashlib
from collections.abc import Sequence

from glowtown.city.generate import generate_city
from glowtown.city.model import CityModel
from glowtown.city.rays import cast_ray
from glowtown.core.arrays import Vec3
from glowtown.level.level import Level
from glowtown.sim.phases import PHASES
from glowtown.world.actions import Actions
from glowtown.world.snapshot import Snapshot, take_snapshot
from glowtown.world.world import EYE_METRES, Players, World


class Simulation:
    def __init__(self, level: Level) -> None:
        self.city = generate_city(level)
        x, z = ((index + 0.5) * level.cell_metres for index in self.city.start)
        self.world = World(Players.at([(x, 0.0, z)], _most_open_direction(self.city, (x, EYE_METRES, z))))
        self._before = self.world.players.copy()

    def tick(self, actions: Sequence[Actions]) -> None:
        """`actions` has an entry for each player."""
        self._before = self.world.players.copy()
        for phase in PHASES:
            phase(self.world, self.city, actions)
        self.world.tick += 1

    def snapshot(self, blend: float = 1.0) -> Snapshot:
        return take_snapshot(self.world, self._before, blend)

    def state_hash(self) -> str:
        """Equal for two plays if the same city and the same things have happened in them."""
        city, digest = self.city, hashlib.sha256(str((self.world.tick, self.city.surface.shape)).encode())
        digest.update(city.surface.tobytes())
        for table in (city.buildings, city.floors, city.walls, self.world.players):
            for name, column in vars(table).items():
                if name != "revision":
                    digest.update(column.tobytes())
        digest.update(self.world.entities.poses.tobytes())
        return digest.hexdigest()[:16]


def _most_open_direction(city: CityModel, eye: Vec3) -> Vec3:
    """So that play starts with a view down a street, and toward the middle of the map."""
    height, width = (cells * city.level.cell_metres for cells in city.surface.shape)
    to_edge: dict[Vec3, float] = {
        (0.0, 0.0, -1.0): eye[2],
        (-1.0, 0.0, 0.0): eye[0],
        (0.0, 0.0, 1.0): height - eye[2],
        (1.0, 0.0, 0.0): width - eye[0],
    }
    reach = {direction: min(metres, 60.0) for direction, metres in to_edge.items()}
    return max(reach, key=lambda way: cast_ray(city, eye, way, reach[way]) or reach[way])
