"""Makes a client's city and world match the frames of one level. Every value is checked on its way in."""

from collections.abc import Callable
from typing import Any

from glowtown.city.model import CityModel
from glowtown.core.limits import MOST_PLAYERS, MOST_PONDS
from glowtown.net import notes, wire
from glowtown.net.city_sync import CityMirror
from glowtown.net.crowd_sync import CrowdMirror
from glowtown.net.entity_sync import EntityMirror
from glowtown.net.player_sync import PLAYER_COLUMNS, players_from
from glowtown.net.replicator import MOST_EFFECTS
from glowtown.net.tables import TableReader
from glowtown.world.entities import MOST_ENTITIES
from glowtown.world.ponds import Basin
from glowtown.world.scorches import MOST_SCORCHES, checked_scorches
from glowtown.world.weather import Weather
from glowtown.world.world import Players, World

_MOST_LOOKS = MOST_ENTITIES + 1
_MOST_FALLS = 10_000
_SHOT_SHOWN_TICKS = 45


class WorldMirror:
    def __init__(self, city: CityModel, world: World, model_named: Callable[[str, object], object]) -> None:
        self.crowd = CrowdMirror()
        self._city = city
        self._world = world
        self._damage = CityMirror(city)
        self._entities = EntityMirror(world.entities, model_named)
        self._players = TableReader(PLAYER_COLUMNS, MOST_PLAYERS)
        self._looks: dict[str, Any] = {}
        self._scorches: dict[str, Any] = {}
        world.scorches = ()  # it may still have those of an earlier visit

    def players(self) -> Players:
        """As the server last had them."""
        return players_from(self._players.rows)

    def read(self, frame: wire.Frame) -> None:
        world = self._world
        players, walls, floors, entities, agents = frame.tables
        self._players.read(players)
        self._damage.read(walls, floors, frame.notes)
        notes.merge(self._looks, frame.notes.get("looks", {}), _MOST_LOOKS)
        self._entities.read(entities, self._looks)
        self.crowd.read(agents)
        self._read_notes(frame.notes.get("world", {}))
        if "scorches" in frame.notes:
            notes.merge(self._scorches, frame.notes["scorches"], MOST_SCORCHES)
            world.scorches = checked_scorches(self._scorches.values())
        # Effects date from the tick that has just been played.
        world.tick = max(frame.tick - 1, 0)
        world.shots = [shot for shot in world.shots if 0 <= frame.tick - shot.tick < _SHOT_SHOWN_TICKS]
        for values in frame.notes.get("shots", ())[:MOST_EFFECTS]:
            world.add_shot(notes.read_shot(*values))
        world.add_bursts(notes.read_burst(*values) for values in frame.notes.get("bursts", ())[:MOST_EFFECTS])
        world.tick = frame.tick

    def _read_notes(self, changes: dict[str, Any]) -> None:
        if "weather" in changes:
            self._world.weather = Weather.checked(*changes["weather"])
        if "camera" in changes:
            self._world.camera = notes.read_camera(*changes["camera"])
        if "ponds" in changes:
            self._world.ponds = tuple(Basin.checked(*values) for values in changes["ponds"][:MOST_PONDS])
        if "falls" in changes:
            self._world.falls = [notes.read_fall(self._city, *values) for values in changes["falls"][:_MOST_FALLS]]
        if "destroyed" in changes:
            self._city.walls_destroyed = wire.typed(changes["destroyed"], int) % 2**31
