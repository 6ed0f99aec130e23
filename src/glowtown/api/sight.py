"""What one player can see of the world: the part that `client` and `bot` share. It gives out only copies."""

from dataclasses import dataclass

import numpy as np

from glowtown.city.model import FloorState
from glowtown.core import checks
from glowtown.core.api import Data, Point, Vec3, to_vec3
from glowtown.core.arrays import Floats
from glowtown.runtime import messages
from glowtown.runtime.runtime import Runtime
from glowtown.world.crowd import DYING
from glowtown.world.world import TICK_SECONDS, player_colour


@dataclass(frozen=True)
class SeenPlayer:
    """A copy of a player's state, as a client script or a bot saw it when it asked."""

    number: int
    """The player's number, from 1."""
    name: str
    """The name that the player gave, which no other player has."""
    colour: Vec3
    """The colour of the player's figure: red, green and blue from 0 to 1."""
    position: Vec3
    """The position of the player's feet, in metres."""
    aim: Vec3
    """The direction that the player faces, of unit length."""
    enabled: bool
    """Whether the player is in the world at all."""


@dataclass(frozen=True)
class SeenBuilding:
    """A copy of a building's outline, as a client script or a bot saw it when it asked."""

    position: Vec3
    """The middle of the building's lot, on the ground, in metres."""
    width: float
    """The size of the building's lot along X, in metres."""
    depth: float
    """The size of the building's lot along Z, in metres."""
    standing: bool
    """Whether the building's ground floor still stands."""


class Sight:
    _runtime: Runtime

    @property
    def player(self) -> SeenPlayer:
        """A copy of the state of the player that this script runs for."""
        return self._seen(self._runtime.simulation.world.viewer)

    @property
    def players(self) -> list[SeenPlayer]:
        """A copy of the state of each player who is connected, in order of number."""
        return [*map(self._seen, self._runtime.players.present())]

    @property
    def time(self) -> float:
        """How long the game has been played, in seconds."""
        return self._runtime.simulation.world.tick * TICK_SECONDS

    @property
    def level(self) -> str:
        """The name of the level in play."""
        return self._runtime.level_name

    def shared(self, key: str, default: Data = None) -> Data:
        """The value that the game has shared under `key` with this player, or else with everyone, or else `default`."""
        players = self._runtime.players
        return messages.shared(
            key, default, players.seats[self._runtime.simulation.world.viewer].values, players.values
        )

    def find(self, name: str) -> Vec3 | None:
        """The position of the first entity with this name, in metres, or nothing if no entity has it."""
        entities = self._runtime.entities
        rows = entities.names.rows.get(checks.text(name, "name"), ())
        return next((to_vec3(entities.poses[row, :3].tolist()) for row in rows), None)

    def tagged(self, tag: str) -> list[Vec3]:
        """The position of each entity that has this tag, in metres."""
        entities = self._runtime.entities
        rows = entities.tags.rows.get(checks.text(tag, "tag"), ())
        return [to_vec3(entities.poses[row, :3].tolist()) for row in rows]

    def agents_near(self, position: Point, radius: float, most: int = 200) -> list[Vec3]:
        """Where agents stand within `radius` metres, sampled down to `most`. A server sends only those within 160 m."""
        centre = checks.point(position, "position")[::2]
        radius = checks.amount(radius, "radius")
        places = self._agent_places()
        places = places[np.hypot(*(places[:, ::2] - centre).T) <= radius]
        stride = max(-(-len(places) // checks.whole(most, "most", least=1)), 1)
        return [*map(to_vec3, places[::stride].tolist())]

    def buildings_near(self, position: Point, radius: float) -> list[SeenBuilding]:
        """The buildings whose lots come within `radius` metres of a position, as for drawing a map."""
        centre = checks.point(position, "position")[::2]
        radius = checks.amount(radius, "radius")
        city = self._runtime.simulation.city
        lots = city.buildings
        metres = city.level.cell_metres
        sizes = np.column_stack([lots.width, lots.height]) * float(metres)
        middles = np.column_stack([lots.x, lots.y]) * float(metres) + sizes / 2
        near = np.flatnonzero(np.hypot(*np.maximum(np.abs(middles - centre) - sizes / 2, 0).T) <= radius)
        near = near[city.floors.state[lots.first_floor[near]] != FloorState.REMOVED]
        standing = city.floors.state[lots.first_floor[near]] == FloorState.STANDING
        rows = zip(middles[near].tolist(), sizes[near].tolist(), standing.tolist(), strict=True)
        return [SeenBuilding(Vec3(x, 0, z), width, depth, stands) for (x, z), (width, depth), stands in rows]

    def _seen(self, row: int) -> SeenPlayer:
        players = self._runtime.simulation.world.players
        name = self._runtime.players.seats[row].name
        position, aim = to_vec3(players.position[row].tolist()), to_vec3(players.aim[row].tolist())
        return SeenPlayer(row + 1, name, to_vec3(player_colour(row)), position, aim, bool(players.enabled[row]))

    def _agent_places(self) -> Floats:
        """(n, 3): the feet of the living."""
        simulation = self._runtime.simulation
        if self._runtime.driver.is_remote:
            crowds = [
                np.insert(each.position, 1, each.height, axis=1)[each.state != DYING]
                for each in simulation.crowd_views(1.0)
            ]
            return np.concatenate([np.zeros((0, 3)), *crowds])
        return simulation.horde.places(simulation.horde.living())
