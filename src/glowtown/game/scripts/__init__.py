"""Runs a game's Lua and Python scripts: their hooks, waiting, failures and reloading."""

from glowtown.game.bindings.hooks import HOOKS
from glowtown.game.scripts.failure import ScriptFailure
from glowtown.game.scripts.manager import Scripts
from glowtown.game.scripts.python_script import wait
from glowtown.game.scripts.script import Script

__all__ = ["HOOKS", "Script", "ScriptFailure", "Scripts", "wait"]
