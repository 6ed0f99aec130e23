"""What makes two copies of a game the same game, whether each is a folder, a pack or a published site."""

import ast
import contextlib
import hashlib
import json
import posixpath
import re
from dataclasses import asdict
from typing import TYPE_CHECKING

from glowtown.core.errors import GlowtownError
from glowtown.core.text import decode_text
from glowtown.game.scripts.module_files import lua_files, python_files
from glowtown.game.sources import LEVEL_PATHS, Source
from glowtown.level.objects import object_values
from glowtown.level.pins import pin_values
from glowtown.level.project import CLIENT_SCRIPTS, SCRIPT_SUFFIXES

if TYPE_CHECKING:
    from glowtown.game.runtime import Runtime

PUBLISHED_HASH = ".level/content.txt"
"""A site's maps and models are converted, so it carries the hash of what they were made from."""
_QUOTED = re.compile(r"""["'](\w[^"'\n\\]{0,200})["']""")
_MEANINGS = ("{}", "prefabs/{}.json", *LEVEL_PATHS[1:])


def content_hash(runtime: "Runtime") -> str:
    """Of the first level, which must be the one in play, the scripts, and every file that those name.

    Stray files don't count, so notes or a screenshot beside the game keep nobody out. Nor does the seed.
    """
    source, level = runtime.source, runtime.opened.level
    if source.is_project and (published := source.files.read_optional(PUBLISHED_HASH)):
        return published.decode(errors="replace")
    objects = json.dumps([*map(object_values, source.level.objects)], sort_keys=True, ensure_ascii=False)
    kinds = [asdict(kind) for kind in level.legend.building_types]
    plan = json.dumps([level.paint.shape, kinds, float(level.cell_metres), float(level.floor_metres)], sort_keys=True)
    imports = {path: asdict(settings) for path, settings in source.game.models.items()}
    edits = json.dumps([imports, [*map(pin_values, level.pins)]], sort_keys=True)
    digest = hashlib.sha256((plan + objects + edits).encode(errors="replace") + level.paint.tobytes())
    scripts = [runtime.game_script_path() or "", *(CLIENT_SCRIPTS if source.is_project else ())]
    with source.guessing():
        contents = [*map(source.files.read, sorted(named_from(source, scripts + _meant_by(objects))))]
    for data in contents:
        if b"\0" not in data:
            data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:12]


def named_from(source: Source, first: list[str]) -> list[str]:
    """Those of `first` that exist, and whichever files their quoted text may mean, and so on."""
    found: dict[str, None] = {}
    tried = dict.fromkeys(first)
    for path in (queue := [path for path in tried if path]):
        with contextlib.suppress(GlowtownError):
            if (data := source.files.read_optional(path)) is not None:
                found[path] = None
                is_text = path.lower().endswith((*SCRIPT_SUFFIXES, ".json"))
                meant = _meant_by(decode_text(data), path) if is_text else []
                queue += [each for each in meant if each not in tried]
                tried |= dict.fromkeys(meant)
    return list(found)


def _meant_by(text: str, path: str = "") -> list[str]:
    """`path` is the file that it is from, beside which its modules may lie."""
    names = _QUOTED.findall(text)
    folders = dict.fromkeys(("", "scripts", posixpath.dirname(path)))
    if path.lower().endswith(".py"):
        stems = [posixpath.join(folder, name.replace(".", "/")) for name in _imported_by(text) for folder in folders]
        modules = [file for stem in stems for file in python_files(stem)]
    else:
        modules = [file for name in names for folder in folders for file in lua_files(name, folder)]
    return list(dict.fromkeys([each.format(name) for name in names for each in _MEANINGS] + modules))


def _imported_by(python: str) -> list[str]:
    """Every dotted name that its imports may load. A script with a mistake in it is reported when it is run."""
    try:
        nodes = list(ast.walk(ast.parse(python)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    whole = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            whole += [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names if alias.name != "*"]
            whole += [node.module] if node.module else []
    return [name.rsplit(".", cut)[0] for name in whole for cut in range(name.count(".") + 1)]
