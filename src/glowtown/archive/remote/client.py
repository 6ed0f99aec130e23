"""One server as seen through the disk cache: what is revalidated, what is reused, and what happens offline."""

import dataclasses
from typing import Any

from glowtown.archive.address import Address
from glowtown.archive.disk_cache import DiskCache
from glowtown.archive.remote.download import Download, Fetched, UnreachableError, changed
from glowtown.archive.remote.transport import IsFolderError, NotFoundError, NotModifiedError, Transport, Version
from glowtown.archive.settings import Settings
from glowtown.core.folders import cache_folder


class Client:
    def __init__(self, scheme: str, settings: Settings) -> None:
        self.transport = _transport_for(scheme, settings.timeout_seconds)
        self._settings = settings
        self._cache = DiskCache((settings.cache_folder or cache_folder()) / "downloads", settings.cache_limit_bytes)
        # Once set, cached files are used at once, instead of each waiting for its own time-out.
        self._is_offline = False

    def fetch(self, address: Address, *, by_ranges: bool = False) -> Fetched:
        """The whole file; or with `by_ranges`, only its version if the server can send ranges of it later.

        Raises NotFoundError or IsFolderError. Those answers are cached too, since a game needs them to start offline.
        """
        key = _key(address, by_ranges)
        entry = self._cache.get(key)
        if entry and self._is_offline:
            return _recall(*entry)
        cached = Version(**entry[0]["version"]) if entry and "version" in entry[0] else None
        retries = min(self._settings.retries, 1) if entry else self._settings.retries
        download = Download(self.transport, address, self._settings, stop=0 if by_ranges else None)
        try:
            fetched = download.run(retries, cached=cached)
        except NotFoundError as error:
            self._cache.put(key, {"missing": str(error)}, b"")
            raise
        except IsFolderError:
            self._cache.put(key, {"is_folder": True}, b"")
            raise
        except (NotModifiedError, UnreachableError) as error:
            if entry is None:
                raise
            if isinstance(error, UnreachableError) and not self._is_offline:
                self._is_offline = True
                self._settings.warn(f"{address.name}: the server is out of reach (offline?), so using the cached copy.")
            return _recall(*entry)
        self._store(key, fetched)
        return fetched

    def fetch_range(self, address: Address, version: Version, start: int, stop: int) -> Fetched:
        key = _range_key(address, version, start, stop)
        if (version.is_proof or self._is_offline) and (entry := self._cache.get(key)):
            return _recall(*entry)
        try:
            download = Download(self.transport, address, self._settings, start, stop)
            fetched = download.run(self._settings.retries, required=version)
        except (NotFoundError, IsFolderError):
            raise changed(address) from None
        if fetched.is_whole and len(fetched.data) != version.size:
            raise changed(address)
        self._store(_key(address, True) if fetched.is_whole else key, fetched)
        return fetched

    def forget(self, address: Address, *, by_ranges: bool = False) -> None:
        self._cache.remove(_key(address, by_ranges))

    def forget_range(self, address: Address, version: Version, start: int, stop: int) -> None:
        self._cache.remove(_range_key(address, version, start, stop))

    def _store(self, key: object, fetched: Fetched) -> None:
        facts = {"version": dataclasses.asdict(fetched.version), "is_whole": fetched.is_whole}
        self._cache.put(key, facts, fetched.data)


def _recall(facts: dict[str, Any], data: bytes) -> Fetched:
    if "missing" in facts:
        raise NotFoundError(facts["missing"])
    if "is_folder" in facts:
        raise IsFolderError
    return Fetched(data, Version(**facts["version"]), facts["is_whole"])


def _key(address: Address, by_ranges: bool) -> object:
    return address.url, address.user, by_ranges


def _range_key(address: Address, version: Version, start: int, stop: int) -> object:
    return _key(address, True), dataclasses.astuple(version), start, stop


def _transport_for(scheme: str, timeout_seconds: float) -> Transport:
    if scheme == "ftp":
        from glowtown.archive.remote.ftp_transport import FtpTransport

        return FtpTransport(timeout_seconds)
    from glowtown.archive.remote.http_transport import HttpTransport

    return HttpTransport(timeout_seconds)
