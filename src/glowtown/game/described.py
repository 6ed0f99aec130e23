"""The API as text, made from its own annotations and docstrings."""

from glowtown.game.bindings import lua_stubs, reference
from glowtown.game.bots.api import Bot
from glowtown.game.client import Client
from glowtown.game.entities import Entity
from glowtown.game.game import Game
from glowtown.game.ui import Ui

_GLOBALS = {"game": Game, "ui": Ui, "self": Entity, "client": Client, "bot": Bot}


def stubs_text(**others: type) -> str:
    """For the Lua language server. `others` are as for the reference."""
    return lua_stubs(_GLOBALS | others)


def reference_text(**others: type) -> str:
    """`others` are the globals of higher layers, such as the editor's."""
    return reference(_GLOBALS | others)
