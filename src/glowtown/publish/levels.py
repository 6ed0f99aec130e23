"""A game's levels for the browser: their settings, pointed at maps that need no decoding."""

import contextlib
import posixpath
import re
from dataclasses import dataclass, replace

from glowtown.archive.paths import caseless
from glowtown.assets.manager import Asset
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.level.cells_file import write_cells
from glowtown.level.project import GAME_FILE, write_game_settings, write_level_settings
from glowtown.project.identity import identified
from glowtown.project.sources import OpenedLevel, level_name
from glowtown.publish.runtime import Files
from glowtown.runtime.runtime import Runtime

_OUTSIDE_LEGEND = ".legend.toml"


@dataclass(frozen=True)
class PublishedLevels:
    files: Files
    """Their names are hidden, so they can't clash with the project's."""
    kits: list[Asset]


def publish_levels(game: Runtime, paths: list[str], scripts: str) -> PublishedLevels:
    """The first level, and all among `paths` that `load_level` could find. A page can't read a map for itself."""
    source, first = game.source, game.level_name
    levels = {first: game.opened}
    for path in sorted((path for path in paths if path.lower().endswith((".json", ".png"))), key=_json_first):
        name, folder = level_name(path), posixpath.dirname(path).lower()
        if folder not in ("", "levels") or caseless(name) in map(caseless, levels):
            continue
        is_a_map = any(caseless(path) == caseless(opened.settings.map) for opened in levels.values())
        is_quoted = re.search(rf"""["'/]{re.escape(caseless(name))}(\.\w+)?["']""", caseless(scripts))
        if is_a_map and not is_quoted:
            continue
        if folder:
            levels[name] = source.open_level(name)[1]
        elif "load_level" in scripts:
            # It may be just a picture. If it can't be read as a level, it couldn't on the desktop either.
            with source.guessing(), contextlib.suppress(GlowtownError):
                levels[name] = source.open_level(name)[1]

    settings = replace(identified(source), level=f".level/{first}.json", include=(), exclude=(), unknown={})
    files = {GAME_FILE: write_game_settings(settings)}
    for name, opened in levels.items():
        files |= _level_files(name, opened, inside=opened.legend_folder[0] is source.files)
    kits = [game.models.load_kits(opened) for opened in levels.values()]
    return PublishedLevels(files, [asset for kit in kits for pieces in kit.values() for asset in pieces.values()])


def _json_first(path: str) -> bool:
    return not path.lower().endswith(".json")


def _level_files(name: str, opened: OpenedLevel, inside: bool) -> Files:
    """A legend keeps its place, since its kits are named from there."""
    legend = (opened.settings.legend.replace("\\", "/") if inside else _OUTSIDE_LEGEND) if opened.legend_file else ""
    cells = f".level/{name}.cells" if opened.settings.map else ""
    settings = replace(opened.settings, map=cells, legend=legend, unknown={})
    return {
        f".level/{name}.json": write_level_settings(settings),
        **({cells: write_cells(opened.level.paint)} if cells else {}),
        **({posixpath.normpath(legend): decode_text(opened.legend_file).encode()} if opened.legend_file else {}),
    }
