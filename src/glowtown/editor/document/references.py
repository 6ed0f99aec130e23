"""Which of a project's files each thing names. One walk serves both to list a file's users and to change them."""

import posixpath
from collections.abc import Callable

from glowtown.city.generate import GENERATOR_VERSION
from glowtown.editor.document.catalogue import kind_of
from glowtown.editor.document.literals import visit_literals
from glowtown.editor.document.records import ordered_values
from glowtown.level.json_text import json_bytes
from glowtown.level.objects import PlacedObject
from glowtown.level.project import GAME_FILE, PREFAB_FORMAT, read_level_settings, read_prefab, write_level_settings
from glowtown.project.content import is_level
from glowtown.publish.named_files import Visit, files_of, visit_level, visit_object


def missing_files(placed: PlacedObject, exists: Callable[[str], bool]) -> list[str]:
    """Its own, and those of the children that its prefab gives it."""
    missing = [path for path in files_of(placed).values() if not exists(path)]
    return [*dict.fromkeys(missing + [path for child in placed.children for path in missing_files(child, exists)])]


def can_name_files(path: str) -> bool:
    """Apart from models, whose side files are found in another way."""
    return path.lower() == GAME_FILE or kind_of(path) in ("level", "prefab", "legend", "script")


def visit_file(holder: str, data: bytes, visit: Visit, guess: Visit) -> bytes:
    """`visit` is shown what must be a file, and `guess` any text that may be one. Raises if it can't be read.

    The very same bytes come back if nothing is changed.
    """
    kind = kind_of(holder)
    if kind == "prefab":
        prefab = read_prefab(data, holder)[0]
        changed = visit_object(prefab, visit, guess)
        return data if changed == prefab else json_bytes({"version": PREFAB_FORMAT.version} | ordered_values(changed))
    if kind == "level":
        if "/" not in holder and not is_level(data):
            return data
        level = read_level_settings(data, holder, GENERATOR_VERSION)[0]
        settings = visit_level(level, visit, guess)
        return data if settings == level else write_level_settings(settings)
    return visit_literals(data, holder, guess, posixpath.dirname(holder) if kind == "legend" else "")
