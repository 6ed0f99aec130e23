"""Which of a project's files go out with it."""

import posixpath
from pathlib import Path, PurePosixPath

from glowtown.core.files import is_one_of
from glowtown.game.sources import Source
from glowtown.level.project import GAME_FILE

SITE_MARKER = ".glowtown-site.json"
PACK_COMMENT = b"Packed by Glowtown"
_CLUTTER = {"__pycache__", "node_modules", "thumbs.db", "desktop.ini"}


def level_files(source: Source) -> list[str]:
    """Those that the first scene is built from."""
    named = (GAME_FILE, source.game.level, source.level.map, source.level.legend)
    return [posixpath.normpath(name.replace("\\", "/")) for name in named if name]


def other_files(source: Source, output: Path) -> list[str]:
    """The rest, less hidden files, virtual environments, and whatever earlier packs and sites were left there."""
    if not source.is_project:
        return []
    listed = source.files.files()
    if listed is None:
        source.warnings.append(
            f"{source.files.name}: a folder on a web server can't be listed, so only its level was copied. "
            "To include scripts and assets, use a zip of the project."
        )
        return []
    paths = [PurePosixPath(name) for name in listed]
    made_by_tools = {path.parent for path in paths if path.name in (SITE_MARKER, "pyvenv.cfg")} - {PurePosixPath()}
    taken = {name.lower() for name in level_files(source)}
    return [
        str(path)
        for path in paths
        if str(path).lower() not in taken
        and made_by_tools.isdisjoint(path.parents)
        and not any(part.startswith(".") or part.lower() in _CLUTTER for part in path.parts)
        and not _is_a_pack(source, path, output)
    ]


def _is_a_pack(source: Source, path: PurePosixPath, output: Path) -> bool:
    if path.suffix.lower() != ".zip":
        return False
    local = source.files.local_path(str(path))
    return bool(local and is_one_of(output, [local])) or source.files.read(str(path)).endswith(PACK_COMMENT)
