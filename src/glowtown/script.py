"""What a Python script is given, with its types: `from glowtown.script import game, ui, self, wait`.

The values are only declared here. A game gives each of its scripts a copy of this module that holds them.
"""

from typing import TYPE_CHECKING

from glowtown.api.city import Building, City, Floor, Room, Wall
from glowtown.api.client import Client
from glowtown.api.entity import Entity
from glowtown.api.game import Hit, Timer
from glowtown.api.group import Group
from glowtown.api.horde import Agent, Horde
from glowtown.api.model import Model
from glowtown.api.physics import Joint
from glowtown.api.player import Player
from glowtown.api.ponds import Pond
from glowtown.api.tween import Tween
from glowtown.api.ui import Ui
from glowtown.drivers.bots.api import Bot
from glowtown.hosts.game import Game
from glowtown.scripting import wait

__all__ = [
    "Agent",
    "Building",
    "City",
    "Entity",
    "Floor",
    "Group",
    "Hit",
    "Horde",
    "Joint",
    "Model",
    "Player",
    "Pond",
    "Room",
    "Timer",
    "Tween",
    "Wall",
    "bot",
    "client",
    "game",
    "self",
    "ui",
    "wait",
]

game: Game
ui: Ui
self: Entity
client: Client
bot: Bot

_GIVEN_TO = {
    "game": "game scripts, entity scripts and their modules",
    "ui": "game scripts, entity scripts, client scripts and their modules",
    "self": "an entity's script, and not to its modules",
    "client": "the client script and its modules",
    "bot": "bots and their modules",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _GIVEN_TO:
            raise AttributeError(f"module 'glowtown.script' has no attribute {name!r}")
        raise ImportError(
            f"`from glowtown.script import {name}` works only while a game runs the file: "
            f"`{name}` is given to {_GIVEN_TO[name]}. In a program or a test, make a glowtown.Game instead."
        )
