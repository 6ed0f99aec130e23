"""Loads a game for a Python program, which gives `Game` and `Server` the same arguments."""

import os
import warnings
from collections.abc import Iterable

from glowtown.core import checks
from glowtown.core.errors import GlowtownWarning
from glowtown.project.sources import Request
from glowtown.runtime.backends import Backends
from glowtown.runtime.runtime import Runtime, load

_Path = str | os.PathLike[str]


def checked_request(
    source: _Path | None, seed: int | None, legend: _Path | None, pixel_size: int | None, mods: Iterable[_Path]
) -> Request:
    return Request(
        None if source is None else os.fspath(source),
        [os.fspath(mod) for mod in ([mods] if isinstance(mods, str | os.PathLike) else mods)],
        None if seed is None else checks.whole(seed, "seed"),
        None if legend is None else os.fspath(legend),
        None if pixel_size is None else checks.whole(pixel_size, "pixel_size", least=1),
    )


def load_with_warnings(request: Request, backends: Backends, trust: bool) -> Runtime:
    """They point at the program's own line, two calls up."""
    runtime = load(request, backends, trust)
    for message in runtime.source.take_warnings():
        warnings.warn(message, GlowtownWarning, stacklevel=3)
    return runtime
