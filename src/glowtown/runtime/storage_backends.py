"""Where stored entries go: atomic files on the desktop, the browser's storage in a page, or memory."""

import base64
import contextlib
import os
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file
from glowtown.core.folders import data_folder

OLDER = "0.1/"
"""A key that starts with this is in the folder that version 0.1 gave the game."""
Folders = Callable[[], tuple[str, str | None]]
"""Gives the names of the game's folder and of any older one. It is first called when the game uses its storage."""


class StorageBackend(Protocol):
    def read(self, key: str) -> bytes | None: ...
    def write(self, key: str, data: bytes) -> None: ...
    def delete(self, key: str) -> None: ...
    def sizes(self) -> dict[str, int]: ...
    def describe(self, key: str) -> str: ...


def built_in_storage(folders: Folders) -> StorageBackend:
    return _BrowserStorage(folders) if sys.platform == "emscripten" else _FileStorage(folders)


class MemoryStorage:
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


def _locate(folders: Folders, key: str) -> str | None:
    own, older = folders()
    return (older and f"{older}/{key.removeprefix(OLDER)}") if key.startswith(OLDER) else f"{own}/{key}"


class _FileStorage:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders

    def read(self, key: str) -> bytes | None:
        try:
            return self._path(key).read_bytes() if _locate(self._folders, key) else None
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise GlowtownError(f"{self.describe(key)}: cannot be read ({error.strerror}). Check its rights.") from None

    def write(self, key: str, data: bytes) -> None:
        with atomic_file(self._path(key)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on no data

    def delete(self, key: str) -> None:
        try:
            self._path(key).unlink()
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            cause = f"cannot be deleted ({error.strerror})"
            raise GlowtownError(f"{self.describe(key)}: {cause}. Check its rights.") from None

    def sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for prefix in ("", OLDER) if self._folders()[1] else ("",):
            for path in self._path(prefix).glob("*.json"):
                with contextlib.suppress(FileNotFoundError):  # another copy of the game has just deleted it
                    sizes[prefix + path.name] = path.stat().st_size
        return sizes

    def describe(self, key: str) -> str:
        return str(self._path(key))

    def _path(self, key: str) -> Path:
        return data_folder() / "saves" / (_locate(self._folders, key) or "")


class _BrowserStorage:
    """Entries are compressed, since a site gets only about 5 MB. Those that the browser refuses last for the visit."""

    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._refused = MemoryStorage()
        self._has_told = False

    def read(self, key: str) -> bytes | None:
        if (data := self._refused.read(key)) is not None or not _locate(self._folders, key):
            return data
        text = self._use(lambda store: store.getItem(self._item(key)))
        try:
            return zlib.decompress(base64.b64decode(text)) if isinstance(text, str) else None
        except (ValueError, zlib.error):
            raise GlowtownError(f"{self.describe(key)}: this is damaged. Save it again.") from None

    def write(self, key: str, data: bytes) -> None:
        text = base64.b64encode(zlib.compress(data)).decode()
        if self._use(lambda store: store.setItem(self._item(key), text) or True):
            self._refused.delete(key)
            return
        self._refused.write(key, data)
        if not self._has_told:
            import glowtown_page

            self._has_told = True
            glowtown_page.notify("This browser's storage is blocked or full, so progress lasts only for this visit.")

    def delete(self, key: str) -> None:
        self._refused.delete(key)
        self._use(lambda store: store.removeItem(self._item(key)))

    def sizes(self) -> dict[str, int]:
        """The browser has its own limit on what it holds, so only the refused entries count."""
        import js

        items = self._use(lambda store: list(js.Object.keys(store))) or []
        sizes: dict[str, int] = {}
        for prefix in ("", OLDER) if self._folders()[1] else ("",):
            start = self._item(prefix)
            sizes |= {prefix + item.removeprefix(start): 0 for item in items if item.startswith(start)}
        return sizes | self._refused.sizes()

    def describe(self, key: str) -> str:
        return f"{key}, in this browser"

    def _item(self, key: str) -> str:
        return f"glowtown/{_locate(self._folders, key)}"

    def _use(self, action: Callable[[Any], Any]) -> Any:
        """None where a private window, a frame's rules or a full disk forbid it."""
        import js
        from pyodide.ffi import JsException

        try:
            return action(js.localStorage) if js.localStorage else None
        except JsException:
            return None
