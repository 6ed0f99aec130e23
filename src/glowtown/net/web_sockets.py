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
    def __init__(self, line: Any) -> None:
        self._line = line
        self.ended: str | None = None

    def send(self, message: bytes) -> None:
        self._line.send(message)

    def receive(self) -> list[bytes]:
        messages = [each.to_bytes() for each in self._line.take()]
        self.ended = self._line.ended or None
        return messages

    def close(self) -> None:
        self._line.close()
        self.ended = self._line.ended
