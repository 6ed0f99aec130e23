"""A zip on a server, read by ranges of one version, or downloaded once if the server has no ranges."""

from glowtown.archive.address import Address
from glowtown.archive.blob import Blob
from glowtown.archive.remote.client import Client

# A zip is read from its end, in several small steps. This much usually covers them all, directory included.
_TAIL_BYTES = 1 << 16


class RemoteBlob(Blob):
    is_remote = True

    def __init__(self, client: Client, address: Address) -> None:
        """Raises NotFoundError or IsFolderError."""
        self._client = client
        self._address = address
        first = client.fetch(address, by_ranges=True)
        self._version = first.version
        self._whole = first.data if first.is_whole else None
        self._ranges_read: set[tuple[int, int]] = set()
        self.size = len(first.data) if first.is_whole else first.version.size or 0
        self._tail_start = max(0, self.size - _TAIL_BYTES)
        self._tail = self._fetch(self._tail_start, self.size)

    def read(self, start: int, stop: int) -> bytes:
        if start >= self._tail_start:
            return self._tail[start - self._tail_start : stop - self._tail_start]
        return self._fetch(start, stop)

    def forget(self, start: int, stop: int) -> None:
        if self._whole is not None:
            self._client.forget(self._address, by_ranges=True)
        for first, end in self._ranges_read.copy():
            if first < stop and start < end:
                self._client.forget_range(self._address, self._version, first, end)

    def close(self) -> None:
        self._client.transport.close()

    def _fetch(self, start: int, stop: int) -> bytes:
        if start == stop:
            return b""
        if self._whole is None:
            fetched = self._client.fetch_range(self._address, self._version, start, stop)
            if not fetched.is_whole:
                self._ranges_read.add((start, stop))
                return fetched.data
            self._whole = fetched.data
        return self._whole[start:stop]
