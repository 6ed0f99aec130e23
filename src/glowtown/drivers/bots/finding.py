"""Which file a bot's name means."""

import posixpath
import re
from pathlib import Path

from glowtown import archive
from glowtown.archive.overlay import FolderOverlay
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.text import decode_text
from glowtown.project.script_files import BOT_FOLDER, lua_files
from glowtown.project.sources import Source

BUILT_IN = ("still", "careless", "careful", "wrecker", "explorer")
USUAL = "careful"
_BUILT_IN_FOLDER = Path(__file__).parent.parent.parent / "data" / "bots"
_REQUIRED = re.compile(r"""\brequire\s*\(?\s*["'](?:bots[./])?([^"'\n]+?)(?:\.lua)?["']""")


def is_file(name: str) -> bool:
    return name.lower().endswith(".lua")


def find_bot(source: Source, name: str) -> tuple[archive.Mount, str]:
    """The game's files with the bot's among them, and its path there."""
    if name.startswith(("bots/", f"{BOT_FOLDER}/")) and source.files.read_optional(name) is not None:
        return source.files, name
    if not is_file(name):
        if source.is_project and source.files.read_optional(path := f"bots/{name}.lua") is not None:
            return source.files, path
        if name not in BUILT_IN:
            known = [*dict.fromkeys([*own_bots(source), *BUILT_IN])]
            raise GlowtownError(f'There is no bot "{name}". {suggest(name, known)} A file\'s name must end in .lua.')
        name = str(_BUILT_IN_FOLDER / f"{name}.lua")
    found = source.locate(name)
    found.mount.read(found.file or "")  # to say at once if it is missing
    return archive.Overlay([source.files, FolderOverlay(found.mount, BOT_FOLDER)]), f"{BOT_FOLDER}/{found.file}"


def required_by(files: archive.Mount, path: str) -> list[str]:
    """A bot, and the modules beside it that it needs."""
    for each in (found := [path]):
        names = _REQUIRED.findall(decode_text(files.read(each)))
        paths = dict.fromkeys(file for name in names for file in lua_files(name, posixpath.dirname(each)))
        found += [module for module in paths if module not in found and files.read_optional(module) is not None]
    return found


def own_bots(source: Source) -> list[str]:
    """Those in a project's bots/, without the modules that they require."""
    listed = (source.files.files() or []) if source.is_project else []
    paths = [path for path in listed if posixpath.dirname(path).lower() == "bots" and is_file(path)]
    modules = {name for path in paths for name in _REQUIRED.findall(decode_text(source.files.read(path)))}
    names = (posixpath.splitext(posixpath.basename(path))[0] for path in paths)
    order = {name: place for place, name in enumerate(BUILT_IN)}
    own = (name for name in names if name in BUILT_IN or name not in modules)
    return sorted(own, key=lambda name: (order.get(name, len(order)), name))
