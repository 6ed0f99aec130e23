"""Lua through lupa."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from lupa import lua54

from glowtown.lua.machine import Host, Scalar

# lupa aborts the process if Python pushes a value over the memory limit, so the limit holds only while Lua runs.
# It takes time as the square of the number of a call's arguments, so Python fetches many as a function's results.
_BRIDGE = """
local program, python_host, python_fetching, impose, lift = ...
python, package, require, io = nil
local function imposing(...) impose() return ... end
local select, pack, unpack = select, table.pack, table.unpack
local function host(...)
  if select("#", ...) <= 24 then return imposing(python_host(...)) end
  local values = pack(...)
  return imposing(python_fetching(function() return unpack(values, 1, values.n) end))
end
local entry = assert(load(program, "=glowtown/boot", "t"))(host)
return function(...)
  impose()
  local ok, problem = pcall(entry, ...)
  lift()
  if not ok then return problem end
end
"""


class DesktopMachine:
    def __init__(self, program: str, host: Host, memory_bytes: int) -> None:
        runtime = lua54.LuaRuntime(
            register_eval=False,
            register_builtins=False,
            unpack_returned_tuples=True,
            attribute_filter=_refuse,
            max_memory=0,
        )
        set_limit = runtime.set_max_memory

        def lifted(*arguments: Scalar) -> tuple[Scalar, ...]:
            set_limit(0)
            return host(*arguments)

        def fetching(fetch: Callable[[], tuple[Scalar, ...]]) -> tuple[Scalar, ...]:
            set_limit(0)
            return host(*fetch())

        limiters = partial(set_limit, memory_bytes), partial(set_limit, 0)
        self._entry = runtime.execute(_BRIDGE, program, lifted, fetching, *limiters)

    def enter(self, *arguments: Scalar) -> str | None:
        problem = self._entry(*arguments)
        if isinstance(problem, BaseException):
            raise problem
        return None if problem is None else str(problem)

    def close(self) -> None:
        self._entry = None


def _refuse(owner: object, name: object, is_setting: bool) -> NoReturn:
    raise AttributeError("Python is out of Lua's reach.")
