"""Gives a runtime's scripts their handles, and passes each tick's events on to the hooks that they concern."""

import math
from collections.abc import Mapping

from glowtown.api.city import Building, City, Floor, Wall
from glowtown.api.client import Client
from glowtown.api.entity import Entity
from glowtown.api.horde import Horde
from glowtown.api.player import Player
from glowtown.api.ui import Ui
from glowtown.core.vec3 import to_vec3
from glowtown.runtime.runtime import Runtime
from glowtown.world.events import (
    CITY,
    AnimationEnd,
    Attack,
    Blast,
    Collapse,
    Collision,
    Crossing,
    Crush,
    Deaths,
    GameEvent,
    WallsDestroyed,
)


class ScriptHandles:
    def __init__(self, runtime: Runtime, game: object, ui: Ui) -> None:
        self._runtime = runtime
        self._game = game
        self._ui = ui

    def game_globals(self) -> Mapping[str, object]:
        return {"game": self._game, "ui": self._ui}

    def client_globals(self) -> Mapping[str, object]:
        return {"client": Client(self._runtime), "ui": self._ui}

    def entity(self, entity_id: int) -> Entity:
        return Entity(self._runtime, entity_id)

    def player(self, row: int) -> Player:
        return Player(self._runtime, row)

    def dispatch(self, events: list[GameEvent]) -> None:
        runtime = self._runtime
        tell = runtime.spawner.tell
        for event in events:
            match event:
                case Collision(a, b, speed, point, (x, y, z)):
                    for object_id, other, normal in ((a, b, (x, y, z)), (b, a, (0 - x, 0 - y, 0 - z))):
                        if self._is_there(other):
                            contact = to_vec3(point), to_vec3(normal)
                            tell(object_id, "on_collision", self._handle_of(other), speed, *contact)
                case Crossing(trigger, visitor, entered):
                    for object_id, other in ((trigger, visitor), (visitor, trigger)):
                        if self._is_there(other) or not entered:
                            tell(
                                object_id, "on_trigger_enter" if entered else "on_trigger_exit", self._handle_of(other)
                            )
                case Blast(position, radius, damage):
                    self._hurt_entities(event)
                    runtime.scripts.call_all("on_blast", to_vec3(position), radius, damage)
                case WallsDestroyed(walls) if runtime.scripts.any_has("on_wall_destroyed"):
                    for wall in walls:
                        runtime.scripts.call_all("on_wall_destroyed", Wall(runtime.simulation.city, wall))
                case Collapse(floor):
                    city = runtime.simulation.city
                    building = Building(city, city.floors.building.item(floor))
                    runtime.scripts.call_all("on_collapse", building, Floor(city, floor))
                case Crush():
                    self._crush(event)
                case Attack(target, damage, attackers):
                    if self._is_there(target):
                        runtime.scripts.call_all("on_attack", self._handle_of(target), damage, attackers)
                        tell(target, "on_damage", damage)
                case AnimationEnd(entity_id, name) if self._is_there(entity_id):
                    entity = self.entity(entity_id)
                    tell(entity_id, "on_animation_end", name, entity)
                    for script in runtime.game_scripts:
                        if self._is_there(entity_id):
                            script.call("on_animation_end", name, entity)
                case Deaths(horde, positions):
                    runtime.scripts.call_all("on_deaths", Horde(runtime, horde), [*map(to_vec3, positions)])

    def _handle_of(self, object_id: int) -> Entity | Player | City:
        if object_id == CITY:
            return City(self._runtime)
        return self.entity(object_id) if object_id > 0 else self.player(-1 - object_id)

    def _is_there(self, object_id: int) -> bool:
        """An earlier hook may have destroyed it."""
        return object_id <= CITY or self._runtime.entities.row_of(object_id) is not None

    def _crush(self, crush: Crush) -> None:
        runtime = self._runtime
        players = runtime.simulation.world.players
        for player, position in enumerate(players.position.tolist()):
            if players.enabled[player] and crush.covers(*position):
                runtime.scripts.call_all("on_crush", Player(runtime, player), crush.damage)
        for entity_id in list(runtime.spawner.scripts):
            row = runtime.entities.row_of(entity_id)
            if row is not None and crush.covers(*runtime.entities.poses[row, :3].tolist()):
                runtime.spawner.tell(entity_id, "on_damage", crush.damage)

    def _hurt_entities(self, blast: Blast) -> None:
        runtime = self._runtime
        for entity_id in list(runtime.spawner.scripts):
            if (row := runtime.entities.row_of(entity_id)) is not None:
                distance = math.dist(runtime.entities.poses[row, :3].tolist(), blast.position)
                if distance < blast.radius:
                    runtime.spawner.tell(entity_id, "on_damage", blast.damage * (1 - distance / blast.radius))
