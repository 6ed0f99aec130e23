"""Which optional modules a site must carry. Reading a script can't prove that, so game.toml has the last word."""

import re
from collections.abc import Mapping

from glowtown.core.text import decode_text
from glowtown.level.project import SCRIPT_SUFFIXES, GameSettings

_SIGNS = {"ui": r"\bui\b|\bon_ui\b", "physics": r"\b(add_)?body\b|\bphysics\b", "sound": ""}
_COMMENT_LINE = re.compile(r"^\s*(--|#).*", re.MULTILINE)


def text_of(files: Mapping[str, bytes]) -> str:
    """Of the scripts, levels and prefabs among these files, without lines of comment."""
    texts = (decode_text(data) for name, data in files.items() if name.lower().endswith((*SCRIPT_SUFFIXES, ".json")))
    return _COMMENT_LINE.sub("", "\n".join(texts))


def modules_needed(settings: GameSettings, files: Mapping[str, bytes]) -> list[str]:
    text = text_of(files)
    wanted = [name for name, sign in _SIGNS.items() if settings.modules.get(name, bool(re.search(sign, text)))]
    return ["lua"] * any(name.lower().endswith(".lua") for name in files) + wanted
