"""Finds the level to edit, and starts a project where there is none."""

import contextlib
import re
from pathlib import Path

from glowtown import archive
from glowtown.archive.paths import tidy_path
from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.claims import temporary_folder
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.files import atomic_file, refuse_device_name
from glowtown.editor.document.pictures import blank_png
from glowtown.editor.document.records import Notice
from glowtown.level.legend import DEFAULT_LEGEND
from glowtown.level.project import GAME_FILE, LevelSettings, read_game_settings, write_level_settings
from glowtown.project.sources import Request, level_name
from glowtown.publish.new_project import FolderInUseError, create_project

NEW_MAP_CELLS = 64


def start_project(folder: Path, editor: type) -> None:
    """Make a missing or empty folder a project, and leave any other alone. `editor` is that global's class."""
    if folder.is_file() or is_project(folder):
        return
    with temporary_folder() as scratch, contextlib.suppress(FolderInUseError):
        (blank := scratch / "map.png").write_bytes(blank_png(NEW_MAP_CELLS, NEW_MAP_CELLS, DEFAULT_LEGEND))
        create_project(folder, "city", Request(str(blank)), editor)


def open_project(folder: Path, settings: archive.Settings) -> archive.Mount:
    if folder.is_file():
        raise GlowtownError(
            f"{folder}: the editor opens a project's folder. For a map, start one with: glowtown new FOLDER --map MAP"
        )
    if not is_project(folder):
        raise GlowtownError(
            f"{folder}: there is no {GAME_FILE} here, so it is not a project. To start one, name a new or empty folder."
        )
    return archive.locate(str(folder), settings).mount


def is_project(folder: Path) -> bool:
    try:
        return folder.exists() and any(path.name.lower() == GAME_FILE for path in folder.iterdir())
    except OSError as error:
        raise GlowtownError(f"{folder}: cannot be read ({error.strerror}). Check its permissions.") from None


def find_level(mount: archive.Mount, name: str | None, create_in: Path | None, notices: list[Notice]) -> str:
    """Its path. With no name, that of the level that the game starts in. `create_in` is the project's folder."""
    first = read_game_settings(mount.read(GAME_FILE), mount.describe(GAME_FILE))[0].level
    if name is None or (name := level_name(name)).lower() == level_name(first).lower():
        return tidy_path(first)
    for path in (f"levels/{name}.json", f"{name}.json"):
        if mount.read_optional(path) is not None:
            return path
    others = [path for path in mount.files() or [] if path.lower().startswith("levels/") and path.endswith(".json")]
    fix = suggest(name, map(level_name, [first, *others]))
    if create_in is None:
        raise GlowtownError(f'{mount.describe(f"levels/{name}.json")}: there is no level "{name}". {fix}')
    path = _start_level(mount, create_in, name)
    notices.append(Notice(f"Started a new level, {path}."))
    return path


def check_level_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,60}", name) or level_name(name) != name:
        raise GlowtownError(f'"{name}" can\'t be the name of a level. Use letters, digits, - and _.')
    refuse_device_name(name)


def _start_level(mount: archive.Mount, folder: Path, name: str) -> str:
    """A level that was only a picture keeps that as its map."""
    check_level_name(name)
    pictures = (path for path in (f"levels/{name}.png", f"{name}.png") if mount.read_optional(path) is not None)
    levels = next((each.name for each in sorted(folder.iterdir()) if each.name.lower() == "levels"), "levels")
    with atomic_file(folder / levels / f"{name}.json") as file:
        file.write(write_level_settings(LevelSettings(GENERATOR_VERSION, map=next(pictures, ""))))
    return f"levels/{name}.json"
