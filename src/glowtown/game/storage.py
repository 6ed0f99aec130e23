"""Where a game's saves and stored values go: atomic files on the desktop, and the browser's storage in a page."""

import base64
import hashlib
import json
import os
import re
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote, unquote

from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import data_folder
from glowtown.game.plain_data import plain_copy
from glowtown.level.json_file import JsonFile
from glowtown.level.settings_file import Format

SAVE_FORMAT = Format()
_LONGEST_NAME = 60
# A game from a stranger must not be able to fill the disk.
_MOST_ENTRIES, _MOST_BYTES = 1000, 256 << 20


class Shelf(Protocol):
    def read(self, key: str) -> bytes | None: ...
    def write(self, key: str, data: bytes) -> None: ...
    def delete(self, key: str) -> None: ...
    def sizes(self) -> dict[str, int]: ...
    def describe(self, key: str) -> str: ...


class Storage:
    """Entries are JSON objects, by kind and by name. A name may be any text, and its letter case doesn't count."""

    def __init__(self, game_name: str) -> None:
        plain = "-".join(re.findall(r"[a-z0-9]+", game_name.lower()))[:40]
        folder = f"{plain or 'game'}-{hashlib.sha256(game_name.encode(errors='replace')).hexdigest()[:8]}"
        self._shelf: Shelf = _BrowserShelf(folder) if sys.platform == "emscripten" else _FolderShelf(folder)

    def divert(self, through: Callable[[Shelf], Shelf]) -> None:
        self._shelf = through(self._shelf)

    def read(self, kind: str, name: str) -> dict[str, Any] | None:
        if (data := self._shelf.read(_key(kind, name))) is None:
            return None
        return JsonFile(data, self.describe(kind, name)).upgraded(SAVE_FORMAT)

    def write(self, kind: str, name: str, values: dict[str, Any]) -> None:
        key = _key(kind, name)
        data = json.dumps({"version": SAVE_FORMAT.version, **values}, separators=(",", ":")).encode()
        sizes = self._shelf.sizes() | {key: len(data)}
        if len(sizes) > _MOST_ENTRIES or sum(sizes.values()) > _MOST_BYTES:
            raise GlowtownError(
                f"{self._shelf.describe(key)}: a game may keep {_MOST_ENTRIES:,} saves and values, and "
                f"{_MOST_BYTES >> 20} MiB in all. Delete some."
            )
        self._shelf.write(key, data)

    def store(self, name: str, value: Any) -> None:
        self.write("value", name, {"value": plain_copy(value)})

    def stored(self, name: str, default: Any) -> Any:
        value = (self.read("value", name) or {}).get("value")
        return default if value is None else value

    def delete(self, kind: str, name: str) -> None:
        self._shelf.delete(_key(kind, name))

    def names(self, kind: str) -> list[str]:
        matches = (re.fullmatch(rf"{kind}-(.+)\.json", key) for key in self._shelf.sizes())
        return sorted(unquote(match[1]) for match in matches if match)

    def describe(self, kind: str, name: str) -> str:
        return self._shelf.describe(_key(kind, name))


def _key(kind: str, name: str) -> str:
    """A file's name that is safe on every system."""
    if not 0 < len(encoded := checks.text(name, "The name").lower().encode(errors="replace")) <= _LONGEST_NAME:
        raise ValueError(f"A {kind}'s name must be from 1 to {_LONGEST_NAME} bytes long, and {name[:80]!r} isn't.")
    return f"{kind}-{quote(encoded, safe='')}.json"


class MemoryShelf:
    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}

    def read(self, key: str) -> bytes | None:
        return self._entries.get(key)

    def write(self, key: str, data: bytes) -> None:
        self._entries[key] = data

    def delete(self, key: str) -> None:
        self._entries.pop(key, None)

    def sizes(self) -> dict[str, int]:
        return {key: len(data) for key, data in self._entries.items()}

    def describe(self, key: str) -> str:
        return f"{key}, in memory"


class _FolderShelf:
    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def _folder(self) -> Path:
        return data_folder() / "saves" / self._name

    def read(self, key: str) -> bytes | None:
        try:
            return (self._folder / key).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise GlowtownError(f"{self.describe(key)}: cannot be read ({error.strerror}). Check its rights.") from None

    def write(self, key: str, data: bytes) -> None:
        with atomic_file(self._folder / key) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on no data

    def delete(self, key: str) -> None:
        try:
            (self._folder / key).unlink()
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            cause = f"cannot be deleted ({error.strerror})"
            raise GlowtownError(f"{self.describe(key)}: {cause}. Check its rights.") from None

    def sizes(self) -> dict[str, int]:
        return {path.name: path.stat().st_size for path in self._folder.glob("*.json")}

    def describe(self, key: str) -> str:
        return str(self._folder / key)


class _BrowserShelf:
    """Entries are compressed, since a site gets only about 5 MB."""

    def __init__(self, name: str) -> None:
        self._prefix = f"glowtown/{name}/"

    def read(self, key: str) -> bytes | None:
        text = self._use(lambda store: store.getItem(self._prefix + key))
        try:
            return zlib.decompress(base64.b64decode(text)) if isinstance(text, str) else None
        except (ValueError, zlib.error):
            raise GlowtownError(f"{self.describe(key)}: this is damaged. Save it again.") from None

    def write(self, key: str, data: bytes) -> None:
        text = base64.b64encode(zlib.compress(data)).decode()
        if not self._use(lambda store: store.setItem(self._prefix + key, text) or True):
            raise GlowtownError(f"{self.describe(key)}: the storage is full or blocked. Allow this site to keep data.")

    def delete(self, key: str) -> None:
        self._use(lambda store: store.removeItem(self._prefix + key))

    def sizes(self) -> dict[str, int]:
        """The browser has its own limit on bytes."""
        keys = self._use(lambda store: [store.key(index) for index in range(store.length)]) or []
        return {key.removeprefix(self._prefix): 0 for key in keys if key.startswith(self._prefix)}

    def describe(self, key: str) -> str:
        return f"{key}, in this browser"

    def _use(self, action: Any) -> Any:
        """None where a private window, a frame's rules or a full disk forbid it."""
        import js
        from pyodide.ffi import JsException

        try:
            return action(js.localStorage)
        except JsException:
            return None
