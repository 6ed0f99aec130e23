"""Opens sockets that never block. Only finding and reaching a server takes a thread."""

import socket
import ssl
import sys
import threading
from concurrent.futures import Future

from websockets.client import ClientProtocol
from websockets.server import ServerProtocol
from websockets.uri import WebSocketURI, parse_uri

from glowtown.core.errors import GlowtownError
from glowtown.net.addresses import websocket_address
from glowtown.net.desktop_stream import WebSocketStream
from glowtown.net.interface import CLIENT_MESSAGE_BYTES, SERVER_MESSAGE_BYTES, Connection, Listener

_CONNECT_SECONDS = 10
_ACCEPTED_AT_ONCE = 16


class SocketTransport:
    def listen(self, host: str, port: int, certificate: str | None, key: str | None) -> Listener:
        tls = _server_tls(certificate, key) if certificate else None
        try:
            listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, TypeError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
            raise GlowtownError(f"{host}:{port}: cannot listen here ({cause}). Choose another host or port.") from None
        listening.setblocking(False)
        return _Listener(listening, host, tls)

    def connect(self, address: str) -> Connection:
        uri, opening = parse_uri(websocket_address(address)), Future[socket.socket]()
        threading.Thread(target=_reach, args=(uri, opening), daemon=True).start()
        protocol = ClientProtocol(uri, max_size=SERVER_MESSAGE_BYTES)
        protocol.send_request(protocol.connect())
        return WebSocketStream(protocol, opening, SERVER_MESSAGE_BYTES)


class _Listener:
    def __init__(self, listening: socket.socket, host: str, tls: ssl.SSLContext | None) -> None:
        self._socket, self._tls = listening, tls
        shown = f"[{host}]" if ":" in host else host
        self.address = f"{'wss' if tls else 'ws'}://{shown}:{listening.getsockname()[1]}"

    def accept(self) -> list[Connection]:
        accepted: list[Connection] = []
        for _ in range(_ACCEPTED_AT_ONCE):
            try:
                new = _tuned(self._socket.accept()[0])
                if self._tls:
                    new = self._tls.wrap_socket(new, server_side=True, do_handshake_on_connect=False)
            except OSError:  # nobody is waiting, or they have gone already
                break
            (opened := Future[socket.socket]()).set_result(new)
            protocol = ServerProtocol(max_size=CLIENT_MESSAGE_BYTES)
            accepted.append(WebSocketStream(protocol, opened, CLIENT_MESSAGE_BYTES))
        return accepted

    def close(self) -> None:
        self._socket.close()


def _reach(uri: WebSocketURI, opening: Future[socket.socket]) -> None:
    try:
        reached = socket.create_connection((uri.host, uri.port), _CONNECT_SECONDS)
        if uri.secure:
            reached = ssl.create_default_context().wrap_socket(reached, server_hostname=uri.host)
        opening.set_result(_tuned(reached))
    except OSError as error:
        opening.set_exception(error)


def _tuned(connected: socket.socket) -> socket.socket:
    connected.setblocking(False)
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connected


def _server_tls(certificate: str, key: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no terminal, OpenSSL's own prompt for a password would wait for ever.
        context.load_cert_chain(certificate, key, None if sys.stdin and sys.stdin.isatty() else "")
    except OSError as error:
        cause = "they aren't a matching pair" if isinstance(error, ssl.SSLError) else error.strerror
        files = " and ".join(filter(None, (certificate, key)))
        raise GlowtownError(f"{files}: cannot be used for TLS ({cause}). Give a PEM certificate and its key.") from None
    return context
