"""Runs a game's Lua and Python scripts: their hooks, waiting, failures and reloading."""

from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.manager import Scripts
from glowtown.scripting.python_script import wait
from glowtown.scripting.script import Script, ScriptFailure

__all__ = ["HOOKS", "Script", "ScriptFailure", "Scripts", "wait"]
