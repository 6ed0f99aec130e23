"""The API as text, made from its own annotations and docstrings."""

from glowtown.api.client import Client
from glowtown.api.entity import Entity
from glowtown.api.game import Game
from glowtown.api.ui import Ui
from glowtown.drivers.bots.api import Bot
from glowtown.scripting.bindings import lua_stubs

GLOBALS = {"game": Game, "ui": Ui, "self": Entity, "client": Client, "bot": Bot}


def stubs_text(**others: type) -> str:
    """For the Lua language server. `others` are the globals of higher layers, such as the editor's."""
    return lua_stubs(GLOBALS | others)
