"""A game's saves and stored values, by name: their format, their limits, and those that version 0.1 left."""

import hashlib
import json
import re
from typing import Any
from urllib.parse import quote, unquote

from glowtown.core import checks
from glowtown.core.errors import GlowtownError
from glowtown.core.plain_data import plain_copy
from glowtown.level.settings_file import Format, JsonFile
from glowtown.runtime.storage_backends import OLDER, StorageBackend

_VALUE_FORMAT = Format()
_LONGEST_NAME = 500
_PLAIN_NAME = re.compile(r"[a-z0-9_-]{1,60}")
# A game from a stranger must not be able to fill the disk.
_MOST_ENTRIES = 1000
_MOST_BYTES = 256 << 20
_SUPERSEDED = "superseded-"


class Storage:
    """Entries are JSON objects, by kind and by name. A name may be any text, and is exact.

    Version 0.1 folded names to lower case, in a folder that games of one title shared. Its entries are never changed:
    each shows through until this game writes or deletes that name, which leaves a marker.
    """

    def __init__(self, backend: StorageBackend) -> None:
        self.backend = backend
        """A driver may replace it before the game begins, so that a replay or a bot never touches the real one."""
        self._sizes: dict[str, int] | None = None
        self._bytes = 0
        self._names: dict[str, str] = {}

    def read(self, kind: str, name: str, stored: Format) -> dict[str, Any] | None:
        if (data := self.backend.read(key := _key(kind, name))) is None:
            data = self._read_older(key := _older_key(kind, name))
            key = OLDER + key
        return None if data is None else JsonFile(data, self.backend.describe(key)).upgraded(stored)

    def write(self, kind: str, name: str, stored: Format, values: dict[str, Any]) -> None:
        key = _key(kind, name)
        data = json.dumps({"version": stored.version, "name": name, **values}, separators=(",", ":")).encode()
        if not self._has_room(key, len(data)):
            raise GlowtownError(
                f"{self.backend.describe(key)}: a game may keep {_MOST_ENTRIES:,} saves and values, and "
                f"{_MOST_BYTES >> 20} MiB in all. Delete some."
            )
        self.backend.write(key, data)
        self._count(key, len(data))
        self._supersede(kind, name)

    def delete(self, kind: str, name: str) -> None:
        key = _key(kind, name)
        self._supersede(kind, name)
        self.backend.delete(key)
        self._count(key, None)

    def store(self, name: str, value: Any) -> None:
        if value is None:
            self.delete("value", name)
        else:
            self.write("value", name, _VALUE_FORMAT, {"value": plain_copy(value)})

    def stored(self, name: str, default: Any) -> Any:
        value = (self.read("value", name, _VALUE_FORMAT) or {}).get("value")
        return default if value is None else value

    def names(self, kind: str) -> list[str]:
        keys = self.backend.sizes()
        names = set()
        for key in keys:
            if match := re.fullmatch(rf"({OLDER})?({kind}-(.+)\.json)", key):
                if not (match[1] and _SUPERSEDED + match[2] in keys):
                    names.add(unquote(match[3]))
            elif key.startswith(f"{kind}+"):
                names.add(self._name_inside(key))
        return sorted(names - {""})

    def describe(self, kind: str, name: str) -> str:
        return self.backend.describe(_key(kind, name))

    def _name_inside(self, key: str) -> str:
        """Nothing if the entry is damaged, or another copy of the game has just deleted it."""
        if key not in self._names:
            try:
                self._names[key] = str(json.loads(self.backend.read(key) or b"")["name"])
            except (GlowtownError, ValueError, LookupError, TypeError):
                return ""
        return self._names[key]

    def _read_older(self, key: str) -> bytes | None:
        data = self.backend.read(OLDER + key) if key else None
        return data if data is not None and self.backend.read(_SUPERSEDED + key) is None else None

    def _supersede(self, kind: str, name: str) -> None:
        try:
            shows_through = self._read_older(key := _older_key(kind, name)) is not None
        except GlowtownError:  # it is there, but damaged
            shows_through = True
        if shows_through:
            self.backend.write(_SUPERSEDED + key, b"{}")

    def _has_room(self, key: str, size: int) -> bool:
        """The entries are listed once, and again only before a refusal, since another copy may have deleted some."""
        if self._sizes is None or not self._fits(self._sizes, key, size):
            listed = self.backend.sizes().items()
            self._sizes = {key: size for key, size in listed if not key.startswith((OLDER, _SUPERSEDED))}
            self._bytes = sum(self._sizes.values())
        return self._fits(self._sizes, key, size)

    def _fits(self, sizes: dict[str, int], key: str, size: int) -> bool:
        has_place = key in sizes or len(sizes) < _MOST_ENTRIES
        return has_place and self._bytes - sizes.get(key, 0) + size <= _MOST_BYTES

    def _count(self, key: str, size: int | None) -> None:
        if self._sizes is None:
            return
        self._bytes -= self._sizes.pop(key, 0)
        if size is not None:
            self._sizes[key] = size
            self._bytes += size


def _key(kind: str, name: str) -> str:
    """A file's name that is safe, short and distinct on every system, even one that folds case and accents."""
    if not 0 < len(checks.text(name, "The name")) <= _LONGEST_NAME:
        raise ValueError(f"A {kind}'s name must be from 1 to {_LONGEST_NAME} letters long, and {name[:80]!r} isn't.")
    if _PLAIN_NAME.fullmatch(name):
        return f"{kind}-{name}.json"
    return f"{kind}+{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:32]}.json"


def _older_key(kind: str, name: str) -> str:
    """Nothing for a name that was too long for version 0.1."""
    encoded = name.lower().encode(errors="replace")
    return f"{kind}-{quote(encoded, safe='')}.json" if len(encoded) <= 60 else ""
