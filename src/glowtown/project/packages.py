"""The Python packages that a game lists, and whether this machine has them."""

import sys

from glowtown.archive import Mount
from glowtown.core.errors import GlowtownError
from glowtown.core.shell import pip_install
from glowtown.level.project import GAME_FILE, read_game_settings


def listed_packages(files: Mount) -> tuple[str, ...]:
    """A lone script or program has those of any game.toml beside it."""
    data = files.read_optional(GAME_FILE)
    return () if data is None else read_game_settings(data, files.describe(GAME_FILE))[0].python.packages


def unmet_packages(files: Mount) -> list[str]:
    """One message if any is missing or of the wrong version, or else none. A page has them all."""
    try:
        listed = () if sys.platform == "emscripten" else listed_packages(files)
    except GlowtownError:
        return []  # a project with such a file never loads, and a lone script doesn't depend on it
    if not (unmet := [text for text in listed if not _is_met(text)]):
        return []
    return [
        f"{files.describe(GAME_FILE)}: this game needs {', '.join(unmet)}, which this Python doesn't have. "
        f"Run: {pip_install(*unmet)}"
    ]


def add_install_advice(error: Exception, files: Mount) -> None:
    """For a failed import, so that the fix shows wherever the error does."""
    if isinstance(error, ModuleNotFoundError):
        error.msg = ". ".join([str(error), *unmet_packages(files)])


def _is_met(text: str) -> bool:
    from importlib.metadata import PackageNotFoundError, version

    from packaging.requirements import Requirement

    requirement = Requirement(text)
    if requirement.marker and not requirement.marker.evaluate():
        return True
    try:
        return requirement.specifier.contains(version(requirement.name), prereleases=True)
    except PackageNotFoundError:
        return False
