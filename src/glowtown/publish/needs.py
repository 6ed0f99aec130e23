"""Which optional modules a site carries, and a guess at which of them its page should fetch before the first frame."""

import re
from collections.abc import Mapping

from glowtown.core.text import decode_text
from glowtown.level.project import SCRIPT_SUFFIXES, GameSettings

_SIGNS = {"ui": r"\bui\b|\bon_ui\b", "physics": r'\b(add_)?body\b|\bphysics\b|(?i:"\s*body\s*"\s*:)', "sound": ""}
_COMMENT_LINE = re.compile(r"^\s*(--(?!\[=*\[)|#).*", re.MULTILINE)


def text_of(files: Mapping[str, bytes]) -> str:
    """Of the scripts, levels and prefabs among these files, without lines of comment."""
    texts = (decode_text(data) for name, data in files.items() if name.lower().endswith((*SCRIPT_SUFFIXES, ".json")))
    return _COMMENT_LINE.sub("", "\n".join(texts))


def modules_of(settings: GameSettings, files: Mapping[str, bytes]) -> dict[str, bool]:
    """Each module that the game could use, and whether it seems to. A wrong guess costs only a wait."""
    text = text_of(files)
    lua = {"lua": True} if any(name.lower().endswith(".lua") for name in files) else {}
    wanted = [name for name in _SIGNS if settings.wants(name)]
    return lua | {name: settings.modules.get(name, bool(re.search(_SIGNS[name], text))) for name in wanted}
