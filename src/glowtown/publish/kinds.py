"""Tells a game's content from what else lies in a maker's folder, by a file's name and its bytes."""

import posixpath
import re

from glowtown.assets.requests import MODEL_SUFFIXES

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tga", ".tif", ".tiff")
SOUND_SUFFIXES = (".wav", ".aif", ".aiff", ".aifc", ".ogg", ".oga", ".opus", ".mp3", ".flac")
SHADER_SUFFIX = ".glsl"
CLUTTER = {"__pycache__", "node_modules", "thumbs.db", "desktop.ini"}
_MEDIA_SUFFIXES = (*MODEL_SUFFIXES, *PICTURE_SUFFIXES, *SOUND_SUFFIXES)
_GAME_FOLDERS = ("assets/", "scripts/", "levels/", "prefabs/", "bots/")
_KEY_NAME = re.compile(
    r".*\.(pem|key|ppk|p8|p12|pfx|jks|keystore|kdbx|gpg|crt|cer|der|csr|env|mobileprovision)|id_(rsa|dsa|ecdsa|ed25519).*"
)
_KEY_TEXT = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1|\A\W{0,4}-----BEGIN CERTIFICATE"
)
_LONGEST_TEXT_BYTES = 1 << 22
_BACKUP = re.compile(r"(^|/)(backups?|bak)/|~$|\.(bak|backup|old|orig|swp|tmp|blend\d)(\.[^/]*)?$|conflicted copy")
_COPY_MARK = re.compile(r"([ _-]+(copy|backup|bak|old)( \d+)?( \(\d+\))?| \(\d+\))(?=\.\w+$)")
_LICENCE_WORD = r"(licen[cs]es?|copying|copyright|notice|credits|attributions?|authors|ofl)"
_LICENCE = re.compile(rf"([^/]*[ _.-])?{_LICENCE_WORD}(?![^/]*(key|serial))([ _-][^/]*?|/[^/]+?)?(\.txt|\.md|\.rst)")
_BARE_LICENCE = re.compile(rf"{_LICENCE_WORD}(-(?!key)[^./]*)?")


def suffix_of(path: str) -> str:
    """In lower case, and that of what is inside if the file is gzipped."""
    return posixpath.splitext(path.lower().removesuffix(".gz"))[1]


def is_playable(path: str) -> bool:
    """Whether it is a model, a picture, a sound, a shader or Lua. Python isn't: most tools are written in it."""
    return suffix_of(path) in (*_MEDIA_SUFFIXES, SHADER_SUFFIX, ".lua")


def is_usual_content(path: str) -> bool:
    """Whether it is of a kind that the engine reads, in a folder that is meant for the game."""
    is_settings = suffix_of(path) == ".json" and path.lower().startswith(("levels/", "prefabs/"))
    return is_settings or (is_playable(path) and path.lower().startswith(_GAME_FOLDERS))


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") or part.lower() in CLUTTER for part in path.split("/"))


def has_key_name(path: str) -> bool:
    return bool(_KEY_NAME.fullmatch(posixpath.basename(path).lower()))


def holds_key(data: bytes) -> bool:
    """Whether it is a certificate, or has a private key anywhere in it. Dropping the zeros makes UTF-16 searchable."""
    return bool(_KEY_TEXT.search(data[:_LONGEST_TEXT_BYTES].replace(b"\0", b"")))


def is_backup(path: str, lower_paths: set[str]) -> bool:
    """A name such as "tree_old.glb" counts only if "tree.glb" is among `lower_paths`."""
    original, marks = _COPY_MARK.subn("", path.lower())
    return bool(_BACKUP.search(path.lower())) or (marks > 0 and original in lower_paths)


def licensed_folder(path: str) -> str | None:
    """For a licence or credits file, the folder that it speaks for, with a closing slash unless that is the top."""
    parts = path.lower().split("/")
    for depth in range(max(len(parts) - 2, 0), len(parts)):
        if _LICENCE.fullmatch(name := "/".join(parts[depth:])) or _BARE_LICENCE.fullmatch(name):
            return "".join(f"{part}/" for part in path.split("/")[:depth])
    return None
