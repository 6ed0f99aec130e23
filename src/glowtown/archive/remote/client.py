"""One server as seen through the disk cache: what is revalidated, what is reused, and what happens offline.

A `Download` gets a file, or a range, in spite of a bad connection: with bounded retries that resume where it is safe.
"""

import dataclasses
import io
import time
from dataclasses import dataclass
from typing import Any

from glowtown.archive.address import Address
from glowtown.archive.disk_cache import DiskCache
from glowtown.archive.inflate import undo_content_encoding
from glowtown.archive.remote import transport
from glowtown.archive.remote.transport import IsFolderError, NotFoundError, NotModifiedError, TransientError, Version
from glowtown.archive.settings import Settings
from glowtown.core.errors import GlowtownError
from glowtown.core.folders import cache_folder

# An attempt that gets this much further than any before it is not a failure, so a long download can outlive many drops.
_HEADWAY_BYTES = 1 << 16


class UnreachableError(GlowtownError):
    """No attempt got as far as a file's first byte."""


@dataclass(frozen=True)
class Fetched:
    data: bytes
    version: Version
    # If so, `data` is all of the file, whatever was asked for.
    is_whole: bool


def _changed(address: Address) -> GlowtownError:
    return GlowtownError(f"{address.name}: it changed on the server while it was being read. Try again.")


class Download:
    def __init__(self, client: "Client", address: Address, start: int = 0, stop: int | None = None) -> None:
        self._transport = client.transport
        self._settings = client.settings
        self._address = address
        self._start, self._stop = start, stop
        self._body = io.BytesIO()
        self._body_version: Version | None = None
        self._can_resume = False

    def run(self, retries: int, *, cached: Version | None = None, required: Version | None = None) -> Fetched:
        """Raises NotModifiedError if the file is still as `cached`, and an error if it is no longer as `required`."""
        failures = furthest = 0
        while True:
            try:
                return self._attempt(None if self._body_version else cached, required)
            except TransientError as error:
                cause = str(error)
            if not self._can_resume:
                self._body = io.BytesIO()
            failures = 0 if self._body.tell() >= furthest + _HEADWAY_BYTES else failures + 1
            furthest = max(furthest, self._body.tell())
            if failures > retries:
                kind = GlowtownError if self._body_version else UnreachableError
                raise kind(f"{self._address.name}: cannot be downloaded ({cause}). Check the URL and the connection.")
            if failures:
                time.sleep(self._settings.retry_delay_seconds * 2 ** (failures - 1))

    def _attempt(self, cached: Version | None, required: Version | None) -> Fetched:
        try:
            with self._transport.request(self._address, self._start + self._body.tell(), self._stop, cached) as reply:
                if cached and cached.is_confirmed_by(reply.version):
                    raise NotModifiedError
                if required and not reply.content_encoding and required.contradicts(reply.version):
                    raise _changed(self._address)
                self._line_up(reply)
                self._receive(reply)
        except NotModifiedError:
            if cached is None:
                raise TransientError("the server answered HTTP 304 for a file that is not cached") from None
            raise
        data = undo_content_encoding(self._body.getvalue(), reply.content_encoding, self._address.name, self._settings)
        return Fetched(data, reply.version, is_whole=self._stop is None)

    def _line_up(self, reply: transport.Reply) -> None:
        """Keep the bytes so far only if this reply continues them."""
        earlier = self._body_version
        self._body_version = reply.version
        if not reply.is_range:
            self._start = 0
            self._stop = None
            self._body = io.BytesIO()
        elif earlier and self._body.tell() and earlier.contradicts(reply.version):
            self._body = io.BytesIO()
            raise TransientError("it keeps changing on the server")
        # Halves of two versions must not pass for one file. Ranges are of zips, whose checksums would show that.
        # And a server may compress differently each time.
        is_checked = self._stop is not None or bool(reply.version.etag or reply.version.modified)
        self._can_resume = is_checked and not reply.content_encoding

    def _receive(self, reply: transport.Reply) -> None:
        name = self._address.name
        body = self._body
        total = reply.version.size if self._stop is None else self._stop - self._start
        self._settings.check_size(total or 0, name)
        for chunk in reply.chunks:
            body.write(chunk if self._stop is None else chunk[: self._stop - self._start - body.tell()])
            self._settings.check_size(body.tell(), name)
            if body.tell():
                self._settings.progress(name, body.tell(), total)
            if self._stop is not None and body.tell() == total:
                break
        if total is not None and body.tell() != total:
            raise TransientError("the reply was cut off")


class Client:
    def __init__(self, scheme: str, settings: Settings) -> None:
        self.transport: transport.Transport
        if scheme == "ftp":
            from glowtown.archive.remote.ftp_transport import FtpTransport

            self.transport = FtpTransport(settings.timeout_seconds)
        else:
            from glowtown.archive.remote.http_transport import HttpTransport

            self.transport = HttpTransport(settings.timeout_seconds)
        self.settings = settings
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
        retries = min(self.settings.retries, 1) if entry else self.settings.retries
        download = Download(self, address, stop=0 if by_ranges else None)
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
                self.settings.warn(f"{address.name}: the server is out of reach (offline?), so using the cached copy.")
            return _recall(*entry)
        self._store(key, fetched)
        return fetched

    def fetch_range(self, address: Address, version: Version, start: int, stop: int) -> Fetched:
        key = _range_key(address, version, start, stop)
        if (version.is_proof or self._is_offline) and (entry := self._cache.get(key)):
            return _recall(*entry)
        try:
            fetched = Download(self, address, start, stop).run(self.settings.retries, required=version)
        except (NotFoundError, IsFolderError):
            raise _changed(address) from None
        if fetched.is_whole and len(fetched.data) != version.size:
            raise _changed(address)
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
