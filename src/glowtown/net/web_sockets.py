"""The browser's own WebSocket, through the page's net.js."""

from typing import Any

import glowtown_page

from glowtown.core.errors import GlowtownError
from glowtown.net.addresses import websocket_address
from glowtown.net.interface import BACKLOG_BYTES, SERVER_MESSAGE_BYTES, Connection, Listener


class PageTransport:
    def listen(self, host: str, port: int, certificate: str | None, key: str | None) -> Listener:
        raise GlowtownError("A page can't be a server. Start one with: glowtown serve GAME")

    def connect(self, address: str) -> Connection:
        return _PageConnection(glowtown_page.net.open(websocket_address(address), SERVER_MESSAGE_BYTES, BACKLOG_BYTES))


class _PageConnection:
    def __init__(self, socket: Any) -> None:
        self._socket = socket
        self.ended: str | None = None

    def send(self, message: bytes) -> None:
        self._socket.send(message)

    def receive(self) -> list[bytes]:
        messages = [each.to_bytes() for each in self._socket.take()]
        self.ended = self._socket.ended or None
        return messages

    def close(self) -> None:
        self._socket.close()
        self.ended = self._socket.ended
