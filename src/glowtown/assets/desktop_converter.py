"""Converts models in worker processes, and caches the results by content."""

import dataclasses
import functools
import hashlib
import posixpath
from pathlib import Path

from glowtown.archive import cache_folder
from glowtown.archive.disk_cache import DiskCache
from glowtown.archive.settings import CACHE_LIMIT_BYTES
from glowtown.assets.converted import read_converted
from glowtown.assets.import_options import Imported
from glowtown.assets.messages import NAME
from glowtown.assets.requests import ModelRequest, Read
from glowtown.assets.workers import Workers
from glowtown.core.errors import GlowtownError
from glowtown.core.jobs import Job


class DesktopConverter:
    def __init__(self, workers: Workers | None = None) -> None:
        self._workers = workers or Workers()

    def can_start(self, request: ModelRequest) -> bool:
        return True

    def bounds_of(self, request: ModelRequest) -> None:
        return None

    def convert(self, request: ModelRequest, read_optional: Read) -> Job[Imported]:
        data = read_optional(request.path)
        data = request.mount.read(request.path) if data is None else data  # to raise the mount's own error
        name = request.mount.describe(request.path)
        try:
            converted = yield from self._cached_or_run(request, data, read_optional)
        except GlowtownError as error:
            raise GlowtownError(str(error).replace(NAME, name)) from None
        imported = yield from read_converted(converted)
        return dataclasses.replace(imported, warnings=tuple(text.replace(NAME, name) for text in imported.warnings))

    def close(self) -> None:
        self._workers.close()

    def _cached_or_run(self, request: ModelRequest, data: bytes, read_optional: Read) -> Job[bytes]:
        """An entry lists the side files that were looked for, and serves only while they are as they were."""
        folder, file = posixpath.split(request.path)
        # The depth says how far up a side file may lie.
        place = posixpath.splitext(file)[1].lower(), request.path.count("/")
        key = _importer_version(), _digest(data), place, dataclasses.astuple(request.options)
        cache = DiskCache(cache_folder() / "models", CACHE_LIMIT_BYTES)

        def fingerprint(relative: str) -> str | None:
            try:
                return _digest(read_optional(posixpath.normpath(posixpath.join(folder, relative))))
            except GlowtownError:
                return None

        if (entry := cache.get(key)) and all(fingerprint(path) == was for path, was in entry[0].items()):
            return entry[1]

        side_files: dict[str, str | None] = {}

        def read_side_file(path: str) -> bytes | None:
            relative = posixpath.relpath(f"/{path}", f"/{folder}")
            side_files[relative] = "unreadable"
            side_files[relative] = _digest(found := read_optional(path))
            return found

        converted = yield from self._workers.run(request, data, read_side_file)
        cache.put(key, side_files, converted)
        return converted


def _digest(data: bytes | None) -> str:
    return "missing" if data is None else hashlib.sha256(data).hexdigest()


@functools.cache
def _importer_version() -> str:
    """Changes with the importer's code, so that a fix is never hidden by an old result."""
    engine = Path(__file__).parent.parent
    sources = sorted(path for layer in ("assets", "mesh", "level") for path in (engine / layer).rglob("*.py"))
    return _digest(b"".join(path.read_bytes() for path in sources))
