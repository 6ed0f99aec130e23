"""Glowtown: paint a map, get a destructible 3D city.

The names in `__all__` are public. All other submodules are internal.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glowtown import modules
    from glowtown.ai.distances import distance_field
    from glowtown.core.errors import GlowtownError, GlowtownWarning
    from glowtown.core.quat import Quat
    from glowtown.core.vec3 import Vec3
    from glowtown.hosts.api import run, screenshot
    from glowtown.hosts.game import Game
    from glowtown.hosts.server import Server
    from glowtown.scripting import wait

__all__ = [
    "Game",
    "GlowtownError",
    "GlowtownWarning",
    "Quat",
    "Server",
    "Vec3",
    "distance_field",
    "modules",
    "run",
    "screenshot",
    "wait",
]

# Loaded on first use, so that the command line starts without NumPy.
_HOMES = {
    "Game": "hosts.game",
    "GlowtownError": "core.errors",
    "GlowtownWarning": "core.errors",
    "Quat": "core.quat",
    "Server": "hosts.server",
    "Vec3": "core.vec3",
    "distance_field": "ai.distances",
    "run": "hosts.api",
    "screenshot": "hosts.api",
    "wait": "scripting",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "modules":
            return importlib.import_module("glowtown.modules")
        if name not in _HOMES:
            raise AttributeError(f"module 'glowtown' has no attribute {name!r}")
        return getattr(importlib.import_module(f"glowtown.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
