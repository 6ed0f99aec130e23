"""Which of a project's files go out with it."""

import posixpath
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from glowtown.core.errors import GlowtownError
from glowtown.core.files import is_one_of
from glowtown.game.content import named_from
from glowtown.game.runtime import Runtime
from glowtown.game.sources import Source
from glowtown.level.project import CLIENT_SCRIPTS, GAME_FILE, SCRIPT_SUFFIXES, USUAL_SCRIPTS

SITE_MARKER = ".glowtown-site.json"
PLAYTEST_MARKER = ".glowtown-playtest"
TOOL_MARKERS = (SITE_MARKER, PLAYTEST_MARKER, "pyvenv.cfg")
"""A folder that holds one of these is a tool's, and no part of the game."""
PACK_COMMENT = b"Packed by Glowtown"
CLUTTER = {"__pycache__", "node_modules", "thumbs.db", "desktop.ini"}


def level_files(source: Source) -> list[str]:
    """Those that the first scene is built from."""
    named = (GAME_FILE, source.game.level, source.level.map, source.level.legend)
    return [posixpath.normpath(name.replace("\\", "/")) for name in named if name]


def other_files(source: Source, output: Path) -> list[str]:
    """The rest, less hidden files, virtual environments, and whatever packs, sites and play tests were left there."""
    if not source.is_project:
        return named_from(source, [source.game.script] if source.game.script else [])
    listed = source.files.files()
    if listed is None:
        source.warn(
            f"{source.files.name}: a folder on a web server can't be listed, so only its level, its scripts and the "
            "files that they name were copied. To include everything, use a zip of the project."
        )
        named = named_from(source, [source.game.level, source.game.script, *USUAL_SCRIPTS, *CLIENT_SCRIPTS])
        return [path for path in named if path not in level_files(source)]
    paths = [PurePosixPath(name) for name in listed]
    made_by_tools = {path.parent for path in paths if path.name in TOOL_MARKERS} - {PurePosixPath()}
    taken = {name.lower() for name in level_files(source)}
    return [
        str(path)
        for path in paths
        if str(path).lower() not in taken
        and made_by_tools.isdisjoint(path.parents)
        and not any(part.startswith(".") or part.lower() in CLUTTER for part in path.parts)
        and not _is_a_pack(source, path, output)
    ]


def check_scripts(game: Runtime, paths: Iterable[str]) -> None:
    """Without running them. The game's own must compile, and any other gets a warning if it doesn't."""
    main = game.game_script_path()
    for path in [path for path in paths if path.lower().endswith(SCRIPT_SUFFIXES)]:
        game.scripts.compile(path)
        for failure in game.take_failures():
            if path == main:
                raise GlowtownError(str(failure))
            game.warn(str(failure))


def _is_a_pack(source: Source, path: PurePosixPath, output: Path) -> bool:
    if path.suffix.lower() != ".zip":
        return False
    local = source.files.local_path(str(path))
    return bool(local and is_one_of(output, [local])) or source.files.read(str(path)).endswith(PACK_COMMENT)
