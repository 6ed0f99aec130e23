"""Passes what has happened in a tick on to the scripts that it concerns."""

import math
from typing import TYPE_CHECKING

from glowtown.api.city import Building, City, Floor, Wall
from glowtown.api.entity import Entity
from glowtown.api.horde import Horde
from glowtown.api.player import Player
from glowtown.world.events import (
    CITY,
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

if TYPE_CHECKING:
    from glowtown.runtime.runtime import Runtime


def tell_scripts(runtime: "Runtime", events: list[GameEvent]) -> None:
    tell = runtime.cast.tell
    for event in events:
        match event:
            case Collision(a, b, speed):
                for party, other in ((a, b), (b, a)):
                    if _is_there(runtime, other):
                        tell(party, "on_collision", handle_of(runtime, other), speed)
            case Crossing(trigger, visitor, entered):
                for party, other in ((trigger, visitor), (visitor, trigger)):
                    if _is_there(runtime, other) or not entered:
                        tell(party, "on_trigger_enter" if entered else "on_trigger_exit", handle_of(runtime, other))
            case Blast(position, radius, damage):
                _hurt_entities(runtime, event)
                runtime.scripts.call_all("on_blast", position, radius, damage)
            case WallsDestroyed(walls) if runtime.scripts.any_has("on_wall_destroyed"):
                for wall in walls:
                    runtime.scripts.call_all("on_wall_destroyed", Wall(runtime.simulation.city, wall))
            case Collapse(floor):
                city = runtime.simulation.city
                building = Building(city, city.floors.building.item(floor))
                runtime.scripts.call_all("on_collapse", building, Floor(city, floor))
            case Crush():
                _crush(runtime, event)
            case Attack(target, damage, attackers):
                if _is_there(runtime, target):
                    runtime.scripts.call_all("on_attack", handle_of(runtime, target), damage, attackers)
                    tell(target, "on_damage", damage)
            case Deaths(horde, positions):
                runtime.scripts.call_all("on_deaths", Horde(runtime, horde), list(positions))


def handle_of(runtime: "Runtime", party: int) -> Entity | Player | City:
    if party == CITY:
        return City(runtime.simulation.city)
    return Entity(runtime, party) if party > 0 else Player(runtime, -1 - party)


def _is_there(runtime: "Runtime", party: int) -> bool:
    """An earlier hook may have destroyed it."""
    return party <= CITY or runtime.entities.row_of(party) is not None


def _crush(runtime: "Runtime", crush: Crush) -> None:
    players = runtime.simulation.world.players
    for player, position in enumerate(players.position.tolist()):
        if players.enabled[player] and crush.covers(*position):
            runtime.scripts.call_all("on_crush", Player(runtime, player), crush.damage)
    for entity_id in list(runtime.cast.scripts):
        row = runtime.entities.row_of(entity_id)
        if row is not None and crush.covers(*runtime.entities.poses[row, :3].tolist()):
            runtime.cast.tell(entity_id, "on_damage", crush.damage)


def _hurt_entities(runtime: "Runtime", blast: Blast) -> None:
    for entity_id in list(runtime.cast.scripts):
        if (row := runtime.entities.row_of(entity_id)) is not None:
            distance = math.dist(runtime.entities.poses[row, :3].tolist(), blast.position)
            if distance < blast.radius:
                runtime.cast.tell(entity_id, "on_damage", blast.damage * (1 - distance / blast.radius))
