"""What is made from the API's annotated classes: its Lua bindings, editor stubs and reference."""

from glowtown.game.bindings.hooks import HOOKS, Hook
from glowtown.game.bindings.reference import reference
from glowtown.game.bindings.stubs import lua_stubs

__all__ = ["HOOKS", "Hook", "lua_stubs", "reference"]
