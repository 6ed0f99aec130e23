"""What one player can see of the world: the part that `client` and `bot` share. It gives out only copies."""

from dataclasses import dataclass

import numpy as np

from glowtown.city.model import FloorState
from glowtown.core import checks
from glowtown.core.api import Data, Point, Vec3
from glowtown.core.arrays import Floats, vec3
from glowtown.runtime import messages
from glowtown.runtime.runtime import Runtime
from glowtown.world.crowd import DYING
from glowtown.world.world import TICK_SECONDS, player_colour


@dataclass(frozen=True)
class SeenPlayer:
    """A player, as they were when this was asked for."""

    number: int
    name: str
    colour: Vec3
    position: Vec3
    aim: Vec3
    enabled: bool


@dataclass(frozen=True)
class SeenBuilding:
    """The middle of a building's lot, and its size along x and z, in metres."""

    position: Vec3
    width: float
    depth: float
    standing: bool


class Sight:
    _runtime: Runtime

    @property
    def player(self) -> SeenPlayer:
        """The one at this screen."""
        return self._seen(self._runtime.simulation.world.viewer)

    @property
    def players(self) -> list[SeenPlayer]:
        """All who are connected, by number."""
        return [*map(self._seen, self._runtime.players.present())]

    @property
    def time(self) -> float:
        """The game's, in seconds."""
        return self._runtime.simulation.world.tick * TICK_SECONDS

    @property
    def level(self) -> str:
        """The name of the level in play."""
        return self._runtime.level_name

    def shared(self, key: str, default: Data = None) -> Data:
        """What the game has shared with this player, or else with everyone."""
        players = self._runtime.players
        return messages.shared(
            key, default, players.seats[self._runtime.simulation.world.viewer].values, players.values
        )

    def find(self, name: str) -> Vec3 | None:
        """Where the entity of this name is."""
        entities = self._runtime.entities
        rows = entities.names.rows.get(checks.text(name, "name"), ())
        return next((vec3(entities.poses[row, :3]) for row in rows), None)

    def tagged(self, tag: str) -> list[Vec3]:
        """Where the entities with this tag are."""
        entities = self._runtime.entities
        return [vec3(entities.poses[row, :3]) for row in entities.tags.rows.get(checks.text(tag, "tag"), ())]

    def agents_near(self, position: Point, radius: float, most: int = 200) -> list[Vec3]:
        """Where living agents are. Of more than `most`, an even sample. A server tells of those within 160 m."""
        centre, radius = checks.point(position, "position")[::2], checks.amount(radius, "radius")
        places = self._agent_places()
        places = places[np.hypot(*(places - centre).T) <= radius]
        stride = max(-(-len(places) // checks.whole(most, "most", least=1)), 1)
        return [(x, 0.0, z) for x, z in places[::stride].tolist()]

    def buildings_near(self, position: Point, radius: float) -> list[SeenBuilding]:
        """Those whose lots come within `radius`, for a map."""
        centre, radius = checks.point(position, "position")[::2], checks.amount(radius, "radius")
        city = self._runtime.simulation.city
        lots, metres = city.buildings, city.level.cell_metres
        sizes = np.column_stack([lots.width, lots.height]) * float(metres)
        middles = np.column_stack([lots.x, lots.y]) * float(metres) + sizes / 2
        near = np.flatnonzero(np.hypot(*np.maximum(np.abs(middles - centre) - sizes / 2, 0).T) <= radius)
        standing = city.floors.state[lots.first_floor[near]] == FloorState.STANDING
        rows = zip(middles[near].tolist(), sizes[near].tolist(), standing.tolist(), strict=True)
        return [SeenBuilding((x, 0.0, z), width, depth, stands) for (x, z), (width, depth), stands in rows]

    def _seen(self, row: int) -> SeenPlayer:
        players, name = self._runtime.simulation.world.players, self._runtime.players.seats[row].name
        position, aim = vec3(players.position[row]), vec3(players.aim[row])
        return SeenPlayer(row + 1, name, player_colour(row), position, aim, bool(players.enabled[row]))

    def _agent_places(self) -> Floats:
        """(n, 2): x and z of the living."""
        simulation = self._runtime.simulation
        if self._runtime.driver.is_remote:
            crowds = [crowd.position[crowd.state != DYING] for crowd in simulation.crowd_views(1.0)]
            return np.concatenate([np.zeros((0, 2)), *crowds])
        agents = simulation.horde.agents
        return agents.position.compress(agents.state != DYING, axis=1).T.astype(np.float64)
