"""What HTTP and FTP have in common: one attempt at a file or at a range of it, and the ways that it can end."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from glowtown.archive.address import Address

CHUNK_BYTES = 1 << 16


class NotFoundError(Exception):
    """The text gives the server's status."""

    @property
    def is_refusal(self) -> bool:
        return str(self) == "HTTP 403"


class IsFolderError(Exception):
    pass


class NotModifiedError(Exception):
    pass


class TransientError(Exception):
    """Another attempt may succeed. The text gives the cause in words that are safe to print."""


@dataclass(frozen=True)
class Version:
    """What a server says of a file's identity. It may leave out any part."""

    size: int | None = None
    etag: str = ""
    modified: str = ""
    # Whether every later edit will show. A time in whole seconds cannot promise that during its own second.
    is_proof: bool = False

    def contradicts(self, other: "Version") -> bool:
        pairs = zip(self._marks(), other._marks(), strict=True)
        return any(mine != theirs for mine, theirs in pairs if mine is not None and theirs is not None)

    def is_confirmed_by(self, other: "Version") -> bool:
        return self.is_proof and self._marks() == other._marks()

    def _marks(self) -> tuple[object, ...]:
        return self.size, self.etag.removeprefix("W/") or None, self.modified or None


@dataclass(frozen=True)
class Reply:
    version: Version
    # Whether the chunks begin where they were asked to. If not, they are the whole file.
    is_range: bool
    chunks: Iterable[bytes]
    content_encoding: str = ""


class Transport(Protocol):
    # If so, a request for a path that ends in "/" gives every file below it, one to a line, in UTF-8.
    can_list: bool

    def request(
        self, address: Address, start: int, stop: int | None, cached: Version | None
    ) -> AbstractContextManager[Reply]:
        """Ask for the bytes from `start` up to `stop`, or to the end. The chunks may run on past `stop`."""

    def close(self) -> None: ...
