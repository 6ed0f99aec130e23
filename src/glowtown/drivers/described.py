"""The API as text, made from its own annotations and docstrings."""

from glowtown.api.client import Client
from glowtown.api.entity import Entity
from glowtown.api.game import Game
from glowtown.api.ui import Ui
from glowtown.drivers.bots.api import Bot
from glowtown.scripting.bindings import lua_stubs, reference

_GLOBALS = {"game": Game, "ui": Ui, "self": Entity, "client": Client, "bot": Bot}


def stubs_text(**others: type) -> str:
    """For the Lua language server. `others` are as for the reference."""
    return lua_stubs(_GLOBALS | others)


def reference_text(**others: type) -> str:
    """`others` are the globals of higher layers, such as the editor's."""
    return reference(_GLOBALS | others)
