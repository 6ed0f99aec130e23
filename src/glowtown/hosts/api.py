"""The public ways to see a game: in a window, or as a picture."""

import os
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

from glowtown.core import checks
from glowtown.core.errors import GlowtownWarning, suggest
from glowtown.hosts.game import LAUNCHER, Game, RunOptions, internals
from glowtown.hosts.pictures import ShotOptions, plan_picture, save_picture, usual_view
from glowtown.hosts.session import PlayOptions
from glowtown.render.camera.view import View
from glowtown.render.quality import QUALITIES


def run(
    game: Game, *, size: tuple[int, int] = (1280, 720), quality: str | None = None, fixed_camera: bool = False
) -> None:
    """Play in a window until it is closed. In a browser, start playing in the page, and return at once.

    `quality` is low, medium or high; by default it suits the machine.
    """
    loaded = internals(game)
    options = RunOptions(_size(size), None if quality is None else _quality(quality), fixed_camera)
    if launcher := LAUNCHER.get():
        launcher.run(game, options)
    elif sys.platform == "emscripten":
        from glowtown.hosts.web import play_in_page

        play_in_page(game, options)
    else:
        from glowtown.hosts.desktop import play_in_window

        is_fixed = fixed_camera or loaded.settings.fixed_camera
        play_in_window(loaded, options.size, PlayOptions(options.quality, is_fixed))


def screenshot(
    game: Game,
    path: str | os.PathLike[str],
    *,
    camera: Iterable[float] | None = None,
    size: tuple[int, int] = (1280, 720),
    quality: str = "high",
) -> Path:
    """Save a picture, with no window, and return where it went: beside the game's own map, never over it.

    `camera` is six numbers: the eye, then the target. By default it is the game's own, or else the whole map.
    """
    loaded = internals(game)
    if sys.platform == "emscripten":
        warnings.warn("A page can't save a picture, so screenshot does nothing.", GlowtownWarning, stacklevel=2)
        return Path(path)
    options = ShotOptions(_size(size), _quality(quality))
    view = usual_view(loaded.simulation, options.size) if camera is None else view_from(camera)
    destination, notes = plan_picture(Path(path), loaded.source.inputs)
    for message in notes:
        warnings.warn(message, GlowtownWarning, stacklevel=2)
    save_picture(loaded, view, options, destination)
    return destination


def view_from(camera: Iterable[float]) -> View:
    numbers = list(camera)
    if len(numbers) != 6:
        raise ValueError(f"camera must be six numbers, the eye and then the target, not {numbers!r}.")
    eye = checks.point(numbers[:3], "The camera's eye")
    target = checks.point(numbers[3:], "The camera's target")
    if eye == target:
        raise ValueError("The camera's eye and target must be different points.")
    return View(eye, target)


def _size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = size
    return checks.whole(width, "The width", least=1), checks.whole(height, "The height", least=1)


def _quality(name: str) -> str:
    if name not in QUALITIES:
        raise ValueError(f"{name!r} is not a quality. {suggest(str(name), QUALITIES)}")
    return name
