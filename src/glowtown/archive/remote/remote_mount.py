"""Folders and zips on a server, and finding out whether a URL names a folder, a file or something in a zip."""

import contextlib
import posixpath
from urllib.parse import unquote

from glowtown.archive.address import Address
from glowtown.archive.blob import Blob
from glowtown.archive.mount import BaseMount, Location
from glowtown.archive.paths import is_mac_metadata, is_zip_name
from glowtown.archive.remote.client import Client, UnreachableError
from glowtown.archive.remote.transport import IsFolderError, NotFoundError
from glowtown.archive.settings import Settings
from glowtown.archive.zip_mount import locate_in_zip
from glowtown.core.errors import BadContentError, GlowtownError, MissingOrRefusedError

_NO_SUCH_FILE = "glowtown-no-such-file"
# A zip is read from its end, in several small steps. This much usually covers them all, directory included.
_TAIL_BYTES = 1 << 16


def locate_url(url: str, settings: Settings) -> Location:
    address = Address.parse(url)
    client = Client(address.scheme, settings)
    try:
        return _locate(client, address)
    except BaseException:
        client.transport.close()
        raise


def _locate(client: Client, address: Address) -> Location:
    parts = address.path.split("/")
    for count, part in enumerate(parts, 1):
        if is_zip_name(unquote(part)):
            outer = address.with_path("/".join(parts[:count]))
            # It may be a folder with a name like a zip's, for which a server can give either answer.
            with contextlib.suppress(NotFoundError, IsFolderError):
                inside = unquote("/".join(filter(None, parts[count:])))
                return locate_in_zip(RemoteBlob(client, outer), outer.name, inside, client.settings)
    if address.path.endswith("/"):
        return Location(RemoteMount(client, address), None)
    mount = RemoteMount(client, address.with_path("/".join(parts[:-1]) + "/"), chosen=address)
    try:
        mount.read_ahead(_file_name(address))
    except NotFoundError as error:
        fix = 'Check the URL, and end it with "/" if it names a folder.'
        raise GlowtownError(f"{address.name}: no such file ({error}). {fix}") from None
    except IsFolderError:
        return Location(RemoteMount(client, address.with_path(f"{address.path}/")), None)
    return Location(mount, _file_name(address))


class RemoteMount(BaseMount):
    def __init__(self, client: Client, folder: Address, chosen: Address | None = None) -> None:
        """`chosen` is the file in this folder that the user named, spelled as they did."""
        chosen_file = _file_name(chosen) if chosen else None
        super().__init__(folder.name, client.settings, is_remote=True, chosen_file=chosen_file)
        self._client = client
        self._folder = folder
        self._chosen = chosen
        self._unread: dict[str, bytes] = {}
        self._why_missing: dict[str, NotFoundError] = {}
        self._refuses_missing: dict[str, bool] = {}

    def read_ahead(self, path: str) -> None:
        """Only a request tells a file from a folder, so its answer is kept for the first read."""
        self._unread[path] = self._download(path)

    def files(self) -> list[str] | None:
        if not self._client.transport.can_list:
            return None
        try:
            listing = self._client.fetch(self._folder).data.decode()
        except NotFoundError as error:
            raise GlowtownError(f"{self.name}: no such folder ({error}). Check the URL.") from None
        return sorted(path for path in listing.split("\n") if path and not is_mac_metadata(path))

    def local_path(self, path: str) -> None:
        self.clean(path)

    def close(self) -> None:
        self._client.transport.close()

    def missing(self, path: str) -> GlowtownError:
        if why := self._why_missing.get(self.clean(path)):
            kind = MissingOrRefusedError if why.is_refusal else GlowtownError
            fix = "Check the name, its letter case, and that it may be read."
            return kind(f"{self.describe(path)}: no such file ({why}). {fix}")
        return super().missing(path)

    def _read_clean(self, path: str) -> bytes | None:
        try:
            data = self._unread.pop(path, None)
            return self._download(path) if data is None else data
        except NotFoundError as error:
            if error.is_refusal and not self._refuses_what_it_lacks(like=path):
                raise GlowtownError(
                    f"{self.describe(path)}: the server refused ({error}). Let it serve this file, or use a zip."
                ) from None
            self._why_missing[path] = error.with_traceback(None)
        except IsFolderError:
            self._why_missing[path] = NotFoundError("it is a folder")
        return None

    def _refuses_what_it_lacks(self, like: str) -> bool:
        """Buckets do so for every name, and many other hosts for hidden files and for Python."""
        probe = _NO_SUCH_FILE
        if any(part.startswith(".") for part in like.split("/")):
            probe = f".{probe}"
        elif like.lower().endswith(".py"):
            probe = posixpath.join(posixpath.dirname(like), f"{probe}.py")
        if probe not in self._refuses_missing:
            try:
                with contextlib.suppress(IsFolderError):
                    self._client.fetch(self._folder.child(probe))
                self._refuses_missing[probe] = False
            except NotFoundError as error:
                self._refuses_missing[probe] = error.is_refusal
            except UnreachableError:
                return True  # offline, the cache may know the first answer and not this one
        return self._refuses_missing[probe]

    def _download(self, path: str) -> bytes:
        address = self._chosen if self._chosen and path == self._chosen_file else self._folder.child(path)
        try:
            return self._unpacked(self._client.fetch(address).data, path)
        except BadContentError:
            self._client.forget(address)
            raise


def _file_name(address: Address) -> str:
    return unquote(address.path.rpartition("/")[2])


class RemoteBlob(Blob):
    """A zip on a server, read by ranges of one version, or downloaded once if the server has no ranges."""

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
