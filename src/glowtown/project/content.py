"""What makes two copies of a game the same game, whether each is a folder, a pack or a published site."""

import contextlib
import hashlib
import json
import posixpath
import re
from dataclasses import asdict

from glowtown.city.generate import GENERATOR_VERSION
from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.level.level import Level, pin_values
from glowtown.level.objects import object_values
from glowtown.level.project import CLIENT_SCRIPTS, SCRIPT_SUFFIXES, read_level_settings
from glowtown.project.script_files import lua_files, module_files, strings_in
from glowtown.project.sources import LEVEL_PATHS, Source

PUBLISHED_HASH = ".level/content.txt"
"""A site's maps and models are converted, so it carries the hash of what they were made from."""
_COULD_BE_A_NAME = re.compile(r"\w.{0,200}|.{1,200}\.\w+")
_TEXT_SUFFIXES = (*SCRIPT_SUFFIXES, ".json")
_MEANINGS = ("{}", "prefabs/{}.json", *LEVEL_PATHS[1:])


def content_hash(source: Source, level: Level) -> str:
    """Of the first `level`, the scripts, and every file that those name.

    Stray files don't count, so notes or a screenshot beside the game keep nobody out. Nor does the seed.
    """
    if source.is_project and (published := source.files.read_optional(PUBLISHED_HASH)):
        return published.decode(errors="replace")
    objects = json.dumps([*map(object_values, source.level.objects)], sort_keys=True, ensure_ascii=False)
    kinds = [asdict(kind) for kind in level.legend.building_types]
    plan = json.dumps([level.paint.shape, kinds, float(level.cell_metres), float(level.floor_metres)], sort_keys=True)
    imports = {path: asdict(settings) for path, settings in source.game.models.items()}
    edits = json.dumps([imports, [*map(pin_values, level.pins)]], sort_keys=True)
    digest = hashlib.sha256((plan + objects + edits).encode(errors="replace") + level.paint.tobytes())
    scripts = [source.main_path() or "", *(CLIENT_SCRIPTS if source.is_project else ())]
    with source.guessing():
        paths = sorted(named_from(source, scripts + meant_by(objects, "")))
        contents = [(path, source.files.read(path)) for path in paths]
    for path, data in contents:
        if path.lower().endswith(_TEXT_SUFFIXES):
            data = decode_text(data).encode(errors="replace")
        elif b"\0" not in data:
            data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:12]


def named_from(source: Source, first: list[str], deep: bool = True) -> list[str]:
    """Those of `first` that exist, and whichever files their strings may mean. If `deep`, so on from those."""
    found: dict[str, None] = {}
    tried = dict.fromkeys(first)
    in_full = set(first)
    for path in (queue := [path for path in tried if path]):
        with contextlib.suppress(GlowtownError):
            data = source.files.read_optional(path)
            # A word such as "config" means config.json only if that is a level.
            is_guess = path.lower().endswith(".json") and "/" not in path and path not in in_full
            if data is None or (is_guess and not is_level(data)):
                continue
            found[path] = None
            if path.lower().endswith(_TEXT_SUFFIXES) and (deep or path in first):
                text = decode_text(data)
                in_full.update(strings_in(text, path))
                meant = meant_by(text, path)
                queue += [each for each in meant if each not in tried]
                tried |= dict.fromkeys(meant)
    return list(found)


def is_level(data: bytes) -> bool:
    """Other programs keep JSON beside game.toml too, and a level may have keys that aren't known."""
    try:
        level = read_level_settings(data, "", GENERATOR_VERSION)[0]
    except GlowtownError:
        return False
    return not level.unknown or bool(re.search(r'"(map|objects|generator)"\s*:', decode_text(data), re.IGNORECASE))


def meant_by(text: str, path: str) -> list[str]:
    """`path` is the file that it is from, beside which its modules may lie."""
    names = [name for name in strings_in(text, path) if _COULD_BE_A_NAME.fullmatch(name)]
    if path.lower().endswith(".py"):
        modules = module_files(text, path)
    else:
        folders = dict.fromkeys(("", "scripts", posixpath.dirname(path)))
        modules = [file for name in names for folder in folders for file in lua_files(name, folder)]
    return list(dict.fromkeys([each.format(name) for name in names for each in _MEANINGS] + modules))
