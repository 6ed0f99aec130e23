"""A sandboxed Lua 5.4, the same on the desktop and in the browser.

A back end only carries scalars to and from one Lua function. The sandbox, the proxies and reloading are in the
.lua files here, which both back ends run. `main.lua` lists what Python may ask of them.
"""

import sys
from pathlib import Path

from glowtown.lua.machine import Host, Limits, Machine, Scalar
from glowtown.lua.text import quote

__all__ = ["Host", "Limits", "Machine", "Scalar", "open_machine"]

# In a round of hooks, `turn` is the number of the script whose turn it is.
_BOOT = """
local sources, loaded = {%s}, {}
local python = ...
limits, turn = {memory = %d, steps = %d}, false
function host(...) return python(turn, ...) end
function need(name)
  loaded[name] = loaded[name] or assert(load(sources[name], "=glowtown/" .. name, "t"))()
  return loaded[name]
end
return need("main")
"""


def open_machine(host: Host, limits: Limits) -> Machine:
    """Chooses the back end, and starts the shared Lua program on it."""
    files = sorted(Path(__file__).parent.glob("*.lua"))
    sources = ",".join(f"{file.stem}={quote(file.read_text('utf-8'))}" for file in files)
    program = _BOOT % (sources, limits.memory_bytes, limits.steps)
    # Scripts are stopped at the limit itself. The allocator only refuses what leaps past it between two checks.
    ceiling = limits.memory_bytes * 3 // 2
    if sys.platform == "emscripten":
        from glowtown.lua.web_machine import WebMachine

        return WebMachine(program, host, ceiling)
    from glowtown.lua.desktop_machine import DesktopMachine

    return DesktopMachine(program, host, ceiling)
