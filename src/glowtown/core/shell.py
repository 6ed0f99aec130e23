"""Commands that messages ask the user to type."""

import re
import shlex
import sys
from pathlib import PurePath


def as_typed(word: str | PurePath) -> str:
    """As this system's shell takes it."""
    if sys.platform != "win32":
        return shlex.quote(str(word))
    # PowerShell takes a quoted program for plain text, so only what needs quotes gets them.
    return str(word) if re.fullmatch(r"[\w.:\\/-]+", str(word)) else f'"{word}"'


def pip_install(*words: str) -> str:
    """Into the environment that Glowtown runs from, which a bare `pip` may not be."""
    return " ".join(map(as_typed, (sys.executable, "-m", "pip", "install", *words)))
