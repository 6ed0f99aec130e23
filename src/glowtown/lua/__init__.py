"""A sandboxed Lua 5.4, the same on the desktop and in the browser.

A back end only carries scalars to and from one Lua function. The sandbox, the proxies and reloading are in the
.lua files here, which both back ends run. `main.lua` lists what Python may ask of them.
"""

from glowtown.lua.machine import Host, Limits, Machine, Scalar
from glowtown.lua.opening import open_machine

__all__ = ["Host", "Limits", "Machine", "Scalar", "open_machine"]
