"""The `random` module as a game's Python scripts see it. As in Lua, each script has a stream from the game's seed."""

import inspect
import random
import weakref
from collections.abc import Callable
from types import ModuleType
from typing import Any

from glowtown.scripting.script import Scheduler, Script


def seeded_random(scheduler: Scheduler, seed: int) -> ModuleType:
    streams = weakref.WeakKeyDictionary[Script, random.Random]()
    outside_scripts = random.Random(seed)  # for a script's function that a program calls

    def stream() -> random.Random:
        if not scheduler.running:
            return outside_scripts
        script = scheduler.running[-1]
        if script not in streams:
            streams[script] = random.Random(f"{seed} {script.number}")
        return streams[script]

    def from_stream(name: str) -> Callable[..., Any]:
        return lambda *arguments, **options: getattr(stream(), name)(*arguments, **options)

    def reseed(a: Any = None, version: int = 2) -> None:
        if a is not None:  # which would take a seed from the system
            stream().seed(a, version)

    module = ModuleType("random")
    for name in random.__all__:
        value = getattr(random, name)
        setattr(module, name, value if inspect.isclass(value) else from_stream(name))
    vars(module)["seed"] = reseed
    return module
