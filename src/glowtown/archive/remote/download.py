"""Getting a file, or a range of it, in spite of a bad connection: bounded retries that resume where it is safe."""

import io
import time
from dataclasses import dataclass

from glowtown.archive.address import Address
from glowtown.archive.inflate import undo_content_encoding
from glowtown.archive.remote.transport import NotModifiedError, Reply, TransientError, Transport, Version
from glowtown.archive.settings import Settings
from glowtown.core.errors import GlowtownError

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


def changed(address: Address) -> GlowtownError:
    return GlowtownError(f"{address.name}: it changed on the server while it was being read. Try again.")


class Download:
    def __init__(
        self, transport: Transport, address: Address, settings: Settings, start: int = 0, stop: int | None = None
    ) -> None:
        self._transport = transport
        self._address = address
        self._settings = settings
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
                    raise changed(self._address)
                self._line_up(reply)
                self._receive(reply)
        except NotModifiedError:
            if cached is None:
                raise TransientError("the server answered HTTP 304 for a file that is not cached") from None
            raise
        data = undo_content_encoding(self._body.getvalue(), reply.content_encoding, self._address.name, self._settings)
        return Fetched(data, reply.version, is_whole=self._stop is None)

    def _line_up(self, reply: Reply) -> None:
        """Keep the bytes so far only if this reply continues them."""
        earlier, self._body_version = self._body_version, reply.version
        if not reply.is_range:
            self._start, self._stop, self._body = 0, None, io.BytesIO()
        elif earlier and self._body.tell() and earlier.contradicts(reply.version):
            self._body = io.BytesIO()
            raise TransientError("it keeps changing on the server")
        # Halves of two versions must not pass for one file. Ranges are of zips, whose checksums would show that.
        # And a server may compress differently each time.
        is_checked = self._stop is not None or bool(reply.version.etag or reply.version.modified)
        self._can_resume = is_checked and not reply.content_encoding

    def _receive(self, reply: Reply) -> None:
        name, body = self._address.name, self._body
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
