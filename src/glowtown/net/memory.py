"""A network inside one process."""

import itertools

from glowtown.core.errors import GlowtownError
from glowtown.net.interface import BACKLOG_BYTES, CLIENT_MESSAGE_BYTES, SERVER_MESSAGE_BYTES, Connection, Listener


class MemoryTransport:
    """Give the same one to a server and to its players, for tests and bots that need no sockets."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[Connection]] = {}

    def listen(self, host: str, port: int, certificate: str | None, key: str | None) -> Listener:
        """Nothing leaves the process, so nothing is encrypted."""
        addresses = (f"memory://{host}:{each}" for each in ([port] if port else itertools.count(1)))
        if (address := next((each for each in addresses if each not in self._waiting), None)) is None:
            raise GlowtownError(f"{host}:{port}: cannot listen here, as it is in use. Choose another port.")
        self._waiting[address] = []
        return _Listener(address, self._waiting)

    def connect(self, address: str) -> Connection:
        """To a listener's address."""
        near, far = _End(SERVER_MESSAGE_BYTES), _End(CLIENT_MESSAGE_BYTES)
        near.other = far
        far.other = near
        if address in self._waiting:
            self._waiting[address].append(far)
        else:
            near.ended = "nothing is listening there"
        return near


class _Listener:
    def __init__(self, address: str, waiting: dict[str, list[Connection]]) -> None:
        self.address = address
        self._waiting = waiting
        self._new = waiting[address]

    def accept(self) -> list[Connection]:
        new = self._new.copy()
        self._new.clear()
        return new

    def close(self) -> None:
        if self._waiting.get(self.address) is self._new:
            del self._waiting[self.address]
        for connection in self.accept():
            connection.close()


class _End:
    def __init__(self, largest: int) -> None:
        self.other = self
        self.ended: str | None = None
        self._largest = largest
        self._inbox = list[bytes]()
        self._bytes = 0

    def send(self, message: bytes) -> None:
        other = self.other
        if self.ended or other.ended:
            return
        if len(message) > other._largest:
            other.ended = f"it sent a message of over {other._largest >> 10:,} KiB"
        elif other._bytes > BACKLOG_BYTES:
            self.ended = "it stopped reading"
        else:
            other._inbox.append(message)
            other._bytes += len(message)

    def receive(self) -> list[bytes]:
        messages = self._inbox
        self._inbox = []
        self._bytes = 0
        if self.other.ended:
            self.close()
        return messages

    def close(self) -> None:
        self.ended = self.ended or "the connection was closed"
