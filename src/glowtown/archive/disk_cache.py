"""A bounded store on disk that processes share without locks. It never fails: at worst it forgets."""

import contextlib
import hashlib
import json
import os
import re
from pathlib import Path
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.core.files import atomic_file

# Part of every key, so that a release never reads another format's entries.
_FORMAT_VERSION = 1
# Entries, and drafts that a killed process left behind. Nothing else is ever deleted.
_OUR_FILE = re.compile(r"[0-9a-f]{64}|\.[0-9a-f]+\.part")
_CHECKSUM_BYTES = 32
# Even an empty entry takes up a block.
_BLOCK_BYTES = 4096


class DiskCache:
    """An entry is one file: a checksum, a line of facts, then the data. Its time stamp is that of its last use."""

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self._folder = folder
        self._limit_bytes = limit_bytes
        self._spare_bytes = 0

    def get(self, key: object) -> tuple[dict[str, Any], bytes] | None:
        path = self._path(key)
        try:
            with path.open("rb") as file:
                checksum = file.read(_CHECKSUM_BYTES)
                facts = file.readline()
                data = file.read()
        except OSError:
            return None
        if checksum != _checksum(facts, data):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return json.loads(facts), data

    def put(self, key: object, facts: dict[str, Any], data: bytes) -> None:
        line = json.dumps(facts).encode() + b"\n"
        size = max(_CHECKSUM_BYTES + len(line) + len(data), _BLOCK_BYTES)
        # An older entry must not outlive a newer one that cannot be kept.
        self.remove(key)
        if size <= self._limit_bytes:
            with contextlib.suppress(OSError, GlowtownError):
                # Downloads may have needed a password.
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._make_room(size)
                with atomic_file(self._path(key)) as file:
                    file.writelines((_checksum(line, data), line, data))

    def remove(self, key: object) -> None:
        with contextlib.suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: object) -> Path:
        # Hashed, because a URL's query may be a secret.
        return self._folder / hashlib.sha256(json.dumps([_FORMAT_VERSION, key]).encode()).hexdigest()

    def _make_room(self, size: int) -> None:
        # Listing a large cache is slow, so each clear-out makes room for the next few entries as well.
        self._spare_bytes -= size
        if self._spare_bytes < 0:
            self._spare_bytes = min(self._limit_bytes // 100, self._limit_bytes - size)
            self._shrink_to(self._limit_bytes - size - self._spare_bytes)

    def _shrink_to(self, limit_bytes: int) -> None:
        entries = []
        with os.scandir(self._folder) as listing:
            for entry in listing:
                if _OUR_FILE.fullmatch(entry.name):
                    with contextlib.suppress(OSError):
                        status = entry.stat()
                        entries.append((status.st_mtime_ns, max(status.st_size, _BLOCK_BYTES), entry.path))
        kept_bytes = 0
        for _, size, path in sorted(entries, reverse=True):
            kept_bytes += size
            if kept_bytes > limit_bytes:
                with contextlib.suppress(OSError):
                    Path(path).unlink()


def _checksum(facts: bytes, data: bytes) -> bytes:
    digest = hashlib.sha256(facts)
    digest.update(data)
    return digest.digest()
