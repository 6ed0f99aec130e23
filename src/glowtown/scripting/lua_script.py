"""A Lua script and its functions, as Python sees them."""

from typing import TYPE_CHECKING, Any

from glowtown.scripting.bindings.hooks import HOOKS
from glowtown.scripting.failure import ScriptFailure
from glowtown.scripting.scheduler import Scheduler
from glowtown.scripting.script import Script

if TYPE_CHECKING:
    from glowtown.scripting.lua_scripts import LuaScripts


class LuaScript(Script):
    def __init__(self, scheduler: Scheduler, path: str, lua: "LuaScripts") -> None:
        super().__init__(scheduler, path)
        self.lua = lua

    def detach(self) -> None:
        if not self.detached:
            self.lua.tell("detach", self.number)
        super().detach()

    def start_afresh(self, failure: ScriptFailure) -> None:
        """Stops it, once its state has been dropped to free memory. If it is revived, it starts again."""
        self._missed_start = True
        self.stop(failure)

    def _call(self, hook: str, arguments: tuple[object, ...]) -> Any:
        rules, lua = HOOKS[hook], self.lua
        return lua.ask(self, "hook", hook, rules.may_wait, bool(rules.returns), *lua.encode(arguments))

    def _wake(self, sleeper: Any) -> None:
        self.lua.ask(self, "wake", sleeper)


class LuaFunction:
    """It runs like a hook, and does nothing while its script is stopped."""

    __slots__ = ("_number", "_script")

    def __init__(self, script: LuaScript, number: int) -> None:
        self._script, self._number = script, number

    def __call__(self, *arguments: object) -> Any:
        script = self._script
        if not script.is_running:
            return None
        return script.run(script.lua.ask, script, "callback", self._number, *script.lua.encode(arguments))

    def __del__(self) -> None:
        # Python may collect it at any moment, even on another thread, so Lua is told later.
        self._script.lua.unused_functions.append((self._script.number, self._number))
