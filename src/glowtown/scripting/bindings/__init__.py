"""What is made from the API's annotated classes: its Lua bindings, and the language server's stubs."""

from glowtown.scripting.bindings.hooks import HOOKS, Hook
from glowtown.scripting.bindings.stubs import lua_stubs

__all__ = ["HOOKS", "Hook", "lua_stubs"]
