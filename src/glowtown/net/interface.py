"""What a network back end provides: whole messages, in order, between two ends. No call may wait."""

from typing import Protocol

CLIENT_MESSAGE_BYTES = 64 << 10
SERVER_MESSAGE_BYTES = 8 << 20
BACKLOG_BYTES = 8 << 20
"""How much may wait for an end that isn't reading."""


class Connection(Protocol):
    @property
    def ended(self) -> str | None:
        """Why it is over, as of the last call; or None while it is open or opening."""

    def send(self, message: bytes) -> None:
        """Queue it, even while opening. With 8 MiB queued already, end the connection. Once ended, do nothing."""

    def receive(self) -> list[bytes]:
        """Those that have come. One of over 64 KiB from a client, or 8 MiB from a server, ends the connection."""

    def close(self) -> None:
        """What has been sent may still arrive. Doing it twice is harmless."""


class Listener(Protocol):
    @property
    def address(self) -> str:
        """What `connect` takes."""

    def accept(self) -> list[Connection]:
        """Those that are new."""

    def close(self) -> None: ...


class Transport(Protocol):
    def listen(self, host: str, port: int, certificate: str | None, key: str | None) -> Listener:
        """Port 0 is any free one. The last two are the paths of PEM files, for TLS."""

    def connect(self, address: str) -> Connection:
        """A server that can't be reached shows as a connection that ends."""
