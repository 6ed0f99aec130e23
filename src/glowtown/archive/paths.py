"""The rules for paths within a mount. A clean path is relative and "/"-separated, and "" is the mount's root."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection
from urllib.parse import unquote

from glowtown.core.errors import GlowtownError

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f\ud800-\udc7f\udd00-\udfff]")
_ABSOLUTE = re.compile(r"/|[a-z]:|(file|https?|ftp|data):|[a-z][a-z0-9+.-]*://", re.IGNORECASE)


def tidy_path(path: str) -> str:
    """One spelling for a path as a user wrote it, for comparing. Unlike `clean_path`, it refuses none."""
    return posixpath.normpath(path.replace("\\", "/")) if path else ""


def clean_path(path: str) -> str | None:
    """The clean form of `path`, or None if any file system or server could take it to lead out of the mount."""
    path = path.replace("\\", "/")
    if _ABSOLUTE.match(path) or CONTROL_CHARACTER.search(path):
        return None
    parts: list[str] = []
    for part in path.split("/"):
        if part == ".." and parts:
            parts.pop()
        elif _could_mean_parent(part):
            return None
        elif part not in ("", "."):
            parts.append(part)
    clean = "/".join(parts)
    return None if _ABSOLUTE.match(clean) else clean


def _could_mean_parent(part: str) -> bool:
    # Some servers decode percent signs more than once, and Windows drops trailing spaces.
    while (decoded := unquote(part)) != part:
        part = decoded
    return any(piece.rstrip(" ") == ".." for piece in re.split(r"[/\\]", part))


def join(folder: str, path: str) -> str:
    return f"{folder.removesuffix('/')}/{path}" if folder and path else folder or path


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def is_mac_metadata(path: str) -> bool:
    return any(part in ("__MACOSX", ".DS_Store") or part.startswith("._") for part in path.split("/"))


def is_zip_name(name: str) -> bool:
    return name.lower().endswith(".zip")


def match_spelling(
    path: str, names_in: Callable[[str], Collection[str]], name: str, warn: Callable[[str], None]
) -> str | None:
    """The stored spelling of a clean path: the exact one, or else the only one that differs just in letter case."""
    for fold in (None, _composed, caseless):
        found = [""]
        for part in filter(None, path.split("/")):
            found = [join(folder, child) for folder in found for child in _alike(part, names_in(folder), fold)]
        if len(found) > 1:
            choices = " or ".join(f'"{printable(choice)}"' for choice in sorted(found))
            raise GlowtownError(f"{name}: this could mean {choices}. Write the name with its exact letter case.")
        if found:
            if fold is caseless:
                warn(f'{name}: the letter case is wrong, so "{printable(found[0])}" is used. Correct the name.')
            return found[0]
    return None


def _alike(wanted: str, names: Collection[str], fold: Callable[[str], str] | None) -> list[str]:
    if fold is None:
        return [wanted] if wanted in names else []
    folded = fold(wanted)
    return [name for name in names if fold(name) == folded]


def _composed(name: str) -> str:
    # Macs store an accent apart from its letter. Nobody can see the difference, so it gets no warning.
    return unicodedata.normalize("NFC", name)


def caseless(name: str) -> str:
    """It is the same for all the spellings that find one file."""
    return _composed(name).casefold()
